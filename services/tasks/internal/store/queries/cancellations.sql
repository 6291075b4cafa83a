-- name: RecordCancellation :exec
-- Waits for the readings that are being recorded, so that the next statement sees them.
with turn as (select pg_advisory_xact_lock(5, hashtext(@call_id::text)))
insert into tasks.cancellations (call_id, at) select @call_id::text, @now::timestamptz from turn
on conflict (call_id) do update set at = greatest(cancellations.at, excluded.at);

-- name: IsCancelled :one
select exists (select 1 from tasks.cancellations where call_id = @call_id and at >= @since);

-- name: ListReadings :many
select * from tasks.readings where call_id = @call_id and at >= @since order by at desc limit @max_rows;

-- name: MarkMessagesUnread :exec
-- A new wake has its message's created_at, as the first one had.
-- ids and wake_ids run in step, and wake_ids can be empty.
with marked as (
  update tasks.messages m set read_at = null where m.id = any(@ids::uuid[]) and m.read_at is not null
  returning m.id, m.workspace_id, m.to_agent_id, m.created_at
)
insert into wakes.outbox (id, workspace_id, agent_id, reason, channel, due_at, created_at, origin)
select (@wake_ids::uuid[])[array_position(@ids::uuid[], marked.id)], marked.workspace_id, marked.to_agent_id, 'message',
  'local', @wake_due_at::timestamptz, marked.created_at, @origin::text
from marked where cardinality(@wake_ids::uuid[]) > 0;

-- name: DeleteOldReadings :execrows
delete from tasks.readings where ctid = any(array(
  select r.ctid from tasks.readings r where r.at < @cutoff limit 500 for update skip locked));

-- name: DeleteOldCancellations :execrows
delete from tasks.cancellations where call_id = any(array(
  select c.call_id from tasks.cancellations c where c.at < @cutoff limit 500 for update skip locked));
