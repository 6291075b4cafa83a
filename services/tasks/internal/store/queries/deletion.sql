-- The nil id stands for a side that its workspace has deleted.

-- name: ListPossibleRelatives :many
-- Lists every task that can share an anchor with this one: the anchor's group, and all under those roots.
with roots as (
  select unnest(array[s.id, s.root_id, s.anchor_id]) as id from tasks.tasks s where s.id = @id::uuid
  union
  select m.id from tasks.tasks s
  join tasks.tasks a on a.id = s.anchor_id
  join tasks.tasks m on m.group_id = a.group_id
  where s.id = @id::uuid
)
select t.id, t.parent_id, t.group_id, t.from_workspace_id, t.completed_at from tasks.tasks t
where (t.id = any(array(select roots.id from roots)) or t.root_id = any(array(select roots.id from roots)))
  and @workspace_id::uuid in (t.from_workspace_id, t.to_workspace_id);

-- name: PreferIndexes :exec
-- Lasts until the transaction ends. Postgres would otherwise read all of a shrinking table for each batch of ids.
select set_config('enable_seqscan', 'off', true);

-- name: DeleteOwnTasks :exec
-- Deletes the tasks that no other workspace has a part in. Messages, events and idempotency keys follow by cascade.
delete from tasks.tasks
where id = any(@ids::uuid[])
  and from_workspace_id in (@workspace_id::uuid, '00000000-0000-0000-0000-000000000000')
  and to_workspace_id in (@workspace_id::uuid, '00000000-0000-0000-0000-000000000000');

-- name: ForgetSender :exec
-- Blanks what the workspace wrote in the tasks that it sent. The host keeps the rest.
-- The trigger forget_request_files takes the request's files away.
with forgotten as (
  update tasks.tasks t
  set from_workspace_id = '00000000-0000-0000-0000-000000000000',
    from_agent_id = '00000000-0000-0000-0000-000000000000',
    from_name = '(deleted)', from_handle = null, title = '(deleted)', description = '(deleted)',
    answers = '[]', answers_bytes = 0, input = null, input_bytes = 0, group_id = null, sender_unread = 0,
    schedule_id = null, a2a_context_id = null, a2a_message_id = null,
    fail_reason = case when t.fail_code in ('cancelled', 'member_left') then '(deleted)' else t.fail_reason end,
    closed_by = t.closed_by - array['id', 'name', 'workspace_id'],
    revision = t.revision + 1
  where t.id = any(@ids::uuid[]) and t.from_workspace_id = @workspace_id
  returning t.id
)
delete from tasks.idempotency_keys k where k.task_id = any(array(select forgotten.id from forgotten));

-- name: ForgetRecipient :exec
-- Blanks what names the workspace in the tasks that it received. The guest keeps its request and the result.
with forgotten as (
  update tasks.tasks t
  set to_workspace_id = '00000000-0000-0000-0000-000000000000',
    to_agent_id = '00000000-0000-0000-0000-000000000000',
    to_name = '(deleted)', to_handle = null, offer_name = '(deleted)', question = null,
    answers = '[]', answers_bytes = 0, event_bytes = 0, recipient_unread = 0,
    revision = t.revision + 1
  where t.id = any(@ids::uuid[]) and t.to_workspace_id = @workspace_id
  returning t.id
)
delete from tasks.events e where e.task_id = any(array(select forgotten.id from forgotten));

-- name: CancelTaskWakes :exec
-- Cancels those for watchers and for people, and the A2A pushes.
update wakes.outbox q
set cancelled = true, sealed_target = null,
  due_at = case when q.channel = 'local' then greatest(@now::timestamptz, q.fetched_until) else q.due_at end
where q.id = any(array(
  select o.id from wakes.outbox o
  where o.task_id = any(@task_ids::uuid[]) and o.workspace_id = @workspace_id
    and o.channel in ('local', 'person', 'a2a') and not o.cancelled
  for update skip locked));

-- name: DeleteGroups :exec
delete from tasks.groups where id = any(@ids::uuid[]) and workspace_id = @workspace_id;

-- Each of these pages goes on from the last, so that none steps over the rows that earlier ones have deleted.

-- name: PageReceivedTasks :many
select id, created_at from tasks.tasks
where to_workspace_id = @workspace_id and status = @status
  and (created_at, id) > (@after_time::timestamptz, @after_id::uuid)
order by created_at, id limit @max_rows;

-- name: PageTasksSentAsGuest :many
select id, created_at from tasks.tasks
where from_workspace_id = @workspace_id and share_id is not null
  and (created_at, id) > (@after_time::timestamptz, @after_id::uuid)
order by created_at, id limit @max_rows;

-- name: PageGroups :many
select id from tasks.groups where workspace_id = @workspace_id and id > @after_id order by id limit @max_rows;

-- name: PageMessagesOutsideTasks :many
select id from tasks.messages where workspace_id = @workspace_id and task_id is null and id > @after_id
order by id limit @max_rows;

-- name: DeleteMessages :execrows
-- Without unread_too, it spares the messages that their recipient can still read for the first time.
delete from tasks.messages where id = any(array(
  select m.id from tasks.messages m
  where m.id = any(@ids::uuid[])
    and (@unread_too::boolean or m.read_at is not null
      or exists (select 1 from tasks.tombstones b where b.agent_id = m.to_agent_id and b.revoked))
  order by m.id for update));

-- name: DeleteSettingsAndUsage :exec
with offers as (delete from tasks.offers o where o.workspace_id = @workspace_id::uuid),
templates as (delete from tasks.templates p where p.workspace_id = @workspace_id::uuid),
usage as (delete from tasks.usage u where u.workspace_id = @workspace_id::uuid),
storage as (delete from tasks.storage b where b.workspace_id = @workspace_id::uuid)
delete from tasks.shares s where @workspace_id::uuid in (s.workspace_id, s.guest_workspace_id);
