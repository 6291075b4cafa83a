-- name: HasBackgroundWork :one
-- Whether any loop that pauses at the idle gate would find something to do, now or by @until.
select (
  exists (select from tasks.tasks d where d.due_at <= @until::timestamptz)
  or exists (select from tasks.schedules s where s.due_at <= @until::timestamptz)
  or exists (select from tasks.files f where f.sweep_at <= @until::timestamptz)
  or (select c.file_id from tasks.changed_files c order by c.file_id limit 1) is not null
  or exists (
    select from tasks.schedule_runs r left join tasks.tasks t on t.id = r.task_id
    where r.seen is not null and (
      t.id is null or t.completed_at is not null or r.seen = 'open' and t.status = 'open' and t.stalled_at is not null))
  or exists (select from tasks.tasks n where n.id > @last_followed_id::uuid)
  or exists (select from tasks.messages m where m.id > @last_followed_id::uuid and m.task_id is null)
)::boolean;
