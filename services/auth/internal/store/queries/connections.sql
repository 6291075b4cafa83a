-- name: CreateConnection :one
insert into auth.connections (
  id, agent_id, member_id, client_id, client_name, redirect_uri, origin, code_hash, code_challenge, created_at,
  expires_at)
values (
  @id, @agent_id, @member_id, @client_id, @client_name, @redirect_uri, @origin, @code_hash, @code_challenge, @now,
  @expires_at)
returning *;

-- name: CountConnections :one
-- It also counts those whose code has yet to be traded.
select count(*) from auth.connections where agent_id = @agent_id and expires_at > @now;

-- name: ListConnections :many
select * from auth.connections where agent_id = @agent_id and family_hash is not null and expires_at > @now
order by created_at desc, id desc;

-- name: FindConnection :one
-- Finds it by the hash of its code, of its refresh tokens' family, or of one of its access tokens.
select c.id, a.workspace_id, a.name as agent_name
from auth.connections c join auth.agents a on a.id = c.agent_id
where a.revoked_at is null and (c.code_hash = @code_hash::bytea or c.family_hash = @family_hash::bytea
  or c.id = (select t.connection_id from auth.access_tokens t where t.token_hash = @access_hash::bytea));

-- name: LockConnection :one
select * from auth.connections where id = @id and expires_at > @now for update;

-- name: RenewConnection :exec
update auth.connections set family_hash = @family_hash, expires_at = @expires_at where id = @id;

-- name: DeleteConnection :one
delete from auth.connections where id = @id and agent_id = @agent_id returning *;

-- name: DeleteAgentsConnections :exec
delete from auth.connections where agent_id = @agent_id;

-- name: DeleteOldConnections :execrows
delete from auth.connections where id = any(array(
  select c.id from auth.connections c where c.expires_at < @cutoff limit 500 for update skip locked));

-- name: CreateAccessToken :exec
insert into auth.access_tokens (token_hash, connection_id, expires_at) values (@token_hash, @connection_id, @expires_at);

-- name: CreateRefreshToken :exec
insert into auth.refresh_tokens (token_hash, connection_id) values (@token_hash, @connection_id);

-- name: GetRefreshToken :one
select * from auth.refresh_tokens where token_hash = @token_hash and connection_id = @connection_id;

-- name: SpendRefreshTokens :exec
update auth.refresh_tokens set spent_at = @now::timestamptz where connection_id = @connection_id and spent_at is null;

-- name: DeleteDeadTokens :exec
with expired as (
  delete from auth.access_tokens a where a.connection_id = @connection_id and a.expires_at <= @now
)
delete from auth.refresh_tokens r where r.connection_id = @connection_id and r.spent_at <= @spent_by::timestamptz;

-- name: ListAccessTokenHolders :many
-- It has the columns of ListKeyHolders, and notes a use in the same way.
with marked as (
  update auth.connections set last_used_at = @now::timestamptz
  where id = any(array(
    select u.id from auth.connections u
    where @is_use::boolean and coalesce(u.last_used_at <= @stale_at::timestamptz, true) and u.id = any(array(
      select s.connection_id from auth.access_tokens s
      where s.token_hash = any(@token_hashes::bytea[]) and s.expires_at > @now::timestamptz))
    for no key update skip locked))
    and set_config('synchronous_commit', 'off', true) = 'off'
)
select t.token_hash, a.id as agent_id, w.plan, coalesce(w.handle, '')::text as handle,
  coalesce(w.default_deadline_seconds, 0)::integer as default_deadline_seconds, m.role,
  maker.role as maker_role, null::text as role_cap, c.origin, sqlc.embed(named)
from auth.access_tokens t
join auth.connections c on c.id = t.connection_id
join auth.agents a on a.id = c.agent_id
join auth.members m on m.id = a.member_id
join auth.members maker on maker.id = c.member_id
join auth.workspaces w on w.id = a.workspace_id
join auth.agents named on named.id = any(array[a.id, (
  select r.id from auth.agents r
  where r.workspace_id = a.workspace_id and r.revoked_at is null
    and r.name = (@recipients::text[])[array_position(@token_hashes::bytea[], t.token_hash)])])
where t.token_hash = any(@token_hashes::bytea[]) and t.expires_at > @now::timestamptz and a.revoked_at is null;
