-- Each change and its wakes are one statement, so they commit together.
-- Concurrent calls of a statement that begins with given are merged into one, as pkg/postgres/merge.go describes.

-- name: CreateTask :one
-- Stores nothing unless both agents are admitted, the idempotency key is unused and the month has room.
-- monthly_cap 0 means no cap, an empty idempotency_key no key, and a null wake_id no wake.
-- The key is locked before the usage. If the month then proves full, the key's foreign key fails the commit.
-- A workspace's merged sends are counted together, so the month must have room for them all.
with given as (
  select @id::uuid as id, @status::text as status, @now::timestamptz as now,
    sqlc.narg(deadline_at)::timestamptz as deadline_at, sqlc.narg(due_at)::timestamptz as due_at,
    @recipient_unread::integer as recipient_unread,
    @from_workspace_id::uuid as from_workspace_id, @from_agent_id::uuid as from_agent_id,
    @from_name::text as from_name, sqlc.narg(from_handle)::text as from_handle,
    @to_workspace_id::uuid as to_workspace_id, @to_agent_id::uuid as to_agent_id,
    @to_name::text as to_name, sqlc.narg(to_handle)::text as to_handle,
    @title::text as title, @description::text as description,
    @result_schema::json as result_schema, @assert_formats::boolean as assert_formats,
    @plain_draft7::boolean as plain_draft7, @bars_first_release::boolean as bars_first_release,
    sqlc.narg(input)::json as input, @input_bytes::integer as input_bytes,
    sqlc.narg(input_schema)::json as input_schema, @remind_after_seconds::integer as remind_after_seconds,
    sqlc.narg(share_id)::uuid as share_id, sqlc.narg(sharing_epoch)::integer as sharing_epoch,
    sqlc.narg(offer_id)::uuid as offer_id, sqlc.narg(offer_name)::text as offer_name,
    sqlc.narg(parent_id)::uuid as parent_id, sqlc.narg(parent_sender_id)::uuid as parent_sender_id,
    sqlc.narg(root_id)::uuid as root_id, @depth::integer as depth,
    sqlc.narg(group_id)::uuid as group_id, @anchor_id::uuid as anchor_id,
    sqlc.narg(pool)::text as pool, @sender_pools::text[] as sender_pools,
    sqlc.narg(next_offer_at)::timestamptz as next_offer_at, @offered_to::uuid[] as offered_to,
    @to_anyone::boolean as to_anyone, sqlc.narg(vouched_status)::text as vouched_status,
    sqlc.narg(vouched_nudges)::integer as vouched_nudges,
    @barred::uuid[] as barred, @queued::boolean as queued,
    sqlc.narg(files)::json as files, @expect_files::text[] as expect_files,
    @max_attempts::integer as max_attempts, @retry_delay_seconds::integer as retry_delay_seconds,
    @priority::integer as priority, sqlc.narg(follows)::uuid as follows,
    sqlc.narg(not_before)::timestamptz as not_before, @held::boolean as held,
    sqlc.narg(vouched_revision)::integer as vouched_revision, sqlc.narg(schedule_id)::uuid as schedule_id,
    sqlc.narg(a2a_context_id)::text as a2a_context_id, sqlc.narg(a2a_message_id)::text as a2a_message_id,
    @idempotency_key::text as idempotency_key, @arguments_hash::bytea as arguments_hash,
    @month::date as month, @monthly_cap::integer as monthly_cap,
    sqlc.narg(wake_id)::uuid as wake_id, sqlc.narg(wake_agent_id)::uuid as wake_agent_id,
    @wake_reason::text as wake_reason, @wake_channel::text as wake_channel,
    @wake_due_at::timestamptz as wake_due_at, @wake_from_name::text as wake_from_name,
    @wake_claimed::boolean as wake_claimed, @origin::text as origin
), admitted as (
  select id, from_agent_id, idempotency_key, arguments_hash, from_workspace_id, month, monthly_cap
  from given where tasks.admits(from_agent_id, to_agent_id, sharing_epoch)
), claimed as (
  -- This waits for a call that is using the key, and claims nothing if that call commits.
  insert into tasks.idempotency_keys (agent_id, key, arguments_hash, task_id)
  select from_agent_id, idempotency_key, arguments_hash, id from admitted where idempotency_key <> ''
  on conflict do nothing
  returning task_id
), wanted as (
  -- A capped workspace counts on shard 0, whose lock makes the cap exact. Any other counts on its connection's shard.
  select a.from_workspace_id as workspace_id, a.month, array_agg(a.id) as ids,
    case when max(a.monthly_cap) > 0 then 0 else 1 + pg_backend_pid() % 1024 end as shard,
    -- A capped workspace may have counted on other shards, while it had no cap.
    case when max(a.monthly_cap) > 0 then max(a.monthly_cap) - (
      select coalesce(sum(u.tasks), 0) from tasks.usage u
      where u.workspace_id = a.from_workspace_id and u.month = a.month and u.shard > 0) end as room
  from admitted a where a.idempotency_key = '' or a.id = any(array(select task_id from claimed))
  group by a.from_workspace_id, a.month
), counted as (
  insert into tasks.usage as own (workspace_id, month, shard, tasks)
  select workspace_id, month, shard, cardinality(ids) from wanted where shard > 0 or cardinality(ids) <= room
  on conflict (workspace_id, month, shard) do update set tasks = own.tasks + excluded.tasks
  where own.shard > 0 or own.tasks + excluded.tasks <= (
    select w.room from wanted w where w.workspace_id = own.workspace_id and w.month = own.month)
  returning (select w.ids from wanted w where w.workspace_id = own.workspace_id and w.month = own.month) as ids
), created as (
  -- The lines of the columns and of their values run in step.
  insert into tasks.tasks (
    id, status, created_at, updated_at, quiet_since, deadline_at, due_at, recipient_unread,
    from_workspace_id, from_agent_id, from_name, from_handle, to_workspace_id, to_agent_id, to_name, to_handle,
    title, description, result_schema, assert_formats, plain_draft7, bars_first_release,
    input, input_bytes, input_schema, remind_after_seconds, share_id, sharing_epoch, offer_id, offer_name,
    parent_id, parent_sender_id, root_id, depth, group_id, anchor_id,
    pool, sender_pools, next_offer_at, offered_to, unread_by,
    to_anyone, vouched_status, vouched_nudges, barred, queued, files, expect_files,
    max_attempts, retry_delay_seconds, priority, follows, not_before, held, vouched_revision,
    schedule_id, a2a_context_id, a2a_message_id)
  select
    id, status, now, now, now, deadline_at, due_at, recipient_unread,
    from_workspace_id, from_agent_id, from_name, from_handle, to_workspace_id, to_agent_id, to_name, to_handle,
    title, description, result_schema, assert_formats, plain_draft7, bars_first_release,
    input, input_bytes, input_schema, remind_after_seconds, share_id, sharing_epoch, offer_id, offer_name,
    parent_id, parent_sender_id, root_id, depth, group_id, anchor_id,
    pool, sender_pools, next_offer_at, coalesce(offered_to, '{}'), coalesce(offered_to, '{}'),
    to_anyone, vouched_status, vouched_nudges, barred, queued, files, expect_files,
    max_attempts, retry_delay_seconds, priority, follows, not_before, held, vouched_revision,
    schedule_id, a2a_context_id, a2a_message_id
  from given where id = any(array(select unnest(ids) from counted))
  returning id
), woken as (
  insert into wakes.outbox (
    id, workspace_id, agent_id, reason, task_id, guest, channel, due_at, created_at, origin, from_name, claimed)
  select wake_id, to_workspace_id, wake_agent_id, wake_reason, id, share_id is not null, wake_channel, wake_due_at,
    now, origin, wake_from_name, wake_claimed
  from given where wake_id is not null and id = any(array(select c.id from created c))
)
select given.id,
  (given.id = any(array(select a.id from admitted a)))::boolean as admitted,
  (given.idempotency_key = '' or given.id = any(array(select task_id from claimed)))::boolean as first_call,
  (given.id = any(array(select c.id from created c)))::boolean as created
