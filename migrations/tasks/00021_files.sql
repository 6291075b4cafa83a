-- +goose Up
-- A file's row is written before its bytes and deleted after them, so no crash leaves bytes that nothing names.
create table tasks.files (
  id uuid primary key,
  -- The uploader is an agent or a member. Both ids are nil once the workspace has been deleted, or the sweeper has
  -- discarded the file.
  workspace_id uuid not null,
  uploader_id uuid not null,
  name text not null,
  -- Only a ready file can be read or attached. A discarded one waits for the sweeper to delete its bytes.
  state text not null check (state = any('{uploading,ready,discarded}'::text[])),
  -- These four are set as the file becomes ready.
  size bigint not null default 0,
  sha256 text not null default '',
  media_type text not null default '',
  is_text boolean not null default false,
  -- Where the bytes are. The key is never used twice, though the id of a failed upload may be.
  store text not null,
  store_key uuid not null,
  created_at timestamptz not null,
  -- When the sweeper next looks at the file. It is null once the sweeper has seen the file attached.
  sweep_at timestamptz,
  -- Until then the row stays, also when its file is discarded: its id must remain taken, or bytes may still arrive.
  keep_row_until timestamptz not null default '2000-01-01'
);
create index files_by_workspace on tasks.files (workspace_id, id);
create index files_to_sweep on tasks.files (sweep_at) where sweep_at is not null;
create index files_unattached on tasks.files (workspace_id) where sweep_at is not null;

-- The bytes of the files whose store is Postgres.
create table tasks.file_chunks (
  store_key uuid not null,
  -- The place in the file of the chunk's first byte.
  start bigint not null,
  data bytea not null,
  primary key (store_key, start)
);
-- Compressing would cost more time than all the rest of an upload, and large files are often compressed already.
alter table tasks.file_chunks alter column data set storage external;

-- What each file counts against the workspace that uploaded it, and against each that has passed it on.
-- An unfinished upload is charged for the room that it has reserved.
create table tasks.file_charges (
  file_id uuid not null references tasks.files on update cascade on delete cascade,
  workspace_id uuid not null,
  bytes bigint not null,
  primary key (file_id, workspace_id)
);
create index file_charges_by_workspace on tasks.file_charges (workspace_id, file_id);

-- The files whose attachments have changed since the sweeper saw them. A file may be here many times, so that two
-- changes never wait for each other.
create table tasks.changed_files (
  file_id uuid not null references tasks.files on update cascade on delete cascade
);
create index changed_files_by_file on tasks.changed_files (file_id);

select tasks.lock_for_migration('tasks.tasks', 'tasks.messages');

-- Whoever attaches a file first locks its row for share, and finds it ready. The sweeper locks it for update.
create table tasks.attachments (
  file_id uuid not null references tasks.files,
  part text not null check (part = any('{request,result,message}'::text[])),
  -- A request and a result have the first, and a message has the second.
  task_id uuid references tasks.tasks on delete cascade,
  message_id uuid references tasks.messages on delete cascade,
  -- The file's place among those of its step.
  position integer not null,
  -- The workspace that passed the file on, or nil once that has been deleted.
  workspace_id uuid not null,
  check (case when part = 'message' then message_id is not null else task_id is not null and message_id is null end)
);
create index attachments_by_file on tasks.attachments (file_id, workspace_id);
create index attachments_by_task on tasks.attachments (task_id) where task_id is not null;
create index attachments_by_message on tasks.attachments (message_id) where message_id is not null;

-- +goose StatementBegin
-- The constant stands for a file's rows and their indexes, so that empty files fill a plan too.
create function tasks.file_bytes(size bigint) returns bigint language sql immutable as $$
  select 512 + size
$$;

create function tasks.count_file_charge() returns trigger language plpgsql as $$
begin
  insert into tasks.storage as own
  values (
    coalesce(new.workspace_id, old.workspace_id), pg_backend_pid(), coalesce(new.bytes, 0) - coalesce(old.bytes, 0))
  on conflict (workspace_id, shard) do update set bytes = own.bytes + excluded.bytes;
  return null;
end
$$;

-- A charge begins with the attachment, so that a plan's limit is exact. The sweeper ends it.
create function tasks.note_added_attachments() returns trigger language plpgsql as $$
begin
  insert into tasks.file_charges (file_id, workspace_id, bytes)
  select distinct a.file_id, a.workspace_id, tasks.file_bytes(f.size)
  from added a join tasks.files f on f.id = a.file_id
  where a.workspace_id <> '00000000-0000-0000-0000-000000000000'
  order by 1, 2
  on conflict do nothing;
  insert into tasks.changed_files select distinct a.file_id from added a;
  return null;
end
$$;

-- This is for each row, so that the cascade from a task without files does not call it.
create function tasks.note_deleted_attachment() returns trigger language plpgsql as $$
begin
  insert into tasks.changed_files values (old.file_id);
  return null;
end
$$;
-- +goose StatementEnd

create trigger count_changed after insert or update or delete on tasks.file_charges
  for each row execute function tasks.count_file_charge();

create trigger note_added after insert on tasks.attachments
  referencing new table as added for each statement execute function tasks.note_added_attachments();
create trigger note_changed after update on tasks.attachments
  referencing new table as added for each statement execute function tasks.note_added_attachments();
create trigger note_deleted after delete on tasks.attachments
  for each row execute function tasks.note_deleted_attachment();
