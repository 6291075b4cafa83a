-- +goose Up
select wakes.lock_for_migration('wakes.outbox');

-- An A2A push has 'a2a' as its channel and its way, and the task's new state as its reason.
-- Its agent_id is made from the sender's and names no agent. So one sender's pushes share a lane, and nothing that
-- looks at an agent's wakes, in any release, finds them.
alter table wakes.outbox
  drop constraint outbox_channel_check,
  add constraint outbox_channel_check check (channel in ('webhook', 'local', 'person', 'a2a')) not valid,
  -- The id of the push's setting within its task, and a copy of its target. The history keeps neither.
  add column push_setting_id text,
  add column sealed_target bytea;

-- A dispatcher of 0.1.0 finds no agent for a push either, so it must not be able to finish one.
drop trigger keep_wakes_of_people on wakes.outbox;
create trigger keep_wakes_without_agent before delete on wakes.outbox
for each row when (
  old.channel = any('{person,a2a}'::text[]) and current_setting('replyslip.knows_people', true) is distinct from 'on')
execute function wakes.keep_row();