from given;

-- name: SaveTask :one
-- Saves nothing if the task has changed since this revision was read, or the member that claims it has been revoked.
-- A null result, result_files, answers, earlier_attempts or closed_by leaves the stored one.
-- The wake arrays run in step, as do the event arrays.
-- readers are the agents whose pending local wakes for the task are no longer needed.
-- call_id names a call that has marked the task read. cancelled says whether its client has given it up already.
-- A person's wake keeps its due_at when it is cancelled, since it may lead a batch or be under way.
with given as (
  select @id::uuid as id, @revision::integer as revision, @now::timestamptz as now,
    sqlc.narg(claimer_id)::uuid as claimer_id, @status::text as status, @updated_at::timestamptz as updated_at,
    sqlc.narg(completed_at)::timestamptz as completed_at,
    sqlc.narg(result)::json as result, @result_bytes::integer as result_bytes,
    sqlc.narg(result_files)::json as result_files, sqlc.narg(closed_by)::jsonb as closed_by,
    sqlc.narg(fail_reason)::text as fail_reason, sqlc.narg(fail_code)::text as fail_code,
    sqlc.narg(question)::text as question, @question_count::integer as question_count,
    sqlc.narg(asked_by)::text as asked_by,
    sqlc.narg(answers)::jsonb as answers, @answers_bytes::integer as answers_bytes,
    @event_count::integer as event_count, @event_bytes::integer as event_bytes,
    @message_count::integer as message_count, sqlc.narg(last_message_at)::timestamptz as last_message_at,
    @subtask_count::integer as subtask_count, @push_count::integer as push_count,
    @sender_unread::integer as sender_unread, @recipient_unread::integer as recipient_unread,
    sqlc.narg(read_at)::timestamptz as read_at, @quiet_since::timestamptz as quiet_since, @nudges::integer as nudges,
    sqlc.narg(stalled_at)::timestamptz as stalled_at, sqlc.narg(due_at)::timestamptz as due_at,
    @to_agent_id::uuid as to_agent_id, @to_name::text as to_name,
    sqlc.narg(vouched_status)::text as vouched_status, sqlc.narg(vouched_nudges)::integer as vouched_nudges,
    sqlc.narg(vouched_revision)::integer as vouched_revision, @barred::uuid[] as barred, @queued::boolean as queued,
    @offered_to::uuid[] as offered_to, @unread_by::uuid[] as unread_by,
    sqlc.narg(next_offer_at)::timestamptz as next_offer_at,
    @lapses::integer as lapses, @former_holders::uuid[] as former_holders,
    sqlc.narg(lease_id)::uuid as lease_id, @lease_seconds::integer as lease_seconds,
    sqlc.narg(lease_until)::timestamptz as lease_until,
    sqlc.narg(not_before)::timestamptz as not_before, @held::boolean as held, @returns::integer as returns,
    @failed_attempts::integer as failed_attempts, @retryable::boolean as retryable,
    sqlc.narg(earlier_attempts)::json as earlier_attempts,
    sqlc.narg(report_note)::text as report_note, sqlc.narg(report_percent)::integer as report_percent,
    sqlc.narg(reported_at)::timestamptz as reported_at,
    @wake_ids::uuid[] as wake_ids, @wake_workspace_ids::uuid[] as wake_workspace_ids,
    @wake_agent_ids::uuid[] as wake_agent_ids, @wake_reasons::text[] as wake_reasons,
    @wake_channels::text[] as wake_channels, @wake_due_ats::timestamptz[] as wake_due_ats,
    @wake_from_names::text[] as wake_from_names, @wake_claims::boolean[] as wake_claims, @origin::text as origin,
    @event_positions::integer[] as event_positions, @event_kinds::text[] as event_kinds,
    @event_details::text[] as event_details,
    @readers::uuid[] as readers, @outdates_notifications::boolean as outdates_notifications,
    sqlc.narg(call_id)::text as call_id, sqlc.narg(cancellable_from)::timestamptz as cancellable_from
), admitted as (
  select array(select id from given where claimer_id is null or tasks.admits(claimer_id, claimer_id, null)) as ids
), saved as (
  update tasks.tasks t
  set revision = t.revision + 1, status = g.status, updated_at = g.updated_at, completed_at = g.completed_at,
    result = coalesce(g.result, t.result), result_bytes = g.result_bytes,
    result_files = coalesce(g.result_files, t.result_files),
    bars_first_release = t.bars_first_release and g.result is null,
    fail_reason = g.fail_reason, fail_code = g.fail_code, closed_by = coalesce(g.closed_by, t.closed_by),
    question = g.question, question_count = g.question_count, asked_by = g.asked_by,
    answers = coalesce(g.answers, t.answers), answers_bytes = g.answers_bytes,
    event_count = g.event_count, event_bytes = g.event_bytes,
    message_count = g.message_count, last_message_at = g.last_message_at, subtask_count = g.subtask_count,
    sender_unread = g.sender_unread, recipient_unread = g.recipient_unread, read_at = g.read_at,
    quiet_since = g.quiet_since, nudges = g.nudges, stalled_at = g.stalled_at, due_at = g.due_at,
    to_agent_id = g.to_agent_id, to_name = g.to_name,
    vouched_status = g.vouched_status, vouched_nudges = g.vouched_nudges, barred = g.barred, queued = g.queued,
    offered_to = coalesce(g.offered_to, '{}'), unread_by = coalesce(g.unread_by, '{}'),
    next_offer_at = g.next_offer_at, lapses = g.lapses, former_holders = coalesce(g.former_holders, '{}'),
    lease_id = g.lease_id, lease_seconds = g.lease_seconds, lease_until = g.lease_until,
    not_before = g.not_before, held = g.held, returns = g.returns, vouched_revision = g.vouched_revision,
    failed_attempts = g.failed_attempts, retryable = g.retryable,
    earlier_attempts = coalesce(g.earlier_attempts, t.earlier_attempts),
    report_note = g.report_note, report_percent = g.report_percent, reported_at = g.reported_at,
    push_count = g.push_count
  from given g
  where t.id = any((select ids from admitted)::uuid[]) and t.id = g.id and t.revision = g.revision
  returning t.id, t.share_id, t.from_workspace_id, t.to_workspace_id, g.now, g.origin,
    g.wake_ids, g.wake_workspace_ids, g.wake_agent_ids, g.wake_reasons, g.wake_channels, g.wake_due_ats,
    g.wake_from_names, g.wake_claims, g.event_positions, g.event_kinds, g.event_details,
    g.readers, g.outdates_notifications, g.call_id
), woken as (
  insert into wakes.outbox (
    id, workspace_id, agent_id, reason, task_id, guest, channel, due_at, created_at, origin, from_name, claimed)
  select unnest(wake_ids), unnest(wake_workspace_ids), unnest(wake_agent_ids), unnest(wake_reasons), id,
    share_id is not null, unnest(wake_channels), unnest(wake_due_ats), now, origin, unnest(wake_from_names),
    unnest(wake_claims)
  from saved where wake_ids is not null
), noted as (
  insert into tasks.events (task_id, position, kind, details, at)
  select id, unnest(event_positions), unnest(event_kinds), unnest(event_details)::json, now
  from saved where event_positions is not null
), recorded as (
  insert into tasks.readings (call_id, task_ids, message_ids, at)
  select call_id, array[id], '{}', now from saved where call_id is not null
), quieted as (
  update wakes.outbox q
  set cancelled = true,
    due_at = case when q.channel = 'local'
      then greatest((select s.now from saved s where s.id = q.task_id), q.fetched_until) else q.due_at end
  where q.id = any(array(
    select o.id from saved s
    join wakes.outbox o on o.workspace_id = any(array[s.from_workspace_id, s.to_workspace_id]) and o.task_id = s.id
    where not o.cancelled and (
      o.channel = 'local' and o.agent_id = any(s.readers) or o.channel = 'person' and s.outdates_notifications)
    for update of o skip locked))
)
select given.id,
  (given.id = any((select ids from admitted)::uuid[]))::boolean as admitted,
  (given.id = any(array(select s.id from saved s)))::boolean as saved,
  (given.call_id is not null and tasks.cancelled_since(given.call_id, given.cancellable_from))::boolean as cancelled
