-- name: FindOldestOnOffer :one
-- The oldest of those with the highest priority.
select oldest.id, oldest.pool::text, oldest.priority, oldest.created_at
from unnest(@pools::text[]) as joined, lateral (
  select t.id, t.pool, t.priority, t.created_at from tasks.tasks t
  where t.to_workspace_id = @workspace_id and t.pool = joined and t.lease_id is null and t.status = 'open'
    and not t.held and t.from_agent_id <> @agent_id and (t.deadline_at is null or t.deadline_at > @now::timestamptz)
    and tasks.accepts(@accepts_from::text[], t.from_agent_id, t.sender_pools)
    and (t.failed_attempts = 0 or not tasks.prefers_another(t, @agent_id))
  order by t.priority desc, t.created_at, t.id limit 1) as oldest
order by oldest.priority desc, oldest.created_at limit 1;

-- name: LockOldestInPool :one
-- It passes over a locked task only for one that is as urgent.
select * from tasks.tasks t
where t.to_workspace_id = @workspace_id and t.pool = @pool::text and t.lease_id is null and t.status = 'open'
  and t.priority >= @priority
  and not t.held and t.from_agent_id <> @agent_id and (t.deadline_at is null or t.deadline_at > @now::timestamptz)
  and tasks.accepts(@accepts_from::text[], t.from_agent_id, t.sender_pools)
  and (t.failed_attempts = 0 or not tasks.prefers_another(t, @agent_id))
order by t.priority desc, t.created_at, t.id limit 1 for no key update skip locked;

-- name: FindBestByName :one
-- Tasks of normal priority are in no index of their own, so they and the others are two queues.
select best.id, best.priority, best.created_at from (
  (select t.id, t.priority, t.created_at from tasks.tasks t
  where t.to_agent_id = @agent_id and t.status = 'open' and t.lease_id is null and not t.held and t.priority = 0
    and (t.deadline_at is null or t.deadline_at > @now::timestamptz)
  order by t.created_at, t.id limit 1)
  union all
  (select t.id, t.priority, t.created_at from tasks.tasks t
  where t.to_agent_id = @agent_id and t.status = 'open' and t.lease_id is null and not t.held and t.priority <> 0
    and t.pool is null and (t.deadline_at is null or t.deadline_at > @now::timestamptz)
  order by t.priority desc, t.created_at, t.id limit 1)) as best
order by best.priority desc limit 1;

-- name: LockNormalByName :one
select * from tasks.tasks t
where t.to_agent_id = @agent_id and t.status = 'open' and t.lease_id is null and not t.held and t.priority = 0
  and (t.deadline_at is null or t.deadline_at > @now::timestamptz)
order by t.created_at, t.id limit 1 for no key update skip locked;

-- name: LockByNameWithPriority :one
-- The condition priority <> 0 lets a plan that is made once use the index.
select * from tasks.tasks t
where t.to_agent_id = @agent_id and t.status = 'open' and t.lease_id is null and not t.held and t.priority <> 0
  and t.pool is null and t.priority = @priority and (t.deadline_at is null or t.deadline_at > @now::timestamptz)
order by t.created_at, t.id limit 1 for no key update skip locked;

-- name: CountLoads :many
-- In the order of agent_ids: the tasks that each has to do or has been offered, counted up to a bound.
select (
  (select count(*) from (
    select from tasks.tasks h
    where h.to_agent_id = (@agent_ids::uuid[])[n] and h.status = 'open' and not h.held limit 100) as held) +
  (select count(*) from (
    select from tasks.tasks o
    where o.unread_by <> '{}' and o.unread_by @> array[(@agent_ids::uuid[])[n]] limit 100) as offered)
)::integer
from generate_subscripts(@agent_ids::uuid[], 1) as n order by n;

-- name: FindLease :one
select id from tasks.tasks where lease_id = @lease_id::uuid;
