-- name: ListUnreadDigests :many
-- A number for each of the agents that has something unread, which changes when there is more news.
-- It covers 100 items of each kind, so that an agent that never reads costs no more than that.
-- The ids come as text, which is much quicker for the driver.
select waiting.id::uuid as agent_id, sum(uuid_hash(unread.id)::bigint + unread.version)::bigint as digest
from unnest((sqlc.arg(agent_ids)::text[])::uuid[]) as waiting (id), lateral (
  (select s.id, s.sender_unread as version from tasks.tasks s
   where s.from_agent_id = waiting.id and s.sender_unread > 0 order by s.created_at desc limit 100)
  union all
  (select r.id, r.recipient_unread from tasks.tasks r
   where r.to_agent_id = waiting.id and r.recipient_unread > 0 order by r.created_at desc limit 100)
  union all
  (select p.id, p.revision from tasks.tasks p where p.unread_by <> '{}' and p.unread_by @> array[waiting.id] limit 100)
  union all
  (select m.id, 0 from tasks.messages m
   where m.to_agent_id = waiting.id and m.task_id is null and m.read_at is null order by m.created_at desc limit 100)
) as unread
group by waiting.id;

-- name: ListRevisions :many
select id, revision from tasks.tasks where id = any((sqlc.arg(ids)::text[])::uuid[]);
