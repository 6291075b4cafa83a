-- name: ListHeldAgents :many
select name from auth.agents where member_id = @member_id and revoked_at is null order by name;

-- name: RevokeHeldAgents :many
with revoked as (
  update auth.agents a set revoked_at = @now::timestamptz where a.member_id = @member_id and a.revoked_at is null
  returning a.id, a.sharing_epoch
), their_keys as (
  update auth.agent_keys k set revoked_at = @now::timestamptz
  where k.agent_id in (select id from revoked) and k.revoked_at is null
)
select id, sharing_epoch from revoked;

-- name: HandOverAgents :execrows
update auth.agents set member_id = @heir_id where member_id = @member_id and revoked_at is null;

-- name: ListHeldKeys :many
select (k.prefix || '… of ' || a.name)::text from auth.agent_keys k join auth.agents a on a.id = k.agent_id
where k.member_id = @member_id and k.revoked_at is null order by a.name, k.created_at;

-- name: RevokeHeldKeys :exec
update auth.agent_keys set revoked_at = @now::timestamptz where member_id = @member_id and revoked_at is null;

-- name: ListHeldConnections :many
select (c.client_name || ' as ' || a.name)::text from auth.connections c join auth.agents a on a.id = c.agent_id
where c.member_id = @member_id and c.family_hash is not null and c.expires_at > @now and a.revoked_at is null
order by a.name, c.created_at;

-- name: DeleteHeldConnections :exec
delete from auth.connections where member_id = @member_id;

-- name: ListHeldTokens :many
select name from auth.api_tokens
where member_id = @member_id and coalesce(ends_at > @now::timestamptz, true) order by created_at;

-- name: RevokeHeldTokens :exec
update auth.api_tokens set revoked_at = @now::timestamptz
where member_id = @member_id and coalesce(ends_at > @now::timestamptz, true);

-- name: ListHeldJoinCodes :many
select (prefix || '…')::text from auth.join_codes
where member_id = @member_id and revoked_at is null and consumed_at is null and expires_at > @now
order by created_at;

-- name: RevokeHeldJoinCodes :exec
update auth.join_codes set revoked_at = @now::timestamptz
where member_id = @member_id and revoked_at is null and consumed_at is null and expires_at > @now::timestamptz;

-- name: ListHeldWatcherKeys :many
select name from auth.watcher_keys where member_id = @member_id and revoked_at is null order by created_at;

-- name: RevokeHeldWatcherKeys :exec
update auth.watcher_keys set revoked_at = @now::timestamptz where member_id = @member_id and revoked_at is null;

-- name: ListHeldInvitations :many
select email from auth.invitations where member_id = @member_id and expires_at > @now order by created_at;

-- name: RevokeHeldInvitations :many
-- Spares the invitations to the roles that she may still give.
delete from auth.invitations
where member_id = @member_id and expires_at > @now and (role = any(@spared_roles::text[])) is not true
returning email;

-- name: ListHeldDeliveries :many
select name from auth.agents
where workspace_id = @workspace_id and coalesce(delivery_set_by, member_id) = @member_id::uuid
  and delivery_mode <> 'none' and revoked_at is null
order by name;

-- name: ClearHeldDeliveries :many
update auth.agents
set delivery_mode = 'none', driver = null, target = null, watcher_key_id = null, sealed_webhook = null,
  batch_window_ms = null, delivery_set_by = null
where workspace_id = @workspace_id and coalesce(delivery_set_by, member_id) = @member_id::uuid
  and delivery_mode <> 'none' and revoked_at is null
returning id;

-- name: HandOverEnded :exec
-- Revoked and spent things stay as history, and each must name a member. Whatever is live is left, so that it stops
-- the deletion of its member.
with agents as (
  update auth.agents a set member_id = @heir_id where a.member_id = @member_id and a.revoked_at is not null
), agent_keys as (
  update auth.agent_keys k set member_id = @heir_id where k.member_id = @member_id and k.revoked_at is not null
), watcher_keys as (
  update auth.watcher_keys w set member_id = @heir_id where w.member_id = @member_id and w.revoked_at is not null
)
update auth.join_codes c set member_id = @heir_id
where c.member_id = @member_id and (c.revoked_at is not null or c.consumed_at is not null or c.expires_at <= @now);
