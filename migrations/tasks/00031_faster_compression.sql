-- +goose Up
select tasks.lock_for_migration('tasks.tasks');

-- Postgres's default, pglz, takes longer over a large result than all the rest of its completion. Stored values stay
-- as they are. A Postgres that was built without lz4 keeps its default.
-- +goose StatementBegin
do $$
begin
  alter table tasks.tasks
    alter column result set compression lz4,
    alter column input set compression lz4;
exception when feature_not_supported then
  null;
end
$$;
-- +goose StatementEnd
