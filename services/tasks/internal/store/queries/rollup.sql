-- name: LockRollup :exec
-- Replicas take turns at this lock, and the triggers that follow deletions share it.
select pg_advisory_xact_lock(8, 0);

-- name: GetCountedUntil :one
select tasks.counted_until()::timestamptz;

-- name: NoteClock :exec
-- Records a replica's clock if it is over a minute slow, and forgets the replicas that no longer say so.
with forgotten as (
  delete from tasks.slow_clocks c
  where c.replica_id <> @replica_id::uuid and c.seen_at not between now() - interval '10 minutes' and clock_timestamp()
)
insert into tasks.slow_clocks (replica_id, reading, seen_at)
select @replica_id::uuid, @reading::timestamptz, now()
where @reading::timestamptz < now() - interval '1 minute'
  or exists (select 1 from tasks.slow_clocks own where own.replica_id = @replica_id::uuid)
on conflict (replica_id) do update set reading = excluded.reading, seen_at = excluded.seen_at;

-- name: GetEarliestClock :one
-- The earliest of the database's clock, the slow replicas' clocks, and the start of any write that has not committed.
select least(
  now(),
  (select min(c.reading) from tasks.slow_clocks c),
  (select min(a.xact_start) from pg_catalog.pg_locks l join pg_catalog.pg_stat_activity a on a.pid = l.pid
   where a.datname = current_database() and a.backend_type = 'client backend' and l.mode = 'RowExclusiveLock'
     and l.relation in ('tasks.tasks'::regclass, 'tasks.messages'::regclass))
)::timestamptz;

-- name: FindEndOfBatch :one
-- When the last of the next so many sends before a time was made. It finds no row if there are none.
-- Ids sort by time, nearly. They only size the batch, so one that is out of order is still counted.
select batch.created_at from (
  (select t.created_at from tasks.tasks t where t.id >= @first_id::uuid and t.created_at >= @since::timestamptz
   order by t.id limit @max_rows::integer)
  union all
  (select m.created_at from tasks.messages m where m.created_at >= @since::timestamptz
   order by m.created_at limit @max_rows::integer)
  order by created_at limit @max_rows::integer
) as batch
where batch.created_at < @before::timestamptz order by batch.created_at desc limit 1;

-- name: CountRecentActivity :exec
-- Moves counted_until ahead, and counts all that it passes but the unfinished tasks.
with passed as (
  select r.task_id, r.unfinished, r.workspace_id, r.counter, r.start, r.agent_id from tasks.recent_activity r
  where r.sent_at < @until::timestamptz
), counted as (
  insert into tasks.activity_changes (workspace_id, counter, start, agent_id, count)
  select p.workspace_id, p.counter, p.start, p.agent_id, count(*) from passed p where not p.unfinished
  group by 1, 2, 3, 4
), put_aside as (
  insert into tasks.uncounted_tasks (task_id, workspace_id, start)
  select distinct u.task_id, u.workspace_id, u.start from passed u where u.counter in ('open', 'needs_info')
)
insert into tasks.rollup (counted_until, checked_at) values (@until::timestamptz, now())
on conflict (only_row) do update set counted_until = excluded.counted_until;

-- name: CountClosedTasks :execrows
-- Counts some of the uncounted tasks that have closed since, and forgets those that have been deleted.
with ended as (
  select u.task_id from tasks.uncounted_tasks u
  where coalesce((select o.status from tasks.tasks o where o.id = u.task_id), '') not in ('open', 'needs_info')
  limit @max_rows::integer
), counted as (
  insert into tasks.activity_changes (workspace_id, counter, start, agent_id, count)
  select c.workspace_id, c.counter, c.start, c.agent_id, count(*) from tasks.tasks t, tasks.task_counters(t) c
  where t.id = any(array(select ended.task_id from ended))
  group by 1, 2, 3, 4
)
delete from tasks.uncounted_tasks d where d.task_id = any(array(select ended.task_id from ended));

-- name: FoldActivityChanges :exec
with moved as (
  delete from tasks.activity_changes returning workspace_id, counter, start, agent_id, count
)
insert into tasks.activity_counts as own (workspace_id, counter, start, agent_id, count)
select moved.workspace_id, moved.counter, moved.start, moved.agent_id, sum(moved.count) from moved group by 1, 2, 3, 4
on conflict (workspace_id, counter, start, agent_id) do update set count = own.count + excluded.count;

-- name: DeleteZeroCounts :exec
delete from tasks.activity_counts where count = 0;

-- name: EmptyRollup :exec
with counts as (delete from tasks.activity_counts),
changes as (delete from tasks.activity_changes),
uncounted as (delete from tasks.uncounted_tasks)
delete from tasks.rollup;

-- name: ClaimRollupCheck :execrows
update tasks.rollup set checked_at = now() where checked_at not between now() - interval '1 day' and clock_timestamp();

-- name: CountMissedSends :many
-- How many more tasks and messages there are than the counters say. It gives one row.
select ((select count(*) from tasks.tasks) + (select count(*) from tasks.messages) - coalesce(sum(a.count), 0))::bigint
from tasks.activity a where a.counter in ('tasks_created', 'messages_sent');
