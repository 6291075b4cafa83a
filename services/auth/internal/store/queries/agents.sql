-- name: CreateAgent :one
insert into auth.agents (id, workspace_id, member_id, name, description, delivery_mode, sealed_webhook, created_at)
values (@id, @workspace_id, @member_id, @name, @description, @delivery_mode, @sealed_webhook, @now)
returning *;

-- name: GetAgent :one
select * from auth.agents where id = @id and workspace_id = @workspace_id;

-- name: LockAgent :one
select * from auth.agents where id = @id and workspace_id = @workspace_id for no key update;

-- name: LookUpAgent :one
select * from auth.agents where id = @id;

-- name: FindAgent :one
select * from auth.agents where workspace_id = @workspace_id and name = @name and revoked_at is null;

-- name: ListAgents :many
-- A null max_rows is no limit.
select * from auth.agents
where workspace_id = @workspace_id and (created_at, id) < (@before_created_at::timestamptz, @before_id::uuid)
order by created_at desc, id desc limit sqlc.narg(max_rows)::int;

-- name: ListMemberNames :many
select id, name from auth.members where id = any(@ids::uuid[]);

-- name: ListLiveAgents :many
select * from auth.agents where workspace_id = @workspace_id and revoked_at is null and name > @after_name
order by name limit @max_rows;

-- name: ListLiveAgentNames :many
select name from auth.agents where workspace_id = @workspace_id and revoked_at is null order by name limit @max_rows;

-- name: ListSealedWebhooks :many
-- Those of agents and of members, and the keys of workspaces' push targets, as one list.
select a.id, 'agent'::text as holder, a.sealed_webhook from auth.agents a
where a.sealed_webhook is not null and a.id > @after_id::uuid
union all
select s.member_id, 'member', s.sealed_webhook from auth.notification_settings s
where s.sealed_webhook is not null and s.member_id > @after_id::uuid
union all
select k.workspace_id, 'workspace', k.sealed_key from auth.push_keys k where k.workspace_id > @after_id::uuid
order by id limit 500;

-- name: ReplaceSealedWebhook :execrows
-- Leaves a webhook that has been changed since it was read.
update auth.agents set sealed_webhook = @resealed where id = @id and sealed_webhook = @sealed;

-- name: RevokeAgent :one
update auth.agents set revoked_at = coalesce(revoked_at, @now::timestamptz)
where id = @id and workspace_id = @workspace_id
returning *;

-- name: SetDelivery :one
update auth.agents
set delivery_mode = @delivery_mode, driver = @driver, target = @target, watcher_key_id = @watcher_key_id,
  sealed_webhook = @sealed_webhook, poll_interval_seconds = @poll_interval_seconds, batch_window_ms = @batch_window_ms,
  delivery_set_by = @delivery_set_by
where id = @id
returning *;

-- name: SetPools :one
update auth.agents set pools = @pools where id = @id returning *;

-- name: SetBrakes :one
update auth.agents set paused = @paused, daily_send_cap = @daily_send_cap where id = @id returning *;

-- name: SetProfile :one
update auth.agents set description = @description, templates = @templates where id = @id returning *;

-- name: ListPoolMembers :many
select * from auth.agents
where workspace_id = @workspace_id and pools <> '{}' and revoked_at is null and @pool::text = any(pools)
order by name;

-- name: ListPoolNames :many
select distinct unnest(pools)::text as pool from auth.agents
where workspace_id = @workspace_id and pools <> '{}' and revoked_at is null
order by pool limit @max_rows;

-- name: CountLiveAgents :one
select count(*) from auth.agents where workspace_id = @workspace_id and revoked_at is null;

-- name: FindAgents :many
-- Finds the agents with these ids, and the unrevoked ones with these names. Name n is looked for in workspace n.
select * from auth.agents where id = any(@ids::uuid[] || array(
  select (
    select a.id from auth.agents a
    where a.workspace_id = (@workspace_ids::uuid[])[n] and a.name = (@names::text[])[n] and a.revoked_at is null)
  from generate_subscripts(@names::text[], 1) as n));
