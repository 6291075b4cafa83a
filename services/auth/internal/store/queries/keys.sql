-- name: CreateKey :one
insert into auth.agent_keys (id, agent_id, member_id, token_hash, prefix, created_at, role_cap)
values (@id, @agent_id, @member_id, @token_hash, @prefix, @now, @role_cap)
returning *;

-- name: CountLiveKeys :one
select count(*) from auth.agent_keys where agent_id = @agent_id and revoked_at is null;

-- name: ListKeys :many
select * from auth.agent_keys where agent_id = @agent_id order by created_at desc, id desc;

-- name: GetKey :one
select * from auth.agent_keys where id = @id and agent_id = @agent_id;

-- name: RevokeKey :one
update auth.agent_keys set revoked_at = coalesce(revoked_at, @now::timestamptz)
where id = @id and agent_id = @agent_id
returning *;

-- name: RevokeAllKeys :exec
update auth.agent_keys set revoked_at = @now::timestamptz where agent_id = @agent_id and revoked_at is null;

-- name: DeleteSurplusRevokedKeys :exec
-- Of an agent's revoked keys, it keeps those that were revoked last.
delete from auth.agent_keys where id = any(array(
  select k.id from auth.agent_keys k where k.agent_id = @agent_id and k.revoked_at is not null
  order by k.revoked_at desc, k.id desc offset @keep::integer));

-- name: ListKeyHolders :many
-- Gives a row for each key's agent, and another for the unrevoked agent that is named beside the key, if there is one.
-- Of a key that is given twice, only the first recipient is read.
-- With is_use, it also sets last_used_at on each key whose last use is no later than stale_at.
-- Nothing depends on those times, so the commit does not wait for the disk.
with marked as (
  update auth.agent_keys set last_used_at = @now::timestamptz
  where id = any(array(
    select u.id from auth.agent_keys u
    where @is_use::boolean and u.token_hash = any(@token_hashes::bytea[]) and u.revoked_at is null
      and coalesce(u.last_used_at <= @stale_at::timestamptz, true) for no key update skip locked))
    and set_config('synchronous_commit', 'off', true) = 'off'
)
select k.token_hash, k.agent_id, w.plan, coalesce(w.handle, '')::text as handle,
  coalesce(w.default_deadline_seconds, 0)::integer as default_deadline_seconds, m.role,
  maker.role as maker_role, k.role_cap, ''::text as origin, sqlc.embed(named)
from auth.agent_keys k
join auth.agents a on a.id = k.agent_id
join auth.members m on m.id = a.member_id
join auth.members maker on maker.id = k.member_id
join auth.workspaces w on w.id = a.workspace_id
join auth.agents named on named.id = any(array[a.id, (
  select r.id from auth.agents r
  where r.workspace_id = a.workspace_id and r.revoked_at is null
    and r.name = (@recipients::text[])[array_position(@token_hashes::bytea[], k.token_hash)])])
where k.token_hash = any(@token_hashes::bytea[]) and k.revoked_at is null and a.revoked_at is null;
