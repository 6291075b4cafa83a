-- name: GetOutstanding :one
-- What an agent has not read and, at the same moment, its unfinished tasks. Both are oldest first.
-- It gives one row, so that many waits can share a round trip.
with unread as (
  (select s.id, s.created_at, false as is_message from tasks.tasks s
   where s.from_agent_id = @agent_id::uuid and s.sender_unread > 0
     and (s.created_at, s.id) > (@after_time::timestamptz, @after_id::uuid)
   order by s.created_at, s.id limit @max_rows::integer)
  union all
  (select r.id, r.created_at, false from tasks.tasks r
   where r.to_agent_id = @agent_id::uuid and r.recipient_unread > 0
     and (r.created_at, r.id) > (@after_time::timestamptz, @after_id::uuid)
   order by r.created_at, r.id limit @max_rows::integer)
  union all
  (select p.id, p.created_at, false from tasks.tasks p
   where p.unread_by <> '{}' and p.unread_by @> array[sqlc.arg(agent_id)::uuid] and p.pool = any(@pools::text[])
     and tasks.accepts(@accepts_from::text[], p.from_agent_id, p.sender_pools)
     and (p.created_at, p.id) > (@after_time::timestamptz, @after_id::uuid)
   order by p.created_at, p.id limit @max_rows::integer)
  union all
  (select m.id, m.created_at, true from tasks.messages m
   where m.to_agent_id = @agent_id::uuid and m.task_id is null and m.read_at is null
     and (m.created_at, m.id) > (@after_time::timestamptz, @after_id::uuid)
   order by m.created_at, m.id limit @max_rows::integer)
  order by created_at, id limit @max_rows::integer
), unfinished as (
  select sent.id, sent.created_at from unnest(@unfinished::text[]) as wanted, lateral (
    select us.id, us.created_at from tasks.tasks us where us.from_agent_id = @agent_id::uuid and us.status = wanted
    order by us.created_at limit @max_unfinished::integer) as sent
  union all
  select received.id, received.created_at from unnest(@unfinished::text[]) as wanted, lateral (
    select ur.id, ur.created_at from tasks.tasks ur
    where ur.to_agent_id = @agent_id::uuid and ur.status = wanted and not ur.held
    order by ur.created_at limit @max_unfinished::integer) as received
  limit @max_unfinished::integer
)
select array_agg(unread.id order by unread.created_at, unread.id)::text[] as unread_ids,
  (array_agg(unread.id) filter (where unread.is_message))::text[] as message_ids,
  array(select u.id from unfinished u order by u.created_at, u.id)::text[] as unfinished_ids
from unread;

-- name: ListTaskStates :many
-- Enough of each task to say who may read it, and whether it has news.
select id, created_at, completed_at, revision, sender_unread, recipient_unread,
  from_workspace_id, from_agent_id, to_workspace_id, to_agent_id, pool, sender_pools, lease_id, unread_by, former_holders,
  not_before, held, returns
from tasks.tasks where id = any(@ids::uuid[])
order by created_at desc, id desc;

-- name: ListLatestUnread :many
-- What an agent has not read, by the latest change, so that news is not hidden behind what an agent never reads.
-- version changes when there is more news of the same item.
select id, guest::boolean, version::integer from (
  select s.id, greatest(s.updated_at, s.last_message_at, s.stalled_at) as at, s.share_id is not null as guest,
    s.sender_unread as version
  from tasks.tasks s where s.from_agent_id = @agent_id::uuid and s.sender_unread > 0
  union all
  select r.id, greatest(r.updated_at, r.last_message_at), r.share_id is not null, r.recipient_unread
  from tasks.tasks r where r.to_agent_id = @agent_id::uuid and r.recipient_unread > 0
  union all
  select p.id, p.updated_at, false, -((p.lapses + p.returns) * 10 + p.nudges)
  from tasks.tasks p where p.unread_by <> '{}' and p.unread_by @> array[sqlc.arg(agent_id)::uuid]
    and p.pool = any(@pools::text[]) and tasks.accepts(@accepts_from::text[], p.from_agent_id, p.sender_pools)
  union all
  select m.id, m.created_at, false, 0 from tasks.messages m
  where m.to_agent_id = @agent_id::uuid and m.task_id is null and m.read_at is null
) as unread
order by at desc, id desc limit @max_rows::integer;

-- name: MarkClosedTasksRead :many
-- ids and revisions run in step. News that came after the revision that the agent saw stays unread.
-- A call that has been cancelled marks nothing. Any other that has an id leaves its reading in the same commit.
with marked as (
  update tasks.tasks t set revision = t.revision + 1,
    sender_unread = case when t.from_agent_id = @agent_id::uuid then 0 else t.sender_unread end,
    recipient_unread = case when t.to_agent_id = @agent_id::uuid then 0 else t.recipient_unread end
  where t.id = any(array(
    select c.id from tasks.tasks c
    where c.id = any(@ids::uuid[]) and c.completed_at is not null
      and not (select tasks.cancelled_since(@call_id::text, @since::timestamptz))
      and case @agent_id::uuid when c.from_agent_id then c.sender_unread when c.to_agent_id then c.recipient_unread end
        between 1 and (@revisions::integer[])[array_position(@ids::uuid[], c.id)]
    for no key update skip locked))
  returning t.id
), quieted as (
  update wakes.outbox q set cancelled = true, due_at = greatest(@now::timestamptz, q.fetched_until)
  where q.id = any(array(
    select o.id from wakes.outbox o
    where o.channel = 'local' and o.workspace_id = @workspace_id::uuid and o.agent_id = @agent_id::uuid
      and not o.cancelled
      and o.task_id in (select marked.id from marked) for update skip locked))
), recorded as (
  insert into tasks.readings (call_id, task_ids, message_ids, at)
  select @call_id::text, array_agg(marked.id), '{}', @now::timestamptz from marked
  having count(*) > 0 and @call_id::text <> ''
)
select marked.id from marked;
