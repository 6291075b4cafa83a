-- +goose Up
select tasks.lock_for_migration('tasks.tasks');

alter table tasks.tasks
  -- 0 means that the task is not retried.
  add column max_attempts integer not null default 0,
  add column retry_delay_seconds integer not null default 0,
  -- The attempts that have ended with the task still open. The list says why, until a workspace deletes its side.
  add column failed_attempts integer not null default 0,
  add column earlier_attempts json,
  -- The failure that has closed the task was a retryable one.
  add column retryable boolean not null default false,

  -- While a task is held, its recipient sees nothing of it. The sweeper ends the hold at not_before.
  add column not_before timestamptz,
  add column held boolean not null default false,
  -- How often the task has been released or retried.
  add column returns integer not null default 0,

  -- -1 is low, 0 normal, 1 high and 2 urgent.
  add column priority integer not null default 0,
  -- The earlier task may have been deleted since.
  add column follows uuid,

  -- The recipient's latest report of its progress.
  add column report_note text,
  add column report_percent integer,
  add column reported_at timestamptz,

  -- Release 0.1.0 knows no holds, no attempts and no lease outside a pool. While a task has any of them, later releases
  -- copy its revision to this column. 0.1.0 does not, so the check fails whatever it would write.
  -- It can still end the task for a revocation, whose other tasks would otherwise be held up.
  add column vouched_revision integer,
  -- The check passes where the column is null, so the table need not be read.
  add constraint job_needs_a_newer_release check (
    revision = vouched_revision or coalesce(fail_code, '') like '%revoked') not valid;

-- No row has either text yet, so the totals stay right.
create or replace function tasks.progress_bytes(t tasks.tasks) returns integer language sql stable as $$
  select t.result_bytes + t.answers_bytes + t.event_bytes
    + coalesce(octet_length(t.question), 0) + coalesce(octet_length(t.fail_reason), 0)
    + coalesce(octet_length(t.result_files::text), 0)
    + coalesce(octet_length(t.earlier_attempts::text), 0) + coalesce(octet_length(t.report_note), 0)
$$;

-- Says whether the member was the last to have a pool's task, and another has just been offered it first.
create function tasks.prefers_another(t tasks.tasks, member uuid) returns boolean language sql immutable as $$
  select coalesce(t.former_holders[cardinality(t.former_holders)] = member, false)
    and t.next_offer_at is not null and cardinality(t.offered_to) = 1 and t.offered_to[1] <> member
$$;

-- +goose StatementBegin
create function tasks.forget_attempts_and_report() returns trigger language plpgsql as $$
begin
  new.earlier_attempts := null;
  new.report_note := null;
  new.report_percent := null;
  new.reported_at := null;
  return new;
end
$$;
-- +goose StatementEnd

-- Like the answers, these go when either workspace deletes its side of a guest's task.
-- This is a trigger so that it also follows a deletion by release 0.1.0. No other statement sets its columns.
create trigger forget_attempts_and_report before update of from_workspace_id, to_workspace_id on tasks.tasks
  for each row when ('00000000-0000-0000-0000-000000000000' in (new.from_workspace_id, new.to_workspace_id))
  execute function tasks.forget_attempts_and_report();
