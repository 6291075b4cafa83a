-- name: GetUsage :one
select coalesce(sum(u.tasks), 0)::bigint as tasks, coalesce(sum(u.messages), 0)::bigint as messages,
  (select coalesce(sum(s.bytes), 0) from tasks.storage s where s.workspace_id = @workspace_id::uuid)::bigint as stored_bytes
from tasks.usage u where u.workspace_id = @workspace_id::uuid and u.month = @month::date;

-- name: LockUsage :exec
-- The transactions that send for a capped workspace take turns, so that each knows of its room before it writes.
select pg_advisory_xact_lock(6, hashtext(@workspace_id::text));

-- name: FoldStorage :one
-- Moves the counts of single connections to shard 0, since connections come and go.
with moved as (
  delete from tasks.storage where (workspace_id, shard) in (
    select s.workspace_id, s.shard from tasks.storage s where s.shard <> 0 limit 500 for update skip locked)
  returning workspace_id, bytes
), folded as (
  insert into tasks.storage as own (workspace_id, shard, bytes)
  select moved.workspace_id, 0, sum(moved.bytes) from moved group by 1 order by 1
  on conflict (workspace_id, shard) do update set bytes = own.bytes + excluded.bytes
)
select count(*) from moved;

-- name: LockSender :exec
-- The sends of an agent with a daily cap take turns, which makes the cap exact.
select pg_advisory_xact_lock(4, hashtext(@agent_id::text));

-- name: GetNthLatestSend :one
select created_at from (
  select t.created_at from tasks.tasks t where t.from_agent_id = @agent_id::uuid and t.status = any(@statuses::text[]) and t.created_at > @since::timestamptz
  union all
  select m.created_at from tasks.messages m where m.from_agent_id = @agent_id::uuid and m.created_at > @since::timestamptz
) as sends
order by created_at desc offset @skipped limit 1;

-- name: CountWork :one
-- Each count stops at max_counted. The unread tasks are those that ListOutstanding gives.
select
  (select count(*) from (
    select from tasks.tasks r
    where r.to_agent_id = @agent_id::uuid and r.status = any(@unfinished::text[]) and not r.held
    limit @max_counted::integer) as received)::integer as received,
  (select count(*) from (
    select from tasks.tasks s where s.from_agent_id = @agent_id::uuid and s.status = any(@unfinished::text[])
    limit @max_counted::integer) as sent)::integer as sent,
  (select count(*) from (
    select from tasks.tasks us where us.from_agent_id = @agent_id::uuid and us.sender_unread > 0
    union all
    select from tasks.tasks ur where ur.to_agent_id = @agent_id::uuid and ur.recipient_unread > 0
    union all
    select from tasks.tasks p
    where p.unread_by <> '{}' and p.unread_by @> array[sqlc.arg(agent_id)::uuid] and p.pool = any(@pools::text[])
      and tasks.accepts(@accepts_from::text[], p.from_agent_id, p.sender_pools)
    limit @max_counted::integer) as unread)::integer as unread;

-- name: ListFilledCaps :many
-- For each agent that has made as many sends as its cap since a time: when it made the oldest of the latest so many.
-- agent_ids and caps run in step.
select (@agent_ids::uuid[])[n]::uuid as agent_id, filled.created_at::timestamptz as filled_at
from generate_subscripts(@agent_ids::uuid[], 1) as n, lateral (
  select t.created_at from tasks.tasks t
  where t.from_agent_id = (@agent_ids::uuid[])[n] and t.from_workspace_id = @workspace_id::uuid
    and t.status = any(@statuses::text[]) and t.created_at > @since::timestamptz
  union all
  select m.created_at from tasks.messages m
  where m.from_agent_id = (@agent_ids::uuid[])[n] and m.workspace_id = @workspace_id::uuid
    and m.created_at > @since::timestamptz
  order by created_at desc offset (@caps::integer[])[n] - 1 limit 1) as filled;
