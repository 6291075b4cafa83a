-- name: ClaimWakes :many
-- Moving due_at ahead is the lease. If the claimer dies, the wake falls due again.
-- The same happens if a crash of Postgres loses the lease, so this commit does not wait for the disk.
update wakes.outbox set due_at = @lease_until, claimed = true
where id = any(array(
  select due.id from wakes.outbox due
  where due.due_at <= @now
    and (due.channel <> 'local' or not @pushed_only::boolean)
    and due.agent_id <> all(@busy_agent_ids::uuid[])
    and due.workspace_id <> all(@busy_workspace_ids::uuid[])
  order by due.due_at
  limit @max_rows
  for update skip locked))
  and set_config('synchronous_commit', 'off', true) = 'off'
returning *;

-- name: ExtendLease :one
-- Finds no row if the lease has passed to another claimer.
update wakes.outbox set due_at = @lease_until where id = @id and due_at = @lease::timestamptz returning *;

-- name: FinishWakes :execrows
-- No id may be given twice. One that is in the history already gets the new outcome, unless it was delivered.
with outcome as (
  select unnest(@ids::uuid[]) as id,
    unnest(@statuses::text[]) as status,
    unnest(@attempts_made::integer[]) as attempts_made,
    unnest(@errors::text[]) as error
), finished as (
  -- Without this setting, a trigger keeps the wakes of people, and the A2A pushes.
  delete from wakes.outbox
  where outbox.id = any(@ids::uuid[]) and set_config('replyslip.knows_people', 'on', true) = 'on'
  returning *
)
insert into wakes.history (
  id, workspace_id, agent_id, reason, task_id, status, attempts,
  last_error, created_at, finished_at, guest, way, attempt_log)
select f.id, f.workspace_id, f.agent_id, f.reason, f.task_id, o.status, f.attempts + o.attempts_made,
  nullif(o.error, ''), f.created_at, @now::timestamptz, f.guest, f.way,
  case
    when o.status = 'failed' then wakes.logged(f.attempt_log, @now::timestamptz, 'failed', o.error)
    else f.attempt_log end
from finished f join outcome o on o.id = f.id
on conflict (id) do update
set status = excluded.status,
  attempts = excluded.attempts,
  last_error = excluded.last_error,
  finished_at = excluded.finished_at,
  attempt_log = excluded.attempt_log
where history.status <> 'delivered';

-- name: RecordLateDeliveries :exec
update wakes.history
set status = 'delivered', attempts = attempts + 1, last_error = null, finished_at = @now::timestamptz
where id = any(@ids::uuid[]) and status <> 'delivered';

-- name: RescheduleWakes :exec
-- A claimer whose lease has passed to another changes nothing. A wake that moves to a watcher leaves its batch.
update wakes.outbox w
set due_at = case when w.hurried then @now::timestamptz else o.due_at end,
  hurried = false,
  claimed = false,
  channel = o.channel,
  attempts = w.attempts + o.attempts_made,
  -- A watcher may have reported an error since the claim.
  last_error = case when o.attempts_made > 0 then o.error else w.last_error end,
  deferred_reason = case when o.channel = 'local' then w.deferred_reason end,
  held = o.held,
  batch_id = case when o.channel <> 'local' then w.batch_id end,
  attempt_log = case
    when o.attempts_made > 0 then wakes.logged(w.attempt_log, @now::timestamptz, 'failed', o.error)
    when o.held and not w.held then wakes.logged(w.attempt_log, @now::timestamptz, 'deferred', @hold_reason::text)
    else w.attempt_log end
from (
  select unnest(@ids::uuid[]) as id,
    unnest(@leases::timestamptz[]) as lease,
    unnest(@due_ats::timestamptz[]) as due_at,
    unnest(@channels::text[]) as channel,
    unnest(@attempts_made::integer[]) as attempts_made,
    unnest(@errors::text[]) as error,
    unnest(@helds::boolean[]) as held
) o
where w.id = o.id and w.due_at = o.lease;

-- name: MakeAgentWakesDue :exec
-- Makes due the wakes on the route that the agent has left, and those held while it was paused.
-- It spares a wake that is being attempted, and a follower, which goes where its leader goes.
update wakes.outbox set due_at = @now
where id = any(array(
  select stale.id from wakes.outbox stale
  where stale.workspace_id = @workspace_id and stale.agent_id = @agent_id
    and (stale.channel <> @channel or stale.held)
    and not stale.claimed
    and coalesce(stale.batch_id, stale.id) = stale.id
  for update skip locked));

-- name: HurryWakes :exec
-- Ends the rests of an agent's wakes, or of one of them and its batch. A wake that is being attempted keeps its lease.
update wakes.outbox w
set due_at = case when w.claimed then w.due_at else least(w.due_at, @now::timestamptz) end,
  hurried = w.claimed,
  fetched_until = null,
  resting_until = null
where w.id = any(array(
  select resting.id from wakes.outbox resting
  where resting.workspace_id = @workspace_id and resting.agent_id = @agent_id and not resting.cancelled
    and (resting.due_at > @now::timestamptz or resting.channel = 'local')
    and coalesce(resting.batch_id, resting.id) = resting.id
    and (sqlc.narg(wake_id)::uuid is null or resting.id = (
      select coalesce(asked.batch_id, asked.id) from wakes.outbox asked where asked.id = sqlc.narg(wake_id)::uuid))
  for update skip locked));

-- name: RestoreAttempts :exec
-- Gives an agent's pushed wakes all their attempts again. One that is being attempted keeps its lease.
update wakes.outbox set attempts = 0
where id = any(array(
  select tried.id from wakes.outbox tried
  where tried.workspace_id = @workspace_id and tried.agent_id = @agent_id
    and tried.channel <> 'local' and tried.attempts > 0 and not tried.cancelled
  for update skip locked));

-- name: CreateWake :one
insert into wakes.outbox (id, workspace_id, agent_id, reason, channel, way, claimed, due_at, created_at, origin)
values (@id, @workspace_id, @agent_id, @reason, @channel, @way, @claimed, @due_at, @now, @origin)
returning *;

-- name: ChooseWays :exec
-- Gives a person's claimed wake a way, and copies it for further ones. The arrays run in step.
with chosen as (
  update wakes.outbox w set way = @way::text, claimed = false, hurried = false, due_at = @now::timestamptz
  where w.id = @id::uuid and w.due_at = @lease::timestamptz and w.way = ''
  returning w.*
)
insert into wakes.outbox (
  id, way, workspace_id, agent_id, reason, task_id, from_name, channel, cancelled, due_at, created_at, origin)
select unnest(@copy_ids::uuid[]), unnest(@copy_ways::text[]), c.workspace_id, c.agent_id, c.reason, c.task_id,
  c.from_name, c.channel, c.cancelled, c.due_at, c.created_at, c.origin
from chosen c;

-- name: PostponeBacklog :exec
-- Leaves the agent its 100 oldest due wakes, and moves the others one to five minutes ahead.
update wakes.outbox
set due_at = sqlc.arg(now)::timestamptz + make_interval(secs => 60 + 240 * random()), claimed = false
where id = any(array(
  select late.id from wakes.outbox late
  where late.agent_id = @agent_id and late.due_at <= @now::timestamptz
  order by late.due_at
  offset 100 limit 20000
  for update skip locked));
