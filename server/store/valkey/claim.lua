-- Makes this node a session's owner and returns the new epoch, unless a live node owns it.
-- ARGV: this node's id, the code, whether it may take from a silent node, and for a new session its expiry.
local node = ARGV[1]
local code = ARGV[2]
local may_take = ARGV[3] == '1'
local expires = ARGV[4]
local session = 'gridcade:session:' .. code
local exists = redis.call('EXISTS', session) == 1

if expires then
  if exists then return { 'taken', '' } end
  redis.call('ZADD', 'gridcade:expiry', expires, code)
elseif not exists then
  return { 'missing', '' }
end

local owner = redis.call('HGET', session, 'owner')
if owner and owner ~= '' and owner ~= node then
  local address = redis.call('HGET', 'gridcade:node:' .. owner, 'address')
  if address then return { 'elsewhere', address } end
  if not may_take then return { 'unsure', '' } end
end

redis.call('HSET', session, 'owner', node)
return { 'ours', tostring(redis.call('HINCRBY', session, 'epoch', 1)) }
