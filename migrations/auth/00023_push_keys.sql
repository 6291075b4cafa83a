-- +goose Up
-- The key under which a workspace's A2A push targets are encrypted. Other schemas store those, so a rotation of
-- ENCRYPTION_KEY could not reach them. It encrypts this key anew instead.
create table auth.push_keys (
  workspace_id uuid primary key references auth.workspaces on delete cascade,
  sealed_key bytea not null
);
