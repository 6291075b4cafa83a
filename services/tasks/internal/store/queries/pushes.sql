-- name: CreatePushSetting :exec
insert into tasks.push_settings (task_id, id, position, workspace_id, sealed_target, created_at)
values (@task_id, @id, @position, @workspace_id, @sealed_target, @now);

-- name: ReplacePushSetting :execrows
-- The setting's pending pushes go to the new target too.
with redirected as (
  update wakes.outbox o set sealed_target = @sealed_target::bytea
  where o.task_id = @task_id::uuid and o.push_setting_id = @id::text and not o.cancelled
)
update tasks.push_settings s set sealed_target = @sealed_target::bytea
where s.task_id = @task_id::uuid and s.id = @id::text;

-- name: ListPushSettings :many
select id, sealed_target from tasks.push_settings where task_id = @task_id order by position;

-- name: DeletePushSetting :exec
with dropped as (
  update wakes.outbox o set cancelled = true, sealed_target = null
  where o.task_id = @task_id::uuid and o.push_setting_id = @id::text
)
delete from tasks.push_settings s where s.task_id = @task_id::uuid and s.id = @id::text;

-- name: CreatePushes :exec
-- Adds a push for each of the task's settings from first_position on. ids has one for each position.
-- An earlier push that has had its first attempt is not tried again, since its state is out of date.
with outdated as (
  update wakes.outbox q set cancelled = true, sealed_target = null
  where q.id = any(array(
    select o.id from tasks.push_settings p
    join wakes.outbox o on o.task_id = p.task_id and o.push_setting_id = p.id
    where p.task_id = @task_id::uuid and p.position >= @first_position::integer
      and (o.claimed or o.attempts > 0) and not o.cancelled
    for update of o skip locked))
)
insert into wakes.outbox (
  id, workspace_id, agent_id, reason, task_id, guest,
  channel, way, due_at, created_at, origin, push_setting_id, sealed_target)
select (@ids::uuid[])[s.position], s.workspace_id, md5('a2a:' || @sender_id::text)::uuid, @state::text, s.task_id,
  @guest::boolean, 'a2a', 'a2a', @due_at::timestamptz, @now::timestamptz, @origin::text, s.id, s.sealed_target
from tasks.push_settings s
where s.task_id = @task_id::uuid and s.position >= @first_position::integer;
