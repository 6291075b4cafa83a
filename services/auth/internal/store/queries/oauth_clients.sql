-- name: CreateClient :exec
insert into auth.oauth_clients (id, name, redirect_uris, secret_hash, expires_at)
values (@id, @name, @redirect_uris, @secret_hash, @expires_at);

-- name: GetClient :one
select * from auth.oauth_clients where id = @id and expires_at > @now;

-- name: KeepClient :execrows
update auth.oauth_clients set approved_by = @member_id::uuid, expires_at = @expires_at where id = @id;

-- name: DeleteSurplusUnapprovedClients :exec
-- Of the clients that nobody has approved, it keeps the newest.
delete from auth.oauth_clients where id = any(array(
  select c.id from auth.oauth_clients c
  where c.approved_by is null and c.id = any(array(
    select u.id from auth.oauth_clients u where u.approved_by is null
    order by u.approved_by desc, u.expires_at desc offset @keep::integer))
    and not exists (select from auth.connections n where n.client_id = c.id)
  for update skip locked));

-- name: DeleteSurplusApprovedClients :exec
-- Of the clients that a member has approved and that have no connection, it keeps those that were used last.
delete from auth.oauth_clients where id = any(array(
  select c.id from auth.oauth_clients c
  where c.approved_by = @member_id::uuid and not exists (select from auth.connections n where n.client_id = c.id)
  order by c.expires_at desc offset @keep::integer for update skip locked));

-- name: DeleteOldClients :execrows
delete from auth.oauth_clients where id = any(array(
  select c.id from auth.oauth_clients c where c.expires_at < @cutoff limit 500 for update skip locked));
