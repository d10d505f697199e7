-- Holds all calls back, never shortening an earlier hold.
-- KEYS: held by the service. ARGV: ms.
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[1]) then
  redis.call('SET', KEYS[1], 1, 'PX', ARGV[1])
end
