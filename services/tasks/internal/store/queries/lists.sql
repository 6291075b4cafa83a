-- A list first picks its page from an index, one status at a time, then reads only those rows.

-- name: PageAgentTasks :many
-- Leaves the tasks that were sent over a minute before updated_since to PageAgentTasksChangedLate.
select id from (
  select sent.id, sent.created_at from unnest(@sent_statuses::text[]) as wanted, lateral (
    select s.id, s.created_at from tasks.tasks s
    where s.from_agent_id = @agent_id::uuid and s.status = wanted
      and (s.created_at, s.id) < (@before_time::timestamptz, @before_id::uuid)
      and s.created_at >= sqlc.arg(updated_since)::timestamptz - interval '1 minute'
      and greatest(s.updated_at, s.last_message_at) >= @updated_since::timestamptz
    order by s.created_at desc, s.id desc limit @max_rows::integer) as sent
  union all
  select received.id, received.created_at from unnest(@received_statuses::text[]) as wanted, lateral (
    select r.id, r.created_at from tasks.tasks r
    where r.to_agent_id = @agent_id::uuid and r.status = wanted and not r.held
      and (r.created_at, r.id) < (@before_time::timestamptz, @before_id::uuid)
      and r.created_at >= sqlc.arg(updated_since)::timestamptz - interval '1 minute'
      and greatest(r.updated_at, r.last_message_at) >= @updated_since::timestamptz
    order by r.created_at desc, r.id desc limit @max_rows::integer) as received
  union all
  -- A pool's index is in the order of time only within each of the four priorities.
  select offered.id, offered.created_at
  from unnest(@pools::text[]) as joined, generate_series(-1, 2) as each_priority, lateral (
    select p.id, p.created_at from tasks.tasks p
    where p.to_workspace_id = @workspace_id::uuid and p.pool = joined and p.priority = each_priority
      and p.lease_id is null and p.status = 'open'
      and p.from_agent_id <> @agent_id::uuid and tasks.accepts(@accepts_from::text[], p.from_agent_id, p.sender_pools)
      and (p.created_at, p.id) < (@before_time::timestamptz, @before_id::uuid)
      and p.created_at >= sqlc.arg(updated_since)::timestamptz - interval '1 minute'
      and p.updated_at >= @updated_since::timestamptz and not p.held
    order by p.created_at desc, p.id desc limit @max_rows::integer) as offered
) as every_role
order by created_at desc, id desc limit @max_rows::integer;

-- name: PageAgentTasksChangedLate :many
-- Materialized, so that the rows come from the indexes of late changes and not from a walk through the agent's history.
with changed as materialized (
  select s.id, s.created_at, s.status = any(@sent_statuses::text[]) as wanted from tasks.tasks s
  where s.from_agent_id = @agent_id::uuid and greatest(s.updated_at, s.last_message_at) >= @updated_since::timestamptz
    and greatest(s.updated_at, s.last_message_at) - s.created_at > interval '1 minute'
  union all
  select r.id, r.created_at, r.status = any(@received_statuses::text[]) from tasks.tasks r
  where r.to_agent_id = @agent_id::uuid and greatest(r.updated_at, r.last_message_at) >= @updated_since::timestamptz
    and greatest(r.updated_at, r.last_message_at) - r.created_at > interval '1 minute' and not r.held
  union all
  select p.id, p.created_at, p.updated_at >= @updated_since::timestamptz from tasks.tasks p
  where p.to_workspace_id = @workspace_id::uuid and p.pool = any(@pools::text[]) and p.lease_id is null
    and p.status = 'open' and not p.held and p.from_agent_id <> @agent_id::uuid
    and tasks.accepts(@accepts_from::text[], p.from_agent_id, p.sender_pools)
)
select id from changed
where wanted and created_at < sqlc.arg(updated_since)::timestamptz - interval '1 minute'
  and (created_at, id) < (@before_time::timestamptz, @before_id::uuid)
order by created_at desc, id desc limit @max_rows::integer;

