-- Takes from all buckets or from none, and returns the milliseconds to wait before using what was taken.
-- A bucket holds a minute's worth, and is stored as the time at which it will be full again.
-- KEYS: the buckets. ARGV: the longest wait in ms for which to take, then for each bucket the share of it
-- to take. A negative share gives back.
local MINUTE = 60000
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
local wait, full_at = 0, {}
for i, key in ipairs(KEYS) do
  local refill = math.max(tonumber(redis.call('GET', key) or 0) - now, 0)
  local cost = ARGV[i + 1] * MINUTE
  -- More than a whole bucket goes through once the bucket is full, and leaves it in debt.
  wait = math.max(wait, refill + math.min(cost, MINUTE) - MINUTE)
  full_at[i] = now + refill + cost
end
wait = math.floor(wait)
if wait <= tonumber(ARGV[1]) then
  for i, key in ipairs(KEYS) do
    local lifetime = math.max(math.ceil(full_at[i] - now), 1)
    redis.call('SET', key, string.format('%.3f', full_at[i]), 'PX', lifetime)
  end
end
return wait
