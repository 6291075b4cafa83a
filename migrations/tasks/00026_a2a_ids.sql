-- +goose Up
select tasks.lock_for_migration('tasks.tasks');

-- These are the ids that an A2A client has chosen. A task without a context has its own id as its context.
alter table tasks.tasks add column a2a_context_id text, add column a2a_message_id text;
