-- name: ListUnfinishedSubtasks :many
select id from tasks.tasks where parent_id = @parent_id::uuid and completed_at is null;

-- name: CountUnderRoot :one
select count(*) from tasks.tasks where root_id = @root_id::uuid;

-- name: ListRelatives :many
-- The tasks under a root, or those of a group.
select id, parent_id, from_workspace_id, to_workspace_id, from_agent_id, to_agent_id, to_name, to_handle, title, status,
  held
from tasks.tasks where root_id = sqlc.narg(root_id)::uuid or group_id = sqlc.narg(group_id)::uuid
order by depth, created_at, id;

-- name: CreateGroup :exec
insert into tasks.groups (id, workspace_id, agent_id, join_rule, quorum, size, agree_on, created_at)
values (@id, @workspace_id, @agent_id, @join_rule, @quorum, @size, @agree_on, @created_at);

-- name: GetGroup :one
select * from tasks.groups where id = @id;

-- name: ListGroupTasks :many
select id from tasks.tasks where group_id = @group_id::uuid order by id;

-- name: GetAgreeOn :one
-- Finds no row for a group that only counts its results.
select agree_on::text from tasks.groups where id = @id and agree_on is not null;

-- name: LockGroup :one
select * from tasks.groups where id = @id for no key update;

-- name: UpdateGroup :exec
update tasks.groups
set done = @done, failed = @failed, judged = sqlc.arg(done)::integer + sqlc.arg(failed)::integer,
  tally = @tally, tally_digests = @tally_digests, agreed = @agreed, status = @status, settled_at = @settled_at
where id = @id;

-- name: MoveWakes :exec
-- Makes the news of one task that these people have not been sent yet the news of another.
update wakes.outbox q set task_id = @to_task_id::uuid
where q.id = any(array(
  select o.id from wakes.outbox o
  where o.workspace_id = @workspace_id and o.task_id = @from_task_id::uuid and o.agent_id = any(@people::uuid[])
    and o.reason = any(@reasons::text[]) and not o.cancelled
  for update skip locked));
