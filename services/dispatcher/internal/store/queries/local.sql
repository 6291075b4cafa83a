-- name: ListWorkspacesWithLocalWakes :many
select polling.id::uuid from unnest((sqlc.arg(workspace_ids)::text[])::uuid[]) as polling (id)
where exists (
  select 1 from wakes.outbox
  where workspace_id = polling.id and channel = 'local' and not cancelled
    and coalesce(greatest(fetched_until, resting_until), @now::timestamptz) <= @now::timestamptz);

-- name: FetchLocalWakes :many
-- Every agent's oldest wake comes before any agent's second, so a long backlog crowds nobody out.
-- As with a claim, the commit does not wait for the disk.
with pending as (
  select p.id, p.agent_id, p.created_at, p.fetched_until, p.cancelled,
    max(p.resting_until) over (partition by p.agent_id) as resting_until
  from wakes.outbox p
  where p.workspace_id = @workspace_id and p.channel = 'local' and p.agent_id = any(@agent_ids::uuid[])
), chosen as (
  select pending.id from pending
  where not pending.cancelled
    and coalesce(greatest(pending.fetched_until, pending.resting_until), @now::timestamptz) <= @now::timestamptz
  order by row_number() over (partition by pending.agent_id order by pending.created_at), pending.created_at
  limit @max_rows::integer
)
update wakes.outbox
set attempts = outbox.attempts + 1,
  fetched_until = @fetched_until::timestamptz,
  -- The last attempt is never handed over.
  attempt_log = case
    when outbox.attempts + 1 < @max_attempts::integer
      then wakes.logged(outbox.attempt_log, @now::timestamptz, 'fetched', '')
    else outbox.attempt_log end
where outbox.id = any(array(
  select free.id from wakes.outbox free
  where free.id = any(array(select chosen.id from chosen)) and not free.cancelled
    and coalesce(free.fetched_until, @now::timestamptz) <= @now::timestamptz
  for update skip locked))
  and set_config('synchronous_commit', 'off', true) = 'off'
returning outbox.*;

-- name: AckWakes :execrows
-- Moves wakes to the history as delivered, whatever it says of them already.
with acked as (
  delete from wakes.outbox
  where outbox.id = any(@ids::uuid[]) and outbox.workspace_id = @workspace_id and outbox.batch_id is null
    and outbox.agent_id <> all(coalesce(@barred_agent_ids::uuid[], '{}'))
  returning *
)
insert into wakes.history (
  id, workspace_id, agent_id, reason, task_id, status, attempts, created_at, finished_at, guest, attempt_log)
select a.id, a.workspace_id, a.agent_id, a.reason, a.task_id, 'delivered', a.attempts, a.created_at,
  @now::timestamptz, a.guest, a.attempt_log
from acked a
on conflict (id) do update
set status = excluded.status,
  attempts = excluded.attempts,
  last_error = null,
  finished_at = excluded.finished_at,
  attempt_log = excluded.attempt_log;

-- name: HandBackWakes :many
-- Only a fetched wake has an attempt to get back, so repeating this changes nothing.
-- A watcher's reason takes the place of an earlier error.
update wakes.outbox w
set attempts = greatest(w.attempts - 1, 0),
  fetched_until = null,
  resting_until = @resting_until::timestamptz,
  deferred_reason = nullif(d.reason, ''),
  last_error = case when d.reason = '' then w.last_error end,
  attempt_log = wakes.logged(w.attempt_log, @now::timestamptz, 'deferred', d.reason)
from (select unnest(@ids::uuid[]) as id, unnest(@reasons::text[]) as reason) d
where w.id = d.id and w.workspace_id = @workspace_id and w.fetched_until is not null
  and w.agent_id <> all(coalesce(@barred_agent_ids::uuid[], '{}'))
returning w.*;

-- name: FailFetchedWakes :many
-- Records why a watcher could not deliver. The wake stays hidden until its lease ends, which is its rest.
-- Only a wake whose newest entry is a fetch has an attempt to fail, so repeating this changes nothing.
update wakes.outbox w
set last_error = f.reason,
  deferred_reason = null,
  -- The last failure is logged when the wake moves to the history.
  attempt_log = case
    when w.attempts < @last_attempt::integer then wakes.logged(w.attempt_log, @now::timestamptz, 'failed', f.reason)
    else w.attempt_log end
from (select unnest(@ids::uuid[]) as id, unnest(@reasons::text[]) as reason) f
where w.id = f.id and w.workspace_id = @workspace_id and w.channel = 'local'
  and w.attempt_log -> -1 ->> 'outcome' = 'fetched'
  and w.agent_id <> all(coalesce(@barred_agent_ids::uuid[], '{}'))
returning w.*;
