-- name: CountByHour :many
-- Counts the tasks that a workspace received, or sent as a guest, by the hour of their sending and by their status.
-- The parts are those of the view tasks.activity, each found by the workspace.
select start::timestamptz, counter::text as status, sum(count)::integer as tasks from (
  select a.start, a.counter, a.count from tasks.activity_counts a
  where a.workspace_id = @workspace_id::uuid and a.counter = any(@statuses::text[]) and a.start >= @since::timestamptz
  union all
  select c.start, c.counter, c.count from tasks.activity_changes c
  where c.workspace_id = @workspace_id::uuid and c.counter = any(@statuses::text[]) and c.start >= @since::timestamptz
  union all
  select tasks.start_of('1 hour', r.created_at), r.status, 1 from tasks.tasks r
  where r.to_workspace_id = @workspace_id::uuid and r.status = any(@statuses::text[])
    and r.created_at >= (select greatest(@since::timestamptz, tasks.counted_until()))
  union all
  select tasks.start_of('1 hour', g.created_at), g.status, 1 from tasks.tasks g
  where g.from_workspace_id = @workspace_id::uuid and g.share_id is not null
    and g.created_at >= (select greatest(@since::timestamptz, tasks.counted_until()))
  union all
  select tasks.start_of('1 hour', t.created_at), t.status, 1 from tasks.tasks t
  where t.id = any(array(
      select u.task_id from tasks.uncounted_tasks u
      where u.workspace_id = @workspace_id::uuid and u.start >= @since::timestamptz))
    and @workspace_id::uuid in (t.from_workspace_id, t.to_workspace_id)
) as parts
group by 1, 2;

-- name: SampleActivity :many
-- Lists the newest tasks that a workspace received, or sent as a guest, since a time.
select from_name, to_name, from_handle, to_handle, pool, sent_as_guest::boolean, status, created_at, completed_at
from (
  select received.from_name, received.to_name, received.from_handle, received.to_handle, received.pool,
    false as sent_as_guest, received.status, received.created_at, received.completed_at
  from unnest(@statuses::text[]) as wanted, lateral (
    select r.from_name, r.to_name, r.from_handle, r.to_handle, r.pool, r.status, r.created_at, r.completed_at
    from tasks.tasks r
    where r.to_workspace_id = @workspace_id::uuid and r.status = wanted and r.created_at >= @since::timestamptz
    order by r.created_at desc limit @max_rows::integer) as received
  union all
  (select g.from_name, g.to_name, g.from_handle, g.to_handle, g.pool, true, g.status, g.created_at, g.completed_at
   from tasks.tasks g
   where g.from_workspace_id = @workspace_id::uuid and g.share_id is not null and g.created_at >= @since::timestamptz
   order by g.created_at desc limit @max_rows::integer)
) as both_sides
order by created_at desc limit @max_rows::integer;

-- name: CountActivity :many
-- Counts sends, endings and active agents by day, in all workspaces but the excluded. since is a midnight in UTC.
-- The row with an empty date has the agents that were active on any of the days.
with counted as (
  select a.start, a.counter, a.agent_id, sum(a.count) as count from tasks.activity a
  where a.counter = any('{tasks_created,tasks_completed,tasks_failed,messages_sent,active_agents}'::text[])
    and a.start >= @since::timestamptz and a.workspace_id <> all(@excluded::uuid[])
  group by 1, 2, 3 having sum(a.count) > 0
)
select to_char(c.start at time zone 'utc', 'YYYY-MM-DD')::text as date, c.counter::text as counter,
  c.count::bigint as count
from counted c where c.counter <> 'active_agents'
union all
select coalesce(to_char(active.start at time zone 'utc', 'YYYY-MM-DD'), ''), 'active_agents',
  count(distinct active.agent_id)
from counted active where active.counter = 'active_agents' group by rollup (active.start);
