-- Every operation on one shard. KEYS[1] is the shard's hash tag, and all its keys start with that, so they share a slot.
--
--   log:<conversation>     list    its events
--   inbox:<conversation>   hash    position -> [key, body]
--   positions, snapshots   hash    by conversation
--   owners                 hash    conversation -> node
--   nodes                  hash    node -> when its lease ends, in the server's milliseconds
--   timers, waiting        zset    conversations by their timer, and by their oldest input's arrival
--   backlog                string  how many inputs wait
--   seen                   zset    [conversation]\n[key] by arrival
--   entries, keepers       hash    key -> value, and key -> the conversation that keeps it from expiring
--   expiry, listed         zset    keys by expiry, and in their own order
--   file:<key>, files      string, and a zset of their keys

local shard, call = KEYS[1], redis.call
local operation, node, request = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
local operations = {}

local function given(value)
  return value ~= nil and value ~= cjson.null
end

local function milliseconds()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function is_alive(name)
  local ends = name and call('HGET', shard .. 'nodes', name)
  return ends and tonumber(ends) > milliseconds()
end

local function other_owner(conversation)
  local owner = call('HGET', shard .. 'owners', conversation)
  return owner ~= node and is_alive(owner) and owner
end

-- Numbers arrive as text, since Lua would print them with 14 digits.
local function put(entry)
  local key, value, expires_at, keeper = unpack(entry)
  local is_listed = string.sub(key, 1, 5) == 'list/'
  if not given(value) then
    call('HDEL', shard .. 'entries', key)
    call('HDEL', shard .. 'keepers', key)
    call('ZREM', shard .. 'expiry', key)
    if is_listed then call('ZREM', shard .. 'listed', key) end
    return
  end
  local is_new = call('HSET', shard .. 'entries', key, value) == 1
  if given(expires_at) then call('ZADD', shard .. 'expiry', expires_at, key)
  elseif not is_new then call('ZREM', shard .. 'expiry', key) end
  if given(keeper) then call('HSET', shard .. 'keepers', key, keeper)
  elseif not is_new then call('HDEL', shard .. 'keepers', key) end
  if is_listed and is_new then call('ZADD', shard .. 'listed', 0, key) end
end

function operations.accept(conversation, key, body, now, urgent)
  if call('ZADD', shard .. 'seen', 'NX', now, conversation .. '\n' .. key) == 0 then return 0 end
  local position = call('HINCRBY', shard .. 'positions', conversation, 1)
  call('HSET', shard .. 'inbox:' .. conversation, position, cjson.encode({position, key, body}))
  call('ZADD', shard .. 'waiting', 'NX', now, conversation)
  call('INCR', shard .. 'backlog')
  if urgent then call('ZADD', shard .. 'timers', 0, conversation) end
  local owner = other_owner(conversation)
  if not owner then return position end
  call('PUBLISH', 'replyline:' .. owner, cjson.encode({conversation, {position, key, body}}))
  return 0
end

function operations.claim(conversation)
  if other_owner(conversation) then return 0 end
  if not is_alive(node) then return -1 end
  call('HSET', shard .. 'owners', conversation, node)
  return 1
end

function operations.holds(conversation)
  if call('HGET', shard .. 'owners', conversation) ~= node then return 0 end
  return is_alive(node) and 1 or -1
end

function operations.release(conversation)
  if call('HGET', shard .. 'owners', conversation) == node then call('HDEL', shard .. 'owners', conversation) end
end

function operations.inputs(conversation)
  return call('HVALS', shard .. 'inbox:' .. conversation)
end

function operations.load(conversation, use_snapshot)
  local stored = use_snapshot and call('HGET', shard .. 'snapshots', conversation) or '0\n'
  local line_end = string.find(stored, '\n', 1, true)
  local from = string.sub(stored, 1, line_end - 1)
  local events = call('LRANGE', shard .. 'log:' .. conversation, from, -1)
  local position = call('HGET', shard .. 'positions', conversation) or '0'
  return {string.sub(stored, line_end + 1), from, events, operations.inputs(conversation), position}
end

