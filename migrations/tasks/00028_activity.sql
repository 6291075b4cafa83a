-- +goose Up
-- The counters behind the overview and the statistics. Package rollup fills them in the background, so that a send and
-- a completion write nothing here. All these tables may be emptied together, and are then filled again.

-- What was sent before counted_until is in the counters, apart from uncounted_tasks. There is one row at most.
create table tasks.rollup (
  only_row boolean primary key default true check (only_row),
  counted_until timestamptz not null,
  -- When the counters were last compared with a count of the rows.
  checked_at timestamptz not null
);

create table tasks.activity_counts (
  workspace_id uuid not null,
  counter text not null,
  start timestamptz not null,
  agent_id uuid not null,
  count bigint not null,
  primary key (workspace_id, counter, start, agent_id)
);
create index activity_counts_by_start on tasks.activity_counts (counter, start);
create index activity_counts_at_zero on tasks.activity_counts (workspace_id) where count = 0;

-- What has yet to be added to activity_counts. It has no key, so that two deletions never wait for each other.
create table tasks.activity_changes (like tasks.activity_counts);
create index activity_changes_by_start on tasks.activity_changes (counter, start);

-- The tasks that were unfinished when counted_until passed them, once for each workspace whose overview has them.
-- A foreign key would add work to every change of a task.
create table tasks.uncounted_tasks (
  task_id uuid not null,
  workspace_id uuid not null,
  start timestamptz not null,
  primary key (task_id, workspace_id)
);
create index uncounted_tasks_by_workspace on tasks.uncounted_tasks (workspace_id, start);

-- The replicas whose clocks are behind the database's. counted_until waits for them.
create table tasks.slow_clocks (
  replica_id uuid primary key,
  reading timestamptz not null,
  seen_at timestamptz not null
);

create function tasks.counted_until() returns timestamptz language sql stable as $$
  select coalesce((select r.counted_until from tasks.rollup r), 'epoch')
$$;

-- The start of a time's hour or day in UTC, whatever the session's time zone.
create function tasks.start_of(span interval, at timestamptz) returns timestamptz language sql immutable as $$
  select date_bin(span, at, 'epoch')
$$;

-- These two functions say which counters a row adds 1 to. Only active_agents has an agent.
-- The overview's counters are named after a status, and go by the hour of sending. The statistics' go by the day.
-- +goose StatementBegin
create function tasks.task_counters(t tasks.tasks)
returns table (workspace_id uuid, counter text, start timestamptz, agent_id uuid) language sql immutable as $$
  select c.workspace_id, c.counter, tasks.start_of(c.span, c.at),
    coalesce(c.agent_id, '00000000-0000-0000-0000-000000000000')
  from (values
    (t.to_workspace_id, t.status, interval '1 hour', t.created_at, null::uuid, true),
    (t.from_workspace_id, t.status, '1 hour', t.created_at, null, t.share_id is not null),
    (t.from_workspace_id, 'tasks_created', '1 day', t.created_at, null, true),
    (t.from_workspace_id, case t.status when 'done' then 'tasks_completed' else 'tasks_failed' end,
      '1 day', t.completed_at, null, t.completed_at is not null),
    (t.from_workspace_id, 'active_agents', '1 day', t.created_at, t.from_agent_id, t.from_name not like 'person:%'),
    (t.to_workspace_id, 'active_agents', '1 day', t.created_at, t.to_agent_id,
      t.to_name not like 'person:%' and t.to_agent_id <> '00000000-0000-0000-0000-000000000000')
  ) as c (workspace_id, counter, span, at, agent_id, applies)
  where c.applies
$$;

create function tasks.message_counters(m tasks.messages)
returns table (workspace_id uuid, counter text, start timestamptz, agent_id uuid) language sql immutable as $$
  select m.workspace_id, c.counter, tasks.start_of('1 day', m.created_at),
    coalesce(c.agent_id, '00000000-0000-0000-0000-000000000000')
  from (values
    ('messages_sent', null::uuid, true),
    ('active_agents', m.from_agent_id, m.from_name not like 'person:%'),
    ('active_agents', m.to_agent_id,
      m.to_name not like 'person:%' and m.to_agent_id <> '00000000-0000-0000-0000-000000000000')
  ) as c (counter, agent_id, applies)
  where c.applies
$$;

