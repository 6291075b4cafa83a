-- name: LockSchedules :exec
-- Saves in one workspace take turns, which makes their limit exact and keeps their names apart.
select pg_advisory_xact_lock(7, hashtext(@workspace_id::text));

-- name: CountOtherSchedules :one
select count(*) as total, count(*) filter (where lower(name) = lower(@name::text)) as namesakes
from tasks.schedules where workspace_id = @workspace_id and id <> @id;

-- name: SaveSchedule :exec
-- The parameters are in the order of the table's columns, so that a row converts to them.
insert into tasks.schedules (
  id, workspace_id, revision, name, cron, timezone, overlap, status, recipient, title,
  member_id, member_name, token_id, token_name, next_at, due_at, problem, told, told_at, created_at, updated_at)
values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21)
on conflict (id) do update
set revision = excluded.revision, name = excluded.name, cron = excluded.cron, timezone = excluded.timezone,
  overlap = excluded.overlap, status = excluded.status, recipient = excluded.recipient, title = excluded.title,
  member_id = excluded.member_id, member_name = excluded.member_name,
  token_id = excluded.token_id, token_name = excluded.token_name,
  next_at = excluded.next_at, due_at = excluded.due_at,
  problem = excluded.problem, told = excluded.told, told_at = excluded.told_at, updated_at = excluded.updated_at;

-- name: SaveScheduledRequest :exec
-- The new files must have been locked. The sweeper hears of the old ones by a trigger.
with detached as (
  delete from tasks.attachments a where a.schedule_id = @schedule_id::uuid
), attached as (
  insert into tasks.attachments (file_id, part, schedule_id, position, workspace_id)
  select (@file_ids::uuid[])[n], 'schedule', @schedule_id::uuid, n - 1, @workspace_id::uuid
  from generate_subscripts(@file_ids::uuid[], 1) as n
)
insert into tasks.scheduled_requests (schedule_id, arguments, result_schema, input, files)
values (
  @schedule_id::uuid, @arguments::jsonb, sqlc.narg(result_schema)::json, sqlc.narg(input)::json, sqlc.narg(files)::json)
on conflict (schedule_id) do update
set arguments = excluded.arguments, result_schema = excluded.result_schema, input = excluded.input,
  files = excluded.files;

-- name: GetSchedule :one
select sqlc.embed(s), sqlc.embed(r) from tasks.schedules s join tasks.scheduled_requests r on r.schedule_id = s.id
where s.id = @id and s.workspace_id = @workspace_id;

-- name: ListSchedules :many
select * from tasks.schedules where workspace_id = @workspace_id order by lower(name);

-- name: LockSchedule :one
select * from tasks.schedules where id = @id for update;

-- name: DeleteSchedule :one
delete from tasks.schedules where id = @id and workspace_id = @workspace_id returning name;

-- name: DeleteAllSchedules :exec
delete from tasks.schedules where workspace_id = @workspace_id;

-- name: StopSchedulesOfBarredMember :exec
-- It goes by her tombstone, so an event that is replayed spares a member who has been readmitted.
update tasks.schedules s set status = 'stopped', problem = @problem, next_at = null, due_at = null
where s.workspace_id = @workspace_id and s.member_id = @member_id and s.status = 'active'
  and exists (select from tasks.tombstones b where b.agent_id = s.member_id and b.revoked);

-- name: ListWorkspacesWithDueSchedules :many
select distinct workspace_id from tasks.schedules where due_at <= @now::timestamptz;

-- name: ReserveDueSchedule :one
update tasks.schedules set due_at = @reserved_until::timestamptz
where id = (
  select s.id from tasks.schedules s where s.workspace_id = @workspace_id and s.due_at <= @now::timestamptz
  order by s.due_at limit 1 for update skip locked)
returning id;

-- name: AddRun :exec
-- A tick that has ended as the last one did is only counted.
with repeated as (
  update tasks.schedule_runs r set ticks = r.ticks + 1, at = @at::timestamptz
  where r.position = (select max(l.position) from tasks.schedule_runs l where l.schedule_id = @schedule_id::uuid)
    and r.task_id is null and r.outcome = @outcome::text and r.reason = @reason::text
  returning 1
)
insert into tasks.schedule_runs (schedule_id, at, outcome, reason, manual, task_id, seen)
select @schedule_id::uuid, @at::timestamptz, @outcome::text, @reason::text, @manual::boolean,
  sqlc.narg(task_id)::uuid, case when sqlc.narg(task_id)::uuid is not null then 'open' end
where not exists (select from repeated);

-- name: DeleteOldRuns :exec
-- An unfinished run stays, since its task may yet fail.
delete from tasks.schedule_runs r
where r.schedule_id = @schedule_id::uuid and r.seen is null and r.position <= (
  select k.position from tasks.schedule_runs k where k.schedule_id = @schedule_id::uuid
  order by k.position desc offset @kept::integer limit 1);

-- name: ListRuns :many
-- The latest runs of each of the schedules, newest first.
select r.schedule_id, r.at, r.ticks, r.outcome, r.manual, t.id as task_id, t.status as task_status,
  coalesce(left(t.fail_reason, 500), r.reason)::text as reason
from tasks.schedule_runs r left join tasks.tasks t on t.id = r.task_id and t.from_workspace_id = @workspace_id::uuid
where r.position = any(array(
  select l.position from unnest(@schedule_ids::uuid[]) as s (id), lateral (
    select k.position from tasks.schedule_runs k where k.schedule_id = s.id
    order by k.position desc limit @max_rows::integer) as l))
order by r.position desc;

-- name: CountOpenRuns :one
select count(*) as total, coalesce(bool_or(r.position = (
    select max(l.position) from tasks.schedule_runs l where l.schedule_id = @schedule_id::uuid and l.outcome = 'sent')),
  false)::boolean as has_last
from tasks.schedule_runs r join tasks.tasks t on t.id = r.task_id
where r.schedule_id = @schedule_id::uuid and r.seen is not null and t.completed_at is null;

-- name: ListRunsWithNews :many
-- The runs whose tasks have closed, stalled or been deleted since their schedules last looked.
select r.position, r.schedule_id, r.seen,
  coalesce(t.status, '')::text as task_status, coalesce(t.fail_code, '')::text as fail_code
from tasks.schedule_runs r left join tasks.tasks t on t.id = r.task_id
where r.seen is not null
  and (t.id is null or t.completed_at is not null or r.seen = 'open' and t.status = 'open' and t.stalled_at is not null)
order by t.completed_at, r.position limit @max_rows;

-- name: MarkRunSeen :execrows
update tasks.schedule_runs set seen = sqlc.narg(seen) where position = @position and seen = @seen_before;
