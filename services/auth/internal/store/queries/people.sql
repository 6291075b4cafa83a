-- name: FindPerson :one
-- Finds a member by her present name, or by one that she has given up.
select m.* from auth.members m
where m.workspace_id = @workspace_id and (m.name = @name or m.user_id = (
  select f.user_id from auth.former_names f where f.workspace_id = @workspace_id and f.name = @name));

-- name: LookUpPerson :one
select * from auth.members where id = @id;

-- name: ListPeople :many
select * from auth.members where workspace_id = @workspace_id order by name;

-- name: RaiseMemberEpoch :one
update auth.members set epoch = epoch + 1 where id = @id returning epoch;

-- name: ListPartyIDs :many
-- All who can be a party to a workspace's tasks.
select a.id from auth.agents a where a.workspace_id = @workspace_id
union all
select m.id from auth.members m where m.workspace_id = @workspace_id;

-- name: LookUpSender :one
-- The token's columns are null unless it is a live token of the member's.
select m.user_id, m.workspace_id, m.name, m.role, t.name as token_name, t.role as token_role,
  w.plan, coalesce(w.handle, '')::text as handle,
  coalesce(w.default_deadline_seconds, 0)::integer as default_deadline_seconds
from auth.members m
join auth.workspaces w on w.id = m.workspace_id
left join auth.api_tokens t on t.id = sqlc.narg(token_id)::uuid and t.member_id = m.id
  and t.revoked_at is null and coalesce(t.expires_at > @now::timestamptz, true)
where m.id = @member_id;
