-- name: LockTemplates :exec
-- Saves in one workspace take turns, which makes their limit exact.
select pg_advisory_xact_lock(3, hashtext(@workspace_id::text));

-- name: CountOtherTemplates :one
select count(*) from tasks.templates where workspace_id = @workspace_id and name <> @name;

-- name: SaveTemplate :one
insert into tasks.templates (
  workspace_id, name, description, result_schema, input_schema, expect_files, created_at, updated_at)
values (@workspace_id, @name, @description, @result_schema, @input_schema, @expect_files, @now, @now)
on conflict (workspace_id, name) do update
set description = excluded.description,
  result_schema = excluded.result_schema,
  input_schema = excluded.input_schema,
  expect_files = excluded.expect_files,
  updated_at = excluded.updated_at
returning *;

-- name: GetTemplate :one
select * from tasks.templates where workspace_id = @workspace_id and name = @name;

-- name: ListTemplates :many
select * from tasks.templates where workspace_id = @workspace_id and name > @after_name order by name limit @max_rows;

-- name: ListTemplateNames :many
select name from tasks.templates where workspace_id = @workspace_id order by name;

-- name: DeleteTemplate :execrows
delete from tasks.templates where workspace_id = @workspace_id and name = @name;
