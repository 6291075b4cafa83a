-- name: CountUnattachedFiles :one
-- Unfinished uploads count too, and so do failed ones for as long as their rows stay.
select count(*) from tasks.files where workspace_id = @workspace_id and sweep_at is not null;

-- name: BeginUpload :exec
with begun as (
  insert into tasks.files (
    id, workspace_id, uploader_id, name, state, store, store_key, created_at, sweep_at, keep_row_until)
  values (
    @id, @workspace_id, @uploader_id, @name, 'uploading', @store, @store_key, @now,
    @over_at::timestamptz, @over_at::timestamptz)
  returning id, workspace_id
)
insert into tasks.file_charges (file_id, workspace_id, bytes)
select begun.id, begun.workspace_id, tasks.file_bytes(@reserved::bigint) from begun;

-- name: GetRoomNeeded :one
-- Gives what the workspace stores beside a file, and what the file would count at a size.
select tasks.file_bytes(@size::bigint)::bigint as needed, (
  (select coalesce(sum(s.bytes), 0) from tasks.storage s where s.workspace_id = @workspace_id::uuid)
  - (select coalesce(sum(c.bytes), 0) from tasks.file_charges c
    where c.file_id = any(array(select f.id from tasks.files f where f.id = @id and f.store_key = @store_key))
      and c.workspace_id = @workspace_id::uuid))::bigint as used;

-- name: ChargeUpload :exec
update tasks.file_charges set bytes = tasks.file_bytes(@size::bigint)
where file_id = @id and workspace_id = @workspace_id;

-- name: FinishUpload :one
update tasks.files
set state = 'ready', size = @size, sha256 = @sha256, media_type = @media_type, is_text = @is_text,
  sweep_at = @sweep_at::timestamptz, keep_row_until = @keep_row_until
where id = @id and store_key = @store_key and workspace_id = @workspace_id and state = 'uploading'
returning *;

-- name: AbandonUpload :execrows
-- The row takes its key as its id, which frees the id for another attempt.
update tasks.files
set id = store_key, state = 'discarded', name = '', sweep_at = @sweep_at::timestamptz, keep_row_until = @keep_row_until
where id = @id and store_key = @store_key and state <> 'ready';

-- name: DeleteCharges :exec
delete from tasks.file_charges where file_id = @id;

-- name: LockChangedFiles :many
select f.id from tasks.files f
where f.id = any(array(select distinct c.file_id from tasks.changed_files c order by 1 limit @max_rows))
for update skip locked;

-- name: LockExpiredFiles :many
select id from tasks.files where sweep_at <= @now::timestamptz and state <> 'discarded'
order by sweep_at limit @max_rows for update skip locked;

-- name: ReviewFiles :exec
-- Keeps those of the files that are attached, and discards the rest. It charges only the workspaces that have
-- attached them, the uploader's included, since no other could free the room.
-- The files must have been locked by an earlier statement, so that this one sees every attachment.
with reviewed as (
  select f.id, exists (select from tasks.attachments a where a.file_id = f.id) as attached
  from tasks.files f where f.id = any(@ids::uuid[]) and f.state <> 'discarded'
), kept as (
  update tasks.files f set sweep_at = null
  where f.id = any(array(select r.id from reviewed r where r.attached)) and f.sweep_at is not null
), discarded as (
  update tasks.files f
  set state = 'discarded', name = '', sha256 = '', sweep_at = @now::timestamptz,
    workspace_id = '00000000-0000-0000-0000-000000000000', uploader_id = '00000000-0000-0000-0000-000000000000'
  where f.id = any(array(select r.id from reviewed r where not r.attached))
), uncharged as (
  delete from tasks.file_charges c using reviewed r
  where c.file_id = any(@ids::uuid[]) and c.file_id = r.id
    and not exists (select from tasks.attachments a where a.file_id = c.file_id and a.workspace_id = c.workspace_id)
)
delete from tasks.changed_files n where n.file_id = any(@ids::uuid[]);

-- name: ReserveDiscardedFiles :many
-- A backup holds the advisory lock while it copies the bucket, so that no file of its snapshot goes meanwhile.
update tasks.files set sweep_at = @reserved_until::timestamptz
where id = any(array(
  select f.id from tasks.files f where f.sweep_at <= @now::timestamptz and f.state = 'discarded'
    and (select pg_try_advisory_xact_lock_shared(hashtext('replyslip backup')))
  order by f.sweep_at limit @max_rows for update skip locked))
returning id, store, store_key;

-- name: DeleteFileRow :exec
-- The file's bytes have been deleted. A row that must stay has them deleted once more when its time is up.
with postponed as (
  update tasks.files k set sweep_at = k.keep_row_until
  where k.id = @id::uuid and k.store_key = @store_key::uuid and k.keep_row_until > @now::timestamptz
)
delete from tasks.files f
where f.id = @id::uuid and f.store_key = @store_key::uuid and f.keep_row_until <= @now::timestamptz;

-- name: ForgetFiles :execrows
-- Takes a deleted workspace's name and charges off some files, and has the sweeper look at them.
with locked as (
  select f.id from tasks.files f
  where f.id = any(array(
    (select u.id from tasks.files u where u.workspace_id = @workspace_id::uuid limit @max_rows::integer)
    union all
    (select p.file_id from tasks.file_charges p where p.workspace_id = @workspace_id::uuid limit @max_rows::integer)))
  order by f.id for no key update
), disowned as (
  update tasks.files o
  set workspace_id = '00000000-0000-0000-0000-000000000000', uploader_id = '00000000-0000-0000-0000-000000000000'
  where o.id = any(array(select locked.id from locked)) and o.workspace_id = @workspace_id::uuid
), uncharged as (
  delete from tasks.file_charges c
  where c.file_id = any(array(select locked.id from locked)) and c.workspace_id = @workspace_id::uuid
)
insert into tasks.changed_files select locked.id from locked;