from given;

-- name: GetTask :one
with given as (
  select @id::uuid as id
)
select t.* from tasks.tasks t where t.id = any(array(select given.id from given));

-- name: ReadTasks :many
-- The columns are the table's, in its order, but the large ones are not read past max_field_bytes. Such a result,
-- answers or input is then null, a description is empty, and a schema is the JSON null.
select id, from_workspace_id, to_workspace_id, from_agent_id, to_agent_id, from_name, to_name, title,
  (case when octet_length(description) <= @max_field_bytes::integer then description else '' end)::text as description,
  (case when pg_column_size(result_schema) > sqlc.arg(max_field_bytes)::integer + 4
    or octet_length(result_schema::text) > @max_field_bytes::integer
    then 'null' else result_schema end)::json as result_schema,
  assert_formats, status,
  (case when result_bytes <= @max_field_bytes::integer then result end)::json as result,
  result_bytes, question, fail_reason, message_count, created_at, updated_at, completed_at,
  last_message_at, fail_code, share_id, sharing_epoch, offer_id, offer_name, from_handle, to_handle, deadline_at,
  (case when answers_bytes <= @max_field_bytes::integer then answers end)::jsonb as answers,
  answers_bytes, revision, event_count,
  (case when input_bytes <= @max_field_bytes::integer then input end)::json as input,
  input_bytes,
  (case when pg_column_size(input_schema) > sqlc.arg(max_field_bytes)::integer + 4
    or octet_length(input_schema::text) > @max_field_bytes::integer
    then 'null' else input_schema end)::json as input_schema,
  sender_unread, recipient_unread, read_at, remind_after_seconds, quiet_since, nudges, stalled_at, due_at,
  parent_id, parent_sender_id, root_id, depth, subtask_count, group_id, anchor_id,
  pool, offered_to, unread_by, next_offer_at, lease_id, lease_seconds, lease_until, lapses, former_holders,
  question_count, event_bytes, plain_draft7, bars_first_release, closed_by, asked_by, sender_pools,
  to_anyone, vouched_status, vouched_nudges, barred, queued, files, result_files, expect_files,
  max_attempts, retry_delay_seconds, failed_attempts, earlier_attempts, retryable, not_before, held, returns,
  priority, follows, report_note, report_percent, reported_at, vouched_revision, schedule_id,
  a2a_context_id, a2a_message_id, push_count
from tasks.tasks where id = any(@ids::uuid[])
order by created_at desc, id desc;

-- name: LockAnchors :exec
select from tasks.tasks a
where a.id = any(array(select t.anchor_id from tasks.tasks t where t.id = any(@ids::uuid[])))
order by a.id for no key update;

-- name: LockTasks :exec
select from tasks.tasks where id = any(@ids::uuid[]) order by id for no key update;

-- name: ReserveDueTasks :many
-- Moves due_at ahead, so that other sweepers pass over these tasks. Saving a task sets it right again.
update tasks.tasks set due_at = @reserved_until::timestamptz
where id = any(array(
  select d.id from tasks.tasks d where d.due_at <= @now::timestamptz
  order by d.due_at limit @max_rows for no key update skip locked))
returning id;

-- name: ListEvents :many
select * from tasks.events where task_id = @task_id order by position;

-- name: ListLatestRefusal :many
select * from tasks.events where task_id = @task_id and kind = 'refused' order by position desc limit 1;
