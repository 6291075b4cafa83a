-- name: ListSightings :many
-- Gives one row for each of the agents' keys that has been used.
select k.agent_id, k.last_used_at, w.ends_at as wait_ends_at
from auth.agent_keys k left join auth.waits w on w.agent_id = k.agent_id
where k.agent_id = any(@agent_ids::uuid[]) and k.last_used_at is not null;

-- name: SetWait :one
-- A short wait does not cut a longer one of the same agent short.
-- Presence is only advice, so the commit does not wait for the disk.
insert into auth.waits (agent_id, ends_at)
select a.id, @ends_at::timestamptz from auth.agents a
where a.id = @agent_id and set_config('synchronous_commit', 'off', true) = 'off'
on conflict (agent_id) do update
set ends_at = case
  when not @ended::boolean then greatest(waits.ends_at, excluded.ends_at)
  when waits.ends_at <> sqlc.narg(only_if_ends_at)::timestamptz then waits.ends_at
  else least(waits.ends_at, excluded.ends_at)
end
returning true;
