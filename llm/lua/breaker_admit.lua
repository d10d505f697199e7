-- Returns the milliseconds until a call may go ahead, or 0.
-- KEYS: failures in a row, cooling down, held by the service. ARGV: threshold, cool-down in ms.
local wait = math.max(redis.call('PTTL', KEYS[3]), 0)
if tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(ARGV[1]) then
  return wait
end
wait = math.max(wait, redis.call('PTTL', KEYS[2]))
if wait == 0 then
  -- This call is the probe. It starts the next cool-down now, so it has nothing to release if it dies.
  redis.call('SET', KEYS[2], 1, 'PX', ARGV[2])
end
return wait
