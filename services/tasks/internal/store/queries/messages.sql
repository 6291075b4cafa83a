-- name: CreateMessage :one
-- Stores nothing unless the idempotency key is unused and the month has room. It treats both as CreateTask does.
with claimed as (
  insert into tasks.idempotency_keys (agent_id, key, arguments_hash, message_id)
  select @from_agent_id::uuid, @idempotency_key::text, @arguments_hash::bytea, @id::uuid
  where @idempotency_key::text <> ''
  on conflict do nothing
  returning 1
), first_call as (
  select 1 where @idempotency_key::text = '' or exists (select 1 from claimed)
), elsewhere as (
  select coalesce(sum(u.messages), 0) as messages from tasks.usage u
  where @monthly_cap::integer > 0 and u.workspace_id = @workspace_id::uuid and u.month = @month::date and u.shard > 0
), counted as (
  insert into tasks.usage as own (workspace_id, month, shard, tasks, messages)
  select @workspace_id::uuid, @month::date,
    case when @monthly_cap::integer > 0 then 0 else 1 + pg_backend_pid() % 1024 end, 0, 1
  from first_call, elsewhere where @monthly_cap::integer = 0 or elsewhere.messages < @monthly_cap::integer
  on conflict (workspace_id, month, shard) do update set messages = own.messages + 1
  where @monthly_cap::integer = 0 or own.messages + (select e.messages from elsewhere e) < @monthly_cap::integer
  returning 1
), created as (
  insert into tasks.messages (
    id, workspace_id, task_id, position, from_agent_id, to_agent_id, from_name, to_name, body, created_at, files)
  select @id::uuid, @workspace_id::uuid, sqlc.narg(task_id)::uuid, sqlc.narg(position)::integer,
    @from_agent_id::uuid, @to_agent_id::uuid, @from_name::text, @to_name::text, @body::text, @now::timestamptz,
    sqlc.narg(files)::json
  from counted
  returning workspace_id, to_agent_id, task_id, created_at
), woken as (
  insert into wakes.outbox (
    id, workspace_id, agent_id, reason, task_id, channel, due_at, created_at, origin, from_name, claimed)
  select sqlc.narg(wake_id)::uuid, created.workspace_id, to_agent_id, @wake_reason::text, created.task_id,
    @wake_channel::text, @wake_due_at::timestamptz, created.created_at, @origin::text,
    case when @wake_channel::text = 'person' then @from_name::text else '' end, @wake_claimed::boolean
  from created where sqlc.narg(wake_id)::uuid is not null
)
select exists (select 1 from first_call) as first_call, exists (select 1 from created) as created;

-- A list of messages ends just past those whose bodies fit max_bytes, so that a small page never reads many large ones.

-- name: ListThread :many
select m.* from tasks.messages m join (
  select p.id, sum(octet_length(p.body))
    over (order by p.position rows between unbounded preceding and 2 preceding) as before
  from tasks.messages p where p.task_id = @task_id::uuid and p.position > @after_position::integer
  order by p.position limit @max_rows::integer) as page on page.id = m.id
where coalesce(page.before, 0) <= @max_bytes::integer
order by m.position;

-- name: GetMessages :many
select m.* from tasks.messages m join (
  select p.id, sum(octet_length(p.body))
    over (order by p.created_at, p.id rows between unbounded preceding and 2 preceding) as before
  from tasks.messages p where p.id = any(@ids::uuid[])) as page on page.id = m.id
where coalesce(page.before, 0) <= @max_bytes::integer
order by m.created_at, m.id;

-- name: ListAgentMessages :many
select m.* from tasks.messages m join (
  select p.id, sum(octet_length(p.body))
    over (order by p.created_at desc, p.id desc rows between unbounded preceding and 2 preceding) as before
  from tasks.messages p
  where p.to_agent_id = @agent_id::uuid and p.task_id is null
    and (p.created_at, p.id) < (@before_time::timestamptz, @before_id::uuid)
  order by p.created_at desc, p.id desc limit @max_rows::integer) as page on page.id = m.id
where coalesce(page.before, 0) <= @max_bytes::integer
order by m.created_at desc, m.id desc;

-- name: MarkMessagesRead :many
-- A message's wake has its created_at, which finds the local wakes that are no longer needed.
-- A call that has been cancelled marks nothing. Any other that has an id leaves its reading in the same commit.
with marked as (
  update tasks.messages set read_at = @now::timestamptz
  where id = any(array(
    select m.id from tasks.messages m where m.id = any(@ids::uuid[]) and m.read_at is null
      and not (select tasks.cancelled_since(@call_id::text, @since::timestamptz))
    for no key update skip locked))
  returning id, workspace_id, to_agent_id, created_at
), quieted as (
  update wakes.outbox q set cancelled = true, due_at = greatest(@now::timestamptz, q.fetched_until)
  where q.id = any(array(
    select o.id from marked join wakes.outbox o
      on (o.workspace_id, o.agent_id, o.created_at) = (marked.workspace_id, marked.to_agent_id, marked.created_at)
    where o.channel = 'local' and o.task_id is null and o.reason = 'message' for update of o skip locked))
), recorded as (
  insert into tasks.readings (call_id, task_ids, message_ids, at)
  select @call_id::text, '{}', array_agg(marked.id), @now::timestamptz from marked
  having count(*) > 0 and @call_id::text <> ''
)
select marked.id from marked;