local function append(conversation, events)
  for first = 1, #events, 1000 do
    call('RPUSH', shard .. 'log:' .. conversation, unpack(events, first, math.min(first + 999, #events)))
  end
end

-- 1: stored. 0: refused for good. -1: not while this node's lease has lapsed.
function operations.commit(conversation, version, events, consumed, wake_at, snapshot, rewrites)
  local held = operations.holds(conversation)
  if held ~= 1 then return held end
  local log, inbox = shard .. 'log:' .. conversation, shard .. 'inbox:' .. conversation
  local length = call('LLEN', log)
  if length ~= version then
    -- The answer to this very commit may have been lost.
    return length == version + #events and call('LINDEX', log, -1) == events[#events] and 1 or 0
  end
  append(conversation, events)
  for _, rewrite in ipairs(rewrites) do call('LSET', log, rewrite[1] - 1, rewrite[2]) end
  if version == 0 then call('HSETNX', shard .. 'positions', conversation, 0) end
  local removed = 0
  for _, position in ipairs(consumed) do removed = removed + call('HDEL', inbox, position) end
  if removed > 0 then
    call('DECRBY', shard .. 'backlog', removed)
    if call('EXISTS', inbox) == 0 then call('ZREM', shard .. 'waiting', conversation) end
  end
  if given(wake_at) then call('ZADD', shard .. 'timers', wake_at, conversation)
  else call('ZREM', shard .. 'timers', conversation) end
  if given(snapshot) then call('HSET', shard .. 'snapshots', conversation, (version + #events) .. '\n' .. snapshot) end
  return 1
end

local function live_nodes()
  local stored, now, alive = call('HGETALL', shard .. 'nodes'), milliseconds(), {}
  for index = 1, #stored, 2 do
    if tonumber(stored[index + 1]) > now then alive[stored[index]] = true
    else call('HDEL', shard .. 'nodes', stored[index]) end
  end
  return alive
end

-- Gives whether the lease had lapsed, how many nodes are alive, and the backlog.
function operations.beat(lease)
  local alive, count = live_nodes(), 0
  local lapsed = alive[node] and 0 or 1
  call('HSET', shard .. 'nodes', node, string.format('%.0f', milliseconds() + lease))
  for _ in pairs(alive) do count = count + 1 end
  return {lapsed, count + lapsed, tonumber(call('GET', shard .. 'backlog') or 0)}
end

-- Gives the conversations with a timer and those with an input, each followed by its score.
function operations.due(now, limit)
  local alive, found = live_nodes(), {}
  for list, source in ipairs({{'timers', now}, {'waiting', '+inf'}}) do
    found[list] = {}
    local rows = call('ZRANGEBYSCORE', shard .. source[1], '-inf', source[2], 'WITHSCORES', 'LIMIT', 0, limit)
    for first = 1, #rows, 2000 do
      local names = {}
      for index = first, math.min(first + 1999, #rows), 2 do names[#names + 1] = rows[index] end
      for index, owner in ipairs(call('HMGET', shard .. 'owners', unpack(names))) do
        if owner == node or not (owner and alive[owner]) then
          table.insert(found[list], {rows[first + 2 * index - 1], names[index]})
        end
      end
    end
  end
  return found
end

function operations.put(...)
  for _, entry in ipairs({...}) do put(entry) end
end

function operations.swap(entry, expected)
  if (call('HGET', shard .. 'entries', entry[1]) or cjson.null) ~= expected then return 0 end
  put(entry)
  return 1
end

function operations.page(low, high, limit, descending)
  local keys
  if descending then keys = call('ZREVRANGEBYLEX', shard .. 'listed', '(' .. high, '(' .. low, 'LIMIT', 0, limit)
  else keys = call('ZRANGEBYLEX', shard .. 'listed', '(' .. low, '(' .. high, 'LIMIT', 0, limit) end
  for index, key in ipairs(keys) do keys[index] = {key, call('HGET', shard .. 'entries', key)} end
  return keys
end

function operations.put_file(key)
  if ARGV[4] then
    call('SET', shard .. 'file:' .. key, ARGV[4])
    call('ZADD', shard .. 'files', 0, key)
  else
    call('DEL', shard .. 'file:' .. key)
    call('ZREM', shard .. 'files', key)
  end
end

local function oldest(set, before, skip, limit)
  return call('ZRANGEBYSCORE', shard .. set, '-inf', '(' .. before, 'LIMIT', skip, limit)
end

-- Gives how many it looked at, and how many of them it kept.
function operations.prune_seen(before, skip)
  local members, kept = oldest('seen', before, skip, 500), 0
  for _, member in ipairs(members) do
    if call('ZSCORE', shard .. 'timers', string.match(member, '^[^\n]*')) then kept = kept + 1
    else call('ZREM', shard .. 'seen', member) end
  end
  return {#members, kept}
end

function operations.expired(now, skip)
  local keys = oldest('expiry', now, skip, 500)
  for index, key in ipairs(keys) do keys[index] = {key, call('HGET', shard .. 'keepers', key) or ''} end
  return keys
end

function operations.expire(now, keys)
  for _, key in ipairs(keys) do
    if tonumber(call('ZSCORE', shard .. 'expiry', key) or now) < tonumber(now) then put({key}) end
  end
end

function operations.export(conversation)
  local events = call('LRANGE', shard .. 'log:' .. conversation, 0, -1)
  return {events, operations.inputs(conversation), call('ZSCORE', shard .. 'timers', conversation)}
end

function operations.adopt(conversation, events, inputs, wake_at)
  if call('HSETNX', shard .. 'positions', conversation, #inputs) == 0 then return end
  append(conversation, events)
  for position, input in ipairs(inputs) do
    call('HSET', shard .. 'inbox:' .. conversation, position, cjson.encode({position, input[1], input[2]}))
    call('ZADD', shard .. 'waiting', 0, conversation)
    call('INCR', shard .. 'backlog')
  end
  if given(wake_at) then call('ZADD', shard .. 'timers', wake_at, conversation) end
end

-- Gives each entry's expiry and keeper.
function operations.lives(...)
  local found = {}
  for index, key in ipairs({...}) do
    found[index] = {call('ZSCORE', shard .. 'expiry', key), call('HGET', shard .. 'keepers', key)}
  end
  return found
end

return operations[operation](unpack(request))
