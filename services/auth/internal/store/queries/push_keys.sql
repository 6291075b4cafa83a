-- name: FindPushKey :one
-- Finds no row for an agent that is revoked or gone. The key is null until its workspace has needed one.
select a.workspace_id, k.sealed_key from auth.agents a
left join auth.push_keys k on k.workspace_id = a.workspace_id
where a.id = @agent_id and a.revoked_at is null;

-- name: CreatePushKey :one
-- The update changes nothing. It returns the key of whoever came first.
insert into auth.push_keys (workspace_id, sealed_key) values (@workspace_id, @sealed_key)
on conflict (workspace_id) do update set sealed_key = push_keys.sealed_key
returning sealed_key;

-- name: ReplacePushKey :execrows
update auth.push_keys set sealed_key = @resealed where workspace_id = @id and sealed_key = @sealed;
