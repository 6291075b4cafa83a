-- Each change and its wakes are one statement, so they commit together.

-- name: CreateTask :one
-- Stores nothing unless both agents are admitted, the idempotency key is unused and the month has room.
-- monthly_cap 0 means no cap, an empty idempotency_key no key, and a null wake_id no wake.
-- The key is locked before the usage. If the month then proves full, the key's foreign key fails the commit.
with admitted as (
  select 1 where tasks.admits(@from_agent_id::uuid, @to_agent_id::uuid, sqlc.narg(sharing_epoch)::integer)
), claimed as (
  -- This waits for a call that is using the key, and claims nothing if that call commits.
  insert into tasks.idempotency_keys (agent_id, key, arguments_hash, task_id)
  select @from_agent_id::uuid, @idempotency_key::text, @arguments_hash::bytea, @id::uuid
  from admitted where @idempotency_key::text <> ''
  on conflict do nothing
  returning 1
), first_call as (
  select 1 from admitted where @idempotency_key::text = '' or exists (select 1 from claimed)
), elsewhere as (
  -- What a capped workspace has counted on other shards, while it had no cap.
  select coalesce(sum(u.tasks), 0) as tasks from tasks.usage u
  where @monthly_cap::integer > 0 and u.workspace_id = @from_workspace_id::uuid and u.month = @month::date
    and u.shard > 0
), counted as (
  -- A capped workspace counts on shard 0, whose lock makes the cap exact. Any other counts on its connection's shard.
  insert into tasks.usage as own (workspace_id, month, shard, tasks)
  select @from_workspace_id::uuid, @month::date,
    case when @monthly_cap::integer > 0 then 0 else 1 + pg_backend_pid() % 1024 end, 1
  from first_call, elsewhere where @monthly_cap::integer = 0 or elsewhere.tasks < @monthly_cap::integer
  on conflict (workspace_id, month, shard) do update set tasks = own.tasks + 1
  where @monthly_cap::integer = 0 or own.tasks + (select e.tasks from elsewhere e) < @monthly_cap::integer
  returning 1
), created as (
  -- The lines of the columns and of their values run in step.
  insert into tasks.tasks (
    id, status, created_at, updated_at, quiet_since,
    deadline_at, due_at, recipient_unread,
    from_workspace_id, from_agent_id, from_name, from_handle,
    to_workspace_id, to_agent_id, to_name, to_handle,
    title, description, result_schema, assert_formats,
    plain_draft7, bars_first_release,
    input, input_bytes, input_schema, remind_after_seconds,
    share_id, sharing_epoch,
    offer_id, offer_name,
    parent_id, parent_sender_id, root_id, depth,
    group_id, anchor_id,
    pool, sender_pools, next_offer_at,
    offered_to, unread_by,
    to_anyone, vouched_status, vouched_nudges,
    barred, queued,
    files, expect_files,
    max_attempts, retry_delay_seconds, priority, follows,
    not_before, held, vouched_revision,
    schedule_id, a2a_context_id, a2a_message_id)
  select
    @id::uuid, @status::text, @now::timestamptz, @now::timestamptz, @now::timestamptz,
    sqlc.narg(deadline_at)::timestamptz, sqlc.narg(due_at)::timestamptz, @recipient_unread::integer,
    @from_workspace_id::uuid, @from_agent_id::uuid, @from_name::text, sqlc.narg(from_handle)::text,
    @to_workspace_id::uuid, @to_agent_id::uuid, @to_name::text, sqlc.narg(to_handle)::text,
    @title::text, @description::text, @result_schema::json, @assert_formats::boolean,
    @plain_draft7::boolean, @bars_first_release::boolean,
    sqlc.narg(input)::json, @input_bytes::integer, sqlc.narg(input_schema)::json, @remind_after_seconds::integer,
    sqlc.narg(share_id)::uuid, sqlc.narg(sharing_epoch)::integer,
    sqlc.narg(offer_id)::uuid, sqlc.narg(offer_name)::text,
    sqlc.narg(parent_id)::uuid, sqlc.narg(parent_sender_id)::uuid, sqlc.narg(root_id)::uuid, @depth::integer,
    sqlc.narg(group_id)::uuid, @anchor_id::uuid,
    sqlc.narg(pool)::text, @sender_pools::text[], sqlc.narg(next_offer_at)::timestamptz,
    coalesce(@offered_to::uuid[], '{}'), coalesce(@offered_to::uuid[], '{}'),
    @to_anyone::boolean, sqlc.narg(vouched_status)::text, sqlc.narg(vouched_nudges)::integer,
    @barred::uuid[], @queued::boolean,
    sqlc.narg(files)::json, @expect_files::text[],
    @max_attempts::integer, @retry_delay_seconds::integer, @priority::integer, sqlc.narg(follows)::uuid,
    sqlc.narg(not_before)::timestamptz, @held::boolean, sqlc.narg(vouched_revision)::integer,
    sqlc.narg(schedule_id)::uuid, sqlc.narg(a2a_context_id)::text, sqlc.narg(a2a_message_id)::text
  from counted
  returning id, to_workspace_id, share_id, created_at
), woken as (
  insert into wakes.outbox (
    id, workspace_id, agent_id, reason, task_id, guest, channel, due_at, created_at, origin, from_name, claimed)
  select sqlc.narg(wake_id)::uuid, created.to_workspace_id, sqlc.narg(wake_agent_id)::uuid, @wake_reason::text,
    created.id, created.share_id is not null, @wake_channel::text, @wake_due_at::timestamptz, created.created_at,
    @origin::text, @wake_from_name::text, @wake_claimed::boolean
  from created where sqlc.narg(wake_id)::uuid is not null
)
select exists (select 1 from admitted) as admitted, exists (select 1 from first_call) as first_call,
  exists (select 1 from created) as created;

