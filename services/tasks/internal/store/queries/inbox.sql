-- name: PageInbox :many
-- What awaits a person, newest first. Each part walks an index from the cursor, so no closed task is read.
select id, created_at, is_message::boolean, large_bytes::integer from (
  (select r.id, r.created_at, false as is_message, r.answers_bytes + r.input_bytes as large_bytes from tasks.tasks r
   where r.to_agent_id = @member_id::uuid and r.status = 'open' and not r.held
     and (r.created_at, r.id) < (@before_time::timestamptz, @before_id::uuid)
   order by r.created_at desc, r.id desc limit @max_rows::integer)
  union all
  (select a.id, a.created_at, false, a.answers_bytes + a.input_bytes from tasks.tasks a
   where a.to_anyone and a.to_workspace_id = @workspace_id::uuid and a.status = 'open' and not a.held
     and a.from_agent_id <> @member_id::uuid and not a.queued and @member_id::uuid <> all(coalesce(a.barred, '{}'))
     and (a.created_at, a.id) < (@before_time::timestamptz, @before_id::uuid)
   order by a.created_at desc, a.id desc limit @max_rows::integer)
  union all
  (select s.id, s.created_at, false, s.answers_bytes + s.input_bytes from tasks.tasks s
   where s.from_agent_id = @member_id::uuid and s.status = 'needs_info'
     and (s.created_at, s.id) < (@before_time::timestamptz, @before_id::uuid)
   order by s.created_at desc, s.id desc limit @max_rows::integer)
  union all
  (select m.id, m.created_at, true, octet_length(m.body) from tasks.messages m
   where m.to_agent_id = @member_id::uuid and m.task_id is null and m.read_at is null
     and (m.created_at, m.id) < (@before_time::timestamptz, @before_id::uuid)
   order by m.created_at desc, m.id desc limit @max_rows::integer)
) as waiting
order by created_at desc, id desc limit @max_rows::integer;

-- name: IsOwnMessage :one
select exists (
  select from tasks.messages where id = @id and to_agent_id = @member_id and task_id is null);

-- name: ListTasksOfMember :many
-- The newest of the unfinished tasks that a member has sent or received, each with how many there are in all.
select title, count(*) over () as total from tasks.tasks
where status = any(@unfinished::text[])
  and (from_agent_id = @member_id::uuid and from_workspace_id = @workspace_id::uuid
    or to_agent_id = @member_id::uuid and to_workspace_id = @workspace_id::uuid)
order by created_at desc, id desc limit @max_rows;

-- name: CancelMessageNotifications :exec
-- A message's wakes have its created_at.
update wakes.outbox q set cancelled = true
where q.id = any(array(
  select o.id from tasks.messages m join wakes.outbox o on (o.agent_id, o.created_at) = (m.to_agent_id, m.created_at)
  where m.id = @id and o.channel = 'person' and o.task_id is null and o.reason = 'message'
  for update of o skip locked));
