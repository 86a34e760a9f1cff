-- Runs commands for the one node that is migrating. Returns 0, and does nothing, if that is another node.
-- ARGV: this node's id, how long its turn lasts in milliseconds, and then each command after its number of words.
local migrator = redis.call('GET', 'gridcade:migrator')
if migrator and migrator ~= ARGV[1] then return 0 end
-- Another node has finished the work while this one was stalled.
if redis.call('GET', 'gridcade:format') ~= '1' and redis.call('EXISTS', 'gridcade:migrating') == 0 then return 0 end
redis.call('SET', 'gridcade:migrator', ARGV[1], 'PX', ARGV[2])

local at = 3
while at <= #ARGV do
  local words = tonumber(ARGV[at])
  if ARGV[at + 1] == 'put_name' then
    put_name(unpack(ARGV, at + 2, at + words))
  else
    redis.call(unpack(ARGV, at + 1, at + words))
  end
  at = at + words + 1
end
return 1