-- No index of tasks starts with the time. So this lists the workspaces in tasks_by_workspace, with one step for each.
create function tasks.receiving_workspaces() returns setof uuid language sql stable as $$
  with recursive found (id) as (
    (select t.to_workspace_id from tasks.tasks t order by 1 limit 1)
    union all
    select (select t.to_workspace_id from tasks.tasks t where t.to_workspace_id > found.id order by 1 limit 1)
    from found where found.id is not null
  )
  select id from found where id is not null
$$;

-- The roll-up holds this lock exclusively. So it either sees a deletion, or the deletion sees what it has counted.
create function tasks.hold_rollup() returns timestamptz language plpgsql volatile as $$
begin
  perform pg_advisory_xact_lock_shared(8, 0);
  return tasks.counted_until();
end
$$;

create function tasks.uncount_deleted_tasks() returns trigger language plpgsql as $$
declare
  counted_until timestamptz := tasks.hold_rollup();
begin
  insert into tasks.activity_changes
  select c.*, -count(*) from deleted t, tasks.task_counters(t) c
  where t.created_at < counted_until and not exists (select from tasks.uncounted_tasks u where u.task_id = t.id)
  group by 1, 2, 3, 4;
  return null;
end
$$;

create function tasks.uncount_deleted_messages() returns trigger language plpgsql as $$
declare
  counted_until timestamptz;
begin
  -- The cascade from each deleted task calls this, and most have no messages.
  if not exists (select from deleted) then
    return null;
  end if;
  counted_until := tasks.hold_rollup();
  insert into tasks.activity_changes
  select c.*, -count(*) from deleted m, tasks.message_counters(m) c where m.created_at < counted_until
  group by 1, 2, 3, 4;
  return null;
end
$$;

create function tasks.recount_task() returns trigger language plpgsql as $$
declare
  counted_until timestamptz := tasks.hold_rollup();
begin
  if old.created_at < counted_until and not exists (select from tasks.uncounted_tasks u where u.task_id = old.id) then
    insert into tasks.activity_changes
    select c.*, -1 from tasks.task_counters(old) c
    union all
    select c.*, 1 from tasks.task_counters(new) c;
  end if;
  return null;
end
$$;
-- +goose StatementEnd

select tasks.lock_for_migration('tasks.tasks', 'tasks.messages');

-- What has been sent since counted_until. task_id is null for a message.
create view tasks.recent_activity as
select t.id as task_id, t.created_at as sent_at, t.status in ('open', 'needs_info') as unfinished,
  c.workspace_id::uuid as workspace_id, c.counter::text as counter, c.start::timestamptz as start,
  c.agent_id::uuid as agent_id
from tasks.tasks t, tasks.task_counters(t) c
where t.to_workspace_id = any(array(select tasks.receiving_workspaces()))
  and t.status = any('{open,needs_info,done,failed}'::text[]) and t.created_at >= (select tasks.counted_until())
union all
select null, m.created_at, false, c.workspace_id::uuid, c.counter::text, c.start::timestamptz, c.agent_id::uuid
from tasks.messages m, tasks.message_counters(m) c
where m.created_at >= (select tasks.counted_until());

-- The sum of these rows for a counter is its present value, however far the roll-up has come.
create view tasks.activity as
select workspace_id, counter, start, agent_id, count from tasks.activity_counts
union all
select workspace_id, counter, start, agent_id, count from tasks.activity_changes
union all
select workspace_id, counter, start, agent_id, 1::bigint from tasks.recent_activity
union all
select c.workspace_id::uuid, c.counter::text, c.start::timestamptz, c.agent_id::uuid, 1::bigint
from tasks.tasks t, tasks.task_counters(t) c
where t.id = any(array(select u.task_id from tasks.uncounted_tasks u));

-- These are triggers so that they also follow cascades, and release 0.1.0. The counters of a closed task change in only
-- one way: a workspace deletes its side. No other statement sets those columns.
create trigger uncount_deleted after delete on tasks.tasks
  referencing old table as deleted for each statement execute function tasks.uncount_deleted_tasks();
create trigger recount after update of from_workspace_id, to_workspace_id on tasks.tasks
  for each row execute function tasks.recount_task();
create trigger uncount_deleted after delete on tasks.messages
  referencing old table as deleted for each statement execute function tasks.uncount_deleted_messages();
