-- +goose Up
select auth.lock_for_migration('auth.agents');

-- The kinds of task that the agent does, as names of its workspace's templates.
-- The tasks service owns those, so a name stays here when its template is deleted.
alter table auth.agents add column templates text[] not null default '{}';
