-- +goose Up
create table tasks.schedules (
  id uuid primary key,
  workspace_id uuid not null,
  -- Counts the changes that people have made. A tick counts only if it was prepared from the present revision.
  revision integer not null,
  name text not null,
  cron text not null,
  timezone text not null,
  overlap text not null,
  status text not null,
  -- These two repeat the task's, so that a list need not read it.
  recipient text not null,
  title text not null,

  -- Whoever last changed it, and the API token with which she did.
  member_id uuid not null,
  member_name text not null,
  token_id uuid,
  token_name text not null,

  -- The tick that is owed next. Both are null unless the schedule is active.
  next_at timestamptz,
  -- When a replica next takes that tick up. It is later than next_at while one is trying.
  due_at timestamptz,

  -- Why it has stopped or is failing. It is empty while all is well.
  problem text not null default '',
  -- The sender has been told since the trouble began.
  told boolean not null default false,
  told_at timestamptz,

  created_at timestamptz not null,
  updated_at timestamptz not null
);
create unique index schedules_by_name on tasks.schedules (workspace_id, lower(name));
create index schedules_due on tasks.schedules (due_at) where due_at is not null;

-- A schedule's task can be large, so it has a row of its own.
create table tasks.scheduled_requests (
  schedule_id uuid primary key references tasks.schedules on delete cascade,
  -- The arguments of create_task, but for the two that hold the sender's own JSON.
  arguments jsonb not null,
  result_schema json,
  input json,
  files json
);

create table tasks.schedule_runs (
  position bigint generated always as identity primary key,
  schedule_id uuid not null references tasks.schedules on delete cascade,
  -- Equal skips or refusals in a row share one row, which has the time of the latest.
  at timestamptz not null,
  ticks integer not null default 1,
  outcome text not null,
  reason text not null,
  manual boolean not null,
  -- The task may have been deleted since.
  task_id uuid,
  -- What the schedule has last seen of its task: open or stalled. It is null once it has seen the task closed.
  seen text
);
create index schedule_runs_by_schedule on tasks.schedule_runs (schedule_id, position);
create index schedule_runs_unfinished on tasks.schedule_runs (schedule_id) where seen is not null;

select tasks.lock_for_migration('tasks.tasks', 'tasks.attachments');

-- The schedule may have been deleted since.
alter table tasks.tasks add column schedule_id uuid;

-- The old checks imply the new ones, so the table need not be read.
alter table tasks.attachments
  add column schedule_id uuid references tasks.schedules on delete cascade,
  drop constraint attachments_part_check,
  add constraint attachments_part_check check (part = any('{request,result,message,schedule}'::text[])) not valid,
  drop constraint attachments_check,
  add constraint attachments_check check (case part
    when 'message' then message_id is not null
    when 'schedule' then schedule_id is not null
    else task_id is not null and message_id is null end) not valid;
create index attachments_by_schedule on tasks.attachments (schedule_id) where schedule_id is not null;