-- name: PageWorkspaceTasks :many
-- With an agent, statuses is empty and agent_statuses is not. A null patterns matches every task.
-- Each pattern is a regular expression for a text whose first line is the task's id.
with matching as not materialized (
  select t.id, t.created_at, t.status, t.from_workspace_id, t.to_workspace_id, t.from_agent_id, t.to_agent_id,
    t.share_id, t.result_bytes + t.answers_bytes + t.input_bytes as large_bytes
  from tasks.tasks t
  where (t.created_at, t.id) < (@before_time::timestamptz, @before_id::uuid) and t.created_at >= @horizon::timestamptz
    and (not @stalled::boolean or t.stalled_at is not null)
    and (sqlc.narg(patterns)::text[] is null
      or concat_ws(E'\n', t.id, t.title, concat('@' || t.from_handle || '/', t.from_name),
        concat('@' || t.to_handle || '/', t.to_name), 'pool:' || t.pool, t.offer_name, substr(t.description, 1, 1000))
        ~ all(sqlc.narg(patterns)::text[]))
)
select id, large_bytes::integer from (
  select received.id, received.large_bytes, received.created_at from unnest(@statuses::text[]) as wanted, lateral (
    select r.id, r.large_bytes, r.created_at from matching r
    where r.to_workspace_id = @workspace_id::uuid and r.status = wanted
    order by r.created_at desc, r.id desc limit @max_rows::integer) as received
  union all
  (select g.id, g.large_bytes, g.created_at from matching g
   where g.from_workspace_id = @workspace_id::uuid and g.share_id is not null and g.status = any(@statuses::text[])
   order by g.created_at desc, g.id desc limit @max_rows::integer)
  union all
  select by_agent.id, by_agent.large_bytes, by_agent.created_at
  from unnest(@agent_statuses::text[]) as wanted, lateral (
    select s.id, s.large_bytes, s.created_at from matching s
    where s.from_agent_id = sqlc.narg(agent_id)::uuid and s.status = wanted
    order by s.created_at desc, s.id desc limit @max_rows::integer) as by_agent
  union all
  select to_agent.id, to_agent.large_bytes, to_agent.created_at
  from unnest(@agent_statuses::text[]) as wanted, lateral (
    select a.id, a.large_bytes, a.created_at from matching a
    where a.to_agent_id = sqlc.narg(agent_id)::uuid and a.status = wanted
    order by a.created_at desc, a.id desc limit @max_rows::integer) as to_agent
) as every_side
order by created_at desc, id desc limit @max_rows::integer;

-- name: FindHorizon :one
-- How far back a search can go without reading more than so many tasks of one status.
-- It finds no row if that is all the way.
select nth.created_at from unnest(@statuses::text[]) as wanted, lateral (
  select t.created_at from tasks.tasks t
  where t.to_workspace_id = @workspace_id::uuid and t.status = wanted
    and (t.created_at, t.id) < (@before_time::timestamptz, @before_id::uuid)
  order by t.created_at desc offset @max_read::integer limit 1) as nth
order by nth.created_at desc limit 1;

-- name: PageConcerns :many
-- Lists a workspace's stalled open tasks, or else the open questions on the tasks that its agents have sent.
-- They are ordered by when they stalled or were asked. A question for a person is in her inbox instead.
with concerns as not materialized (
  select t.id, t.from_workspace_id, t.to_workspace_id, t.share_id,
    t.result_bytes + t.answers_bytes + t.input_bytes as large_bytes,
    case when @stalled::boolean then t.stalled_at else t.updated_at end as since
  from tasks.tasks t
  where t.status = @status::text
    and (@stalled::boolean or t.from_workspace_id = @workspace_id::uuid and t.from_name not like 'person:%')
)
select id, large_bytes::integer, since::timestamptz from (
  select r.id, r.large_bytes, r.since from concerns r where r.to_workspace_id = @workspace_id::uuid
  union all
  select g.id, g.large_bytes, g.since from concerns g
  where g.from_workspace_id = @workspace_id::uuid and g.share_id is not null
) as both_sides
where (since, id) < (@before_time::timestamptz, @before_id::uuid)
order by since desc, id desc limit @max_rows::integer;
