-- name: GetWake :one
-- One column has the time at which a wake finished, or at which a pending one's rest ends.
select p.id, p.agent_id, 'pending'::text as status, p.reason, p.task_id, p.attempts, p.last_error, p.created_at,
  wakes.rests_until(p.id) as finished_or_due_at, p.deferred_reason, p.attempt_log, p.channel, p.way
from wakes.outbox p
where p.id = @id::uuid and p.agent_id = @agent_id::uuid and p.workspace_id = @workspace_id::uuid
union all
select h.id, h.agent_id, h.status, h.reason, h.task_id, h.attempts, h.last_error, h.created_at,
  h.finished_at, null::text, h.attempt_log, '', h.way
from wakes.history h
where h.id = @id::uuid and h.agent_id = @agent_id::uuid and h.workspace_id = @workspace_id::uuid;

-- name: ListTaskWakes :many
-- An A2A push wakes nobody, so it is left out.
select p.id, p.agent_id, 'pending'::text as status, p.reason, p.task_id, p.attempts, p.last_error, p.created_at,
  wakes.rests_until(p.id) as finished_or_due_at, p.deferred_reason, p.attempt_log, p.channel, p.way
from wakes.outbox p
where p.task_id = @task_id::uuid and p.workspace_id = @workspace_id::uuid and p.way <> 'a2a'
union all
select h.id, h.agent_id, h.status, h.reason, h.task_id, h.attempts, h.last_error, h.created_at,
  h.finished_at, null::text, h.attempt_log, '', h.way
from wakes.history h
where h.task_id = @task_id::uuid and h.workspace_id = @workspace_id::uuid and h.way <> 'a2a'
order by created_at desc, id desc
limit @max_rows::integer;

-- name: ListAgentWakes :many
-- The newest of each status but cancelled, so that a failure is not buried under deliveries.
(
  select p.id, p.agent_id, 'pending'::text as status, p.reason, p.task_id, p.attempts, p.last_error, p.created_at,
    wakes.rests_until(p.id) as finished_or_due_at, p.deferred_reason, p.attempt_log, p.channel, p.way
  from wakes.outbox p
  where p.workspace_id = @workspace_id::uuid and p.agent_id = @agent_id::uuid and not p.cancelled
  order by p.created_at desc
  limit @max_rows::integer
) union all (
  select d.id, d.agent_id, d.status, d.reason, d.task_id, d.attempts, d.last_error, d.created_at,
    d.finished_at, null::text, d.attempt_log, '', d.way
  from wakes.history d
  where d.agent_id = @agent_id::uuid and d.status = 'delivered'
  order by d.finished_at desc
  limit @max_rows::integer
) union all (
  select f.id, f.agent_id, f.status, f.reason, f.task_id, f.attempts, f.last_error, f.created_at,
    f.finished_at, null::text, f.attempt_log, '', f.way
  from wakes.history f
  where f.agent_id = @agent_id::uuid and f.status = 'failed'
  order by f.created_at desc
  limit @max_rows::integer
)
order by created_at desc, id desc;

-- name: ListLatestOutcomes :many
-- Each agent's latest delivery and latest failure.
select h.* from wakes.history h
where h.workspace_id = @workspace_id and h.id = any(array(
  select (
    select d.id from wakes.history d
    where d.agent_id = a.id and d.status = 'delivered'
    order by d.finished_at desc limit 1)
  from (select unnest(@agent_ids::uuid[]) as id) a
  union all
  select (
    select f.id from wakes.history f
    where f.agent_id = b.id and f.status = 'failed'
    order by f.created_at desc limit 1)
  from (select unnest(@agent_ids::uuid[]) as id) b));

-- name: ListRetriedWakes :many
-- Each agent's newest pending wake whose last attempt failed.
select distinct on (agent_id) agent_id, last_error from wakes.outbox
where workspace_id = @workspace_id and last_error is not null and not cancelled and channel not in ('person', 'a2a')
order by agent_id, created_at desc;

-- name: ReviveWake :execrows
-- Moves a failed wake back to the outbox. It keeps its log, and its count of attempts starts again.
with failed as (
  delete from wakes.history h
  where h.id = @id::uuid and h.agent_id = @agent_id::uuid and h.status = 'failed'
  returning h.*
)
insert into wakes.outbox (id, workspace_id, agent_id, reason, task_id, guest, attempt_log, created_at, channel, due_at)
select f.id, f.workspace_id, f.agent_id, f.reason, f.task_id, f.guest, f.attempt_log, f.created_at,
  @channel::text, @due_at::timestamptz
from failed f;

-- name: LockTestWakeLimit :one
-- The update changes nothing. It locks the row and returns it.
insert into wakes.test_wake_limits (agent_id, workspace_id, hits) values (@agent_id, @workspace_id::uuid, '{}')
on conflict (agent_id) do update set hits = test_wake_limits.hits
returning hits;

-- name: SaveTestWakeLimit :exec
update wakes.test_wake_limits set hits = @hits where agent_id = @agent_id;
