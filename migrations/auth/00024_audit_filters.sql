-- +goose Up
-- One index for each way in which the log's filters can match. Release 0.1.0 writes no entry, so it waits for none.
create index audit_entries_by_action on auth.audit_entries (workspace_id, action, at, id);
create index audit_entries_by_actor_id on auth.audit_entries (workspace_id, actor_id, action, at, id);
create index audit_entries_by_actor_name on auth.audit_entries (workspace_id, lower(actor_name), action, at, id)
  include (actor_name);
create index audit_entries_by_maker_id on auth.audit_entries (workspace_id, maker_id, action, at, id)
  where maker_id <> '';
create index audit_entries_by_maker_name on auth.audit_entries (workspace_id, maker_name, action, at, id)
  where maker_name <> '';
