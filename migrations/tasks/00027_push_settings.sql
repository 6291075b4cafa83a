-- +goose Up
select tasks.lock_for_migration('tasks.tasks');

-- The settings that the task has had, deleted ones included. While it is 0, no change looks for any.
alter table tasks.tasks add column push_count integer not null default 0;

-- Where the sender of a task wants each change of its state to be posted, as A2A defines it.
create table tasks.push_settings (
  task_id uuid not null references tasks.tasks on delete cascade,
  -- The sender chooses it.
  id text not null,
  -- The task's push_count when the setting was added.
  position integer not null,
  workspace_id uuid not null,
  -- The URL, the token and the credentials, which only auth can read.
  sealed_target bytea not null,
  created_at timestamptz not null,
  primary key (task_id, id)
);

-- +goose StatementBegin
create function tasks.count_push_setting() returns trigger language plpgsql as $$
begin
  insert into tasks.storage as own (workspace_id, shard, bytes)
  values (coalesce(new.workspace_id, old.workspace_id), pg_backend_pid(),
    coalesce(256 + octet_length(new.sealed_target), 0) - coalesce(256 + octet_length(old.sealed_target), 0))
  on conflict (workspace_id, shard) do update set bytes = own.bytes + excluded.bytes;
  return null;
end
$$;

create function tasks.forget_push_settings() returns trigger language plpgsql as $$
begin
  delete from tasks.push_settings where task_id = new.id;
  return null;
end
$$;
-- +goose StatementEnd

create trigger count_bytes after insert or update or delete on tasks.push_settings
  for each row execute function tasks.count_push_setting();

-- The settings go when a guest deletes its side of the task, also through release 0.1.0.
create trigger forget_push_settings after update of from_workspace_id on tasks.tasks
  for each row when (new.push_count > 0 and new.from_workspace_id = '00000000-0000-0000-0000-000000000000')
  execute function tasks.forget_push_settings();
