-- +goose NO TRANSACTION
-- +goose Up
-- This takes the place of tasks_on_offer. Release 0.1.0 then claims through tasks_by_workspace, which has its order.
drop index concurrently if exists tasks.tasks_on_offer_by_priority;
create index concurrently tasks_on_offer_by_priority
  on tasks.tasks (to_workspace_id, pool, priority desc, created_at, id)
  where pool is not null and lease_id is null and status = 'open' and not held;
drop index concurrently if exists tasks.tasks_on_offer;

-- A plain task stays out of this. Those of normal priority are claimed through tasks_by_recipient.
drop index concurrently if exists tasks.tasks_by_name_with_priority;
create index concurrently tasks_by_name_with_priority on tasks.tasks (to_agent_id, priority desc, created_at, id)
  where priority <> 0 and pool is null and lease_id is null and status = 'open' and not held;

drop index concurrently if exists tasks.tasks_by_earlier;
create index concurrently tasks_by_earlier on tasks.tasks (follows, created_at, id) where follows is not null;

-- Says whether the reader may read a task's request and result, with their files, because it has one that follows it.
-- The later task's sender must still be a party, which a holder that has lost its lease is not.
-- Nor does a later task give away one that still waits for its first not_before.
create or replace function tasks.reads_as_follower(earlier_id uuid, reader_id uuid) returns boolean
language sql stable as $$
  select exists (
    select from tasks.tasks earlier join tasks.tasks later on later.follows = earlier.id
    where earlier.id = earlier_id and later.to_agent_id = reader_id and not later.held
      and later.from_agent_id in (earlier.from_agent_id, earlier.to_agent_id)
      and not (earlier.held and earlier.returns = 0 and earlier.completed_at is null))
$$;
