-- name: PageAddressedTasks :many
-- An agent's tasks for one address, or else those that it has received, with the latest change first.
-- No index has that order, so that a change stays cheap. Only the newest max_scanned of each status are considered.
-- Each row has the count of all pages. An empty page has one row, whose id is empty.
with recent as (
  select own.* from unnest(@statuses::text[]) as wanted, lateral (
    (select s.id, s.updated_at, s.read_at, s.fail_code, s.a2a_context_id, s.pool, s.to_anyone, s.to_handle, s.to_name,
      s.result_bytes + s.answers_bytes + s.input_bytes + octet_length(s.description) as large_bytes
    from tasks.tasks s where not @received::boolean and s.from_agent_id = @agent_id::uuid and s.status = wanted
    order by s.created_at desc, s.id desc limit @max_scanned::integer)
    union all
    (select o.id, o.updated_at, o.read_at, o.fail_code, o.a2a_context_id, o.pool, o.to_anyone, o.to_handle, o.to_name,
      o.result_bytes + o.answers_bytes + o.input_bytes + octet_length(o.description)
    from tasks.tasks o where @received::boolean and o.to_agent_id = @agent_id::uuid and o.status = wanted and not o.held
    order by o.created_at desc, o.id desc limit @max_scanned::integer)) as own
), matching as (
  select r.id, r.updated_at, r.large_bytes from recent r
  where (@received::boolean or lower(@address::text) = lower(case when r.to_anyone then 'person:*'
      else coalesce('pool:' || r.pool, concat('@' || r.to_handle || '/', r.to_name)) end))
    and (@context_id::text = '' or coalesce(r.a2a_context_id, r.id::text) = @context_id::text)
    and r.updated_at >= @updated_since::timestamptz
    and (sqlc.narg(is_read)::boolean is null or (r.read_at is not null) = sqlc.narg(is_read)::boolean)
    and (sqlc.narg(is_cancelled)::boolean is null
      or (r.fail_code is not distinct from 'cancelled') = sqlc.narg(is_cancelled)::boolean)
), page as (
  select m.id, m.updated_at, m.large_bytes from matching m
  where (m.updated_at, m.id) < (@before_time::timestamptz, @before_id::uuid)
  order by m.updated_at desc, m.id desc limit @max_rows::integer
)
select counted.total::integer as total, coalesce(page.id::text, '')::text as id,
  coalesce(page.large_bytes + (
    select octet_length(t.result_schema::text) + coalesce(octet_length(t.input_schema::text), 0)
    from tasks.tasks t where t.id = page.id), 0)::integer as large_bytes,
  coalesce(page.updated_at, 'epoch')::timestamptz as updated_at
from (select count(*) as total from matching) as counted left join page on true
order by page.updated_at desc, page.id desc;

-- name: GetRevisionOfAddressedTask :one
select revision, (a2a_message_id is not null)::boolean as by_a2a from tasks.tasks
where id = @id and @agent_id::uuid in (from_agent_id, to_agent_id);
