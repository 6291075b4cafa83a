-- name: ForgetPendingWakes :one
-- Deletes the workspace's rows from one page of the table, and returns the page's last id.
with page as (
  select w.id, w.workspace_id from wakes.outbox w where w.id > @after_id::uuid order by w.id limit @page_size::integer
), deleted as (
  delete from wakes.outbox d
  where d.id = any(array(select p.id from page p where p.workspace_id = @workspace_id::uuid))
    -- Without this setting, a trigger keeps the wakes of people, and the A2A pushes.
    and set_config('replyslip.knows_people', 'on', true) = 'on'
)
select page.id from page order by page.id desc limit 1;

-- name: ForgetHistory :one
-- Deletes the workspace's rows from one page of the table, and returns the page's last id.
with page as (
  select w.id, w.workspace_id from wakes.history w where w.id > @after_id::uuid order by w.id limit @page_size::integer
), deleted as (
  delete from wakes.history d
  where d.id = any(array(select p.id from page p where p.workspace_id = @workspace_id::uuid))
)
select page.id from page order by page.id desc limit 1;

-- name: ForgetTestWakeLimits :exec
delete from wakes.test_wake_limits where workspace_id = @workspace_id::uuid;