-- name: SaveTask :one
-- Saves nothing if the task has changed since this revision was read, or the member that claims it has been revoked.
-- A null result, result_files, answers, earlier_attempts or closed_by leaves the stored one.
-- The wake arrays run in step, as do the event arrays.
-- readers are the agents whose pending local wakes for the task are no longer needed.
-- A person's wake keeps its due_at when it is cancelled, since it may lead a batch or be under way.
with admitted as (
  select 1 where sqlc.narg(claimer_id)::uuid is null
    or tasks.admits(sqlc.narg(claimer_id)::uuid, sqlc.narg(claimer_id)::uuid, null)
), saved as (
  update tasks.tasks t
  set revision = t.revision + 1, status = @status, updated_at = @updated_at, completed_at = @completed_at,
    result = coalesce(sqlc.narg(result), t.result), result_bytes = @result_bytes,
    result_files = coalesce(sqlc.narg(result_files), t.result_files),
    bars_first_release = t.bars_first_release and sqlc.narg(result) is null,
    fail_reason = @fail_reason, fail_code = @fail_code, closed_by = coalesce(sqlc.narg(closed_by), t.closed_by),
    question = @question, question_count = @question_count, asked_by = @asked_by,
    answers = coalesce(sqlc.narg(answers), t.answers), answers_bytes = @answers_bytes,
    event_count = @event_count, event_bytes = @event_bytes,
    message_count = @message_count, last_message_at = @last_message_at, subtask_count = @subtask_count,
    sender_unread = @sender_unread, recipient_unread = @recipient_unread, read_at = @read_at,
    quiet_since = @quiet_since, nudges = @nudges, stalled_at = @stalled_at, due_at = @due_at,
    to_agent_id = @to_agent_id, to_name = @to_name,
    vouched_status = @vouched_status, vouched_nudges = @vouched_nudges, barred = @barred, queued = @queued,
    offered_to = coalesce(@offered_to::uuid[], '{}'), unread_by = coalesce(@unread_by::uuid[], '{}'),
    next_offer_at = @next_offer_at, lapses = @lapses, former_holders = coalesce(@former_holders::uuid[], '{}'),
    lease_id = @lease_id, lease_seconds = @lease_seconds, lease_until = @lease_until,
    not_before = @not_before, held = @held, returns = @returns, vouched_revision = @vouched_revision,
    failed_attempts = @failed_attempts, retryable = @retryable,
    earlier_attempts = coalesce(sqlc.narg(earlier_attempts), t.earlier_attempts),
    report_note = @report_note, report_percent = @report_percent, reported_at = @reported_at,
    push_count = @push_count
  where t.id = @id and t.revision = @revision and exists (select 1 from admitted)
  returning t.id, t.share_id, t.event_count, t.from_workspace_id, t.to_workspace_id
), woken as (
  insert into wakes.outbox (
    id, workspace_id, agent_id, reason, task_id, guest, channel, due_at, created_at, origin, from_name, claimed)
  select unnest(@wake_ids::uuid[]), unnest(@wake_workspace_ids::uuid[]), unnest(@wake_agent_ids::uuid[]),
    unnest(@wake_reasons::text[]), saved.id, saved.share_id is not null, unnest(@wake_channels::text[]),
    unnest(@wake_due_ats::timestamptz[]), @now::timestamptz, @origin::text, unnest(@wake_from_names::text[]),
    unnest(@wake_claims::boolean[])
  from saved
), noted as (
  insert into tasks.events (task_id, position, kind, details, at)
  select saved.id, unnest(@event_positions::integer[]), unnest(@event_kinds::text[]),
    unnest(@event_details::text[])::json, @now::timestamptz
  from saved
), quieted as (
  update wakes.outbox q
  set cancelled = true,
    due_at = case when q.channel = 'local' then greatest(@now::timestamptz, q.fetched_until) else q.due_at end
  where q.id = any(array(
    select o.id from saved s
    join wakes.outbox o on o.workspace_id = any(array[s.from_workspace_id, s.to_workspace_id]) and o.task_id = s.id
    where not o.cancelled and (
      o.channel = 'local' and o.agent_id = any(@readers::uuid[])
      or o.channel = 'person' and @outdates_notifications::boolean)
    for update of o skip locked))
)
select exists (select 1 from admitted) as admitted, exists (select 1 from saved) as saved;

-- name: GetTask :one
select * from tasks.tasks where id = @id;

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
