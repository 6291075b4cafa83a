-- +goose NO TRANSACTION
-- +goose Up
-- For the roll-up. A build that was cut short leaves an index that cannot be used, so it is dropped first.
drop index concurrently if exists tasks.messages_by_age;
create index concurrently messages_by_age on tasks.messages (created_at);
