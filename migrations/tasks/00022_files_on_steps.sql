-- +goose Up
select tasks.lock_for_migration('tasks.offers', 'tasks.templates', 'tasks.tasks', 'tasks.messages');

alter table tasks.offers
  add column expect_files text[],
  add column accepts_files boolean not null default false;

alter table tasks.templates add column expect_files text[];

-- A file never changes, so each step keeps a list that describes its files, and showing them takes no join.
-- The list is null for a step without files. Who may read a file, and how long it stays, goes by tasks.attachments.
alter table tasks.tasks
  add column files json,
  add column result_files json,
  -- A task that has patterns also has bars_first_release, since release 0.1.0 would take a result without the files.
  add column expect_files text[];

alter table tasks.messages add column files json;

-- The lists count as stored bytes, since one file can be attached any number of times.
-- No row has one yet, so the totals stay right.
create or replace function tasks.progress_bytes(t tasks.tasks) returns integer language sql stable as $$
  select t.result_bytes + t.answers_bytes + t.event_bytes
    + coalesce(octet_length(t.question), 0) + coalesce(octet_length(t.fail_reason), 0)
    + coalesce(octet_length(t.result_files::text), 0)
$$;

create or replace function tasks.task_bytes(t tasks.tasks) returns integer language sql stable as $$
  select 1024 + octet_length(t.title) + octet_length(t.description) + t.input_bytes
    + octet_length(t.result_schema::text) + coalesce(octet_length(t.input_schema::text), 0)
    + coalesce(octet_length(t.files::text), 0) + coalesce(octet_length(t.expect_files::text), 0)
    + tasks.progress_bytes(t)
$$;

create function tasks.message_bytes(body text, files json) returns integer language sql stable as $$
  select tasks.message_bytes(body) + coalesce(octet_length(files::text), 0)
$$;

-- +goose StatementBegin
create or replace function tasks.count_added_messages() returns trigger language plpgsql as $$
begin
  insert into tasks.storage as own (workspace_id, shard, bytes)
  select m.workspace_id, pg_backend_pid(), sum(tasks.message_bytes(m.body, m.files)) from added m group by 1
  on conflict (workspace_id, shard) do update set bytes = own.bytes + excluded.bytes;
  return null;
end
$$;

create or replace function tasks.count_deleted_messages() returns trigger language plpgsql as $$
begin
  insert into tasks.storage as own (workspace_id, shard, bytes)
  select m.workspace_id, pg_backend_pid(), -sum(tasks.message_bytes(m.body, m.files)) from deleted m group by 1
  on conflict (workspace_id, shard) do update set bytes = own.bytes + excluded.bytes;
  return null;
end
$$;

-- A guest that deletes its side of a task takes the request's files with it, as it does the request's text.
create function tasks.forget_request_files() returns trigger language plpgsql as $$
begin
  delete from tasks.attachments a where a.task_id = new.id and a.part = 'request';
  update tasks.tasks t set files = null where t.id = new.id;
  insert into tasks.storage as own values (tasks.task_payer(new), pg_backend_pid(), -octet_length(new.files::text))
  on conflict (workspace_id, shard) do update set bytes = own.bytes + excluded.bytes;
  return null;
end
$$;

-- When a host deletes its side, the guest keeps the result's files, and they count against the guest from then on.
create function tasks.hand_over_result_files() returns trigger language plpgsql as $$
begin
  update tasks.attachments a set workspace_id = new.from_workspace_id where a.task_id = new.id and a.part = 'result';
  return null;
end
$$;
-- +goose StatementEnd

-- These are triggers so that they also follow a deletion by release 0.1.0. No other statement sets their columns.
create trigger forget_request_files after update of from_workspace_id on tasks.tasks for each row
  when (new.files is not null and new.from_workspace_id = '00000000-0000-0000-0000-000000000000')
  execute function tasks.forget_request_files();
create trigger hand_over_result_files after update of to_workspace_id on tasks.tasks for each row
  when (new.result_files is not null and new.to_workspace_id = '00000000-0000-0000-0000-000000000000')
  execute function tasks.hand_over_result_files();
