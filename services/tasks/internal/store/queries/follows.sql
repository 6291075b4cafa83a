-- name: ReadsAsFollower :one
select tasks.reads_as_follower(@earlier_id::uuid, @reader_id::uuid)::boolean;

-- name: ListEarlierTasks :many
-- The task with this id, and those that it follows, as far as the first that has been deleted.
with recursive chain as (
  select nearest.id, nearest.follows, 1 as distance from tasks.tasks nearest where nearest.id = @id
  union all
  select e.id, e.follows, chain.distance + 1 from chain join tasks.tasks e on e.id = chain.follows
  where chain.distance < @max_tasks::integer)
select t.id, t.parent_id, t.from_workspace_id, t.to_workspace_id, t.from_agent_id, t.to_agent_id, t.to_name,
  t.to_handle, t.title, t.status, t.held
from chain join tasks.tasks t on t.id = chain.id order by chain.distance desc;

-- name: ListLaterTasks :many
-- The walk goes breadth first, and Postgres ends it as soon as the limit is reached.
with recursive chain as (
  select sqlc.arg(id)::uuid as id
  union all
  select follower.id from chain, lateral (
    select l.id from tasks.tasks l where l.follows = chain.id
    order by l.created_at, l.id limit @max_tasks::integer) as follower)
select t.id, t.parent_id, t.from_workspace_id, t.to_workspace_id, t.from_agent_id, t.to_agent_id, t.to_name,
  t.to_handle, t.title, t.status, t.held
from tasks.tasks t where t.id = any(array(select chain.id from chain limit @max_tasks::integer offset 1))
order by t.created_at, t.id;
