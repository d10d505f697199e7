-- Counts a failure and starts a cool-down, which matters once the count is at the threshold.
-- KEYS: failures in a row, cooling down. ARGV: cool-down in ms, how long to remember in ms.
redis.call('INCR', KEYS[1])
redis.call('PEXPIRE', KEYS[1], ARGV[2])
redis.call('SET', KEYS[2], 1, 'PX', ARGV[1])
