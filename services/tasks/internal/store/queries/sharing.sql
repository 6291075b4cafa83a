-- name: LockAgentSharing :exec
-- Changes to one agent's offers and shares take turns.
select pg_advisory_xact_lock(2, hashtext(@agent_id::text));

-- name: ListOffers :many
select * from tasks.offers where agent_id = @agent_id order by created_at, id;

-- name: ListOfferNames :many
select id, name from tasks.offers where agent_id = @agent_id order by name;

-- name: GetOffer :one
select * from tasks.offers where agent_id = @agent_id and id = @id;

-- name: FindOffer :one
select * from tasks.offers where agent_id = @agent_id and name = @name;

-- name: ListGrantedOffers :many
select * from tasks.offers where id = any(@ids::uuid[]) and name > @after_name order by name;

-- name: SaveOffer :exec
insert into tasks.offers (
  id, workspace_id, agent_id, name, description, result_schema, created_at, input_schema,
  expect_files, accepts_files)
values (
  @id, @workspace_id, @agent_id, @name, @description, @result_schema, @created_at, @input_schema,
  @expect_files, @accepts_files)
on conflict (id) do update
set name = excluded.name,
  description = excluded.description,
  result_schema = excluded.result_schema,
  input_schema = excluded.input_schema,
  expect_files = excluded.expect_files,
  accepts_files = excluded.accepts_files;

-- name: DeleteOffer :exec
delete from tasks.offers where id = @id;

-- name: OfferInUse :one
select exists (
  select 1 from tasks.tasks t
  where t.share_id = any(array(select s.id from tasks.shares s where s.agent_id = @agent_id))
    and t.offer_id = @offer_id::uuid and t.status = any(@unfinished::text[]));

-- name: ListShares :many
select * from tasks.shares where agent_id = @agent_id order by created_at, id;

-- name: LockShares :many
select * from tasks.shares where agent_id = @agent_id order by created_at, id for update;

-- name: GetGuestShare :one
select * from tasks.shares where agent_id = @agent_id and guest_workspace_id = @guest_workspace_id;

-- name: LockGuestShare :one
select * from tasks.shares where agent_id = @agent_id and guest_workspace_id = @guest_workspace_id for update;

-- name: SaveShare :exec
insert into tasks.shares (
  id, workspace_id, agent_id, guest_workspace_id, guest_handle,
  status, approved_epoch, daily_cap, offer_ids, created_at, updated_at)
values (
  @id, @workspace_id, @agent_id, @guest_workspace_id, @guest_handle,
  @status, @approved_epoch, @daily_cap, @offer_ids, @created_at, @updated_at)
on conflict (id) do update
set guest_handle = excluded.guest_handle, status = excluded.status, approved_epoch = excluded.approved_epoch,
  daily_cap = excluded.daily_cap, offer_ids = excluded.offer_ids, updated_at = excluded.updated_at;

-- name: GetNthLatestGuestTask :one
select created_at from tasks.tasks where share_id = @share_id::uuid and created_at > @since
order by created_at desc offset @skipped limit 1;

-- name: WithdrawApprovals :exec
update tasks.shares
set status = 'pending',
  updated_at = greatest(
    date_trunc('milliseconds', sqlc.arg(now)::timestamptz),
    updated_at + make_interval(secs => 0.001))
where agent_id = @agent_id and status = 'approved' and approved_epoch < @reopened_epoch;

-- name: ListPendingShares :many
select * from tasks.shares
where workspace_id = @workspace_id and status = 'pending'
order by agent_id, created_at
limit @max_rows;

-- name: ListReceivedShares :many
select * from tasks.shares where guest_workspace_id = @guest_workspace_id and id > @after_id order by id limit @max_rows;

-- name: DescribeOffers :many
select name, description, expect_files, accepts_files from tasks.offers where id = any(@ids::uuid[]) order by name;
