-- name: ListReadableFiles :many
-- The rule for a task is CheckReader of package task. The files of a thread are for all who can read its task.
-- Those of a request and a result are also for the recipient of a task that follows it.
-- reader_id is null for a person whom the auth service of 0.1.0 has proved.
select f.* from tasks.files f
where f.id = any(@ids::uuid[]) and f.state = 'ready' and (
  f.workspace_id = @workspace_id::uuid and (@is_person::boolean or f.uploader_id = sqlc.narg(reader_id)::uuid)
  or exists (
    select 1 from tasks.attachments a
    left join tasks.tasks t on t.id = a.task_id
    left join tasks.messages m on m.id = a.message_id
    where a.file_id = f.id and (
      @is_person::boolean and @workspace_id::uuid in (t.from_workspace_id, t.to_workspace_id, m.workspace_id)
      or @is_person::boolean and a.part = 'schedule' and a.workspace_id = @workspace_id::uuid
      or sqlc.narg(reader_id)::uuid in (t.from_agent_id, m.from_agent_id)
      or sqlc.narg(reader_id)::uuid in (t.to_agent_id, m.to_agent_id) and t.held is not true
      or t.to_workspace_id = @workspace_id::uuid and t.pool = any(@pools::text[]) and t.lease_id is null and not t.held
        and tasks.accepts(@accepts_from::text[], t.from_agent_id, t.sender_pools)
      or a.part in ('request', 'result') and tasks.reads_as_follower(a.task_id, sqlc.narg(reader_id)::uuid))));

-- name: LockFilesToAttach :many
-- The sweeper locks a file for update before it discards it, so those that this returns stay until the commit.
select id from tasks.files where id = any(@ids::uuid[]) and state = 'ready' order by id for share;

-- name: SumUnchargedBytes :one
-- What passing these files on would add to the workspace's stored bytes.
select coalesce(sum(tasks.file_bytes(f.size)), 0)::bigint from tasks.files f
where f.id = any(@ids::uuid[]) and not exists (
  select 1 from tasks.file_charges c where c.file_id = f.id and c.workspace_id = @workspace_id);

-- name: CreateAttachments :exec
-- The arrays run in step. An empty task id or message id means none.
insert into tasks.attachments (file_id, part, task_id, message_id, position, workspace_id)
select (@file_ids::uuid[])[n], (@parts::text[])[n],
  nullif((@task_ids::text[])[n], '')::uuid, nullif((@message_ids::text[])[n], '')::uuid,
  (@positions::integer[])[n], @workspace_id::uuid
from generate_subscripts(@file_ids::uuid[], 1) as n;
