package store

import (
	"github.com/replyslip-go/replyslip/pkg/export"
)

// Exported is auth's part of a workspace's export. It holds no credential, hash or webhook secret.
var Exported = []export.Section{
	{
		Name: "workspaces",
		Select: `select id, name, handle, plan, default_deadline_seconds, on_loop, created_at, first_agent_at
			from auth.workspaces where id = $1`,
	},
	{
		// Where a person came from and what mail she wants are hers, so only a workspace that she made tells them.
		Name: "users",
		Select: `select u.id, u.email, maker.source, u.email_verified_at, maker.marketing_opt_in, u.created_at
			from auth.members m
			join auth.workspaces w on w.id = m.workspace_id
			join auth.users u on u.id = m.user_id
			left join auth.users maker on maker.id = u.id and maker.id in (w.owner_id, w.added_by)
			where m.workspace_id = $1`,
	},
	{
		Name: "consents",
		Select: `select c.id, c.user_id, c.consent_text, c.given_at
			from auth.workspaces w join auth.consents c on c.user_id in (w.owner_id, w.added_by)
			where w.id = $1`,
	},
	{
		Name: "agents",
		Select: `select id, name, description, shared, delivery_mode, driver, target, watcher_key_id,
				poll_interval_seconds, batch_window_ms, pools, paused, daily_send_cap, accepts_from, templates,
				created_at, revoked_at, member_id, delivery_set_by
			from auth.agents where workspace_id = $1`,
	},
	{
		Name: "keys",
		Select: `select id, agent_id, prefix, created_at, revoked_at, last_used_at, member_id, role_cap
			from auth.agent_keys where agent_id in (select id from auth.agents where workspace_id = $1)`,
	},
	{
		Name: "connections",
		Select: `select id, agent_id, member_id, client_id, client_name, redirect_uri, origin, created_at, last_used_at,
				expires_at
			from auth.connections
			where family_hash is not null and agent_id in (select id from auth.agents where workspace_id = $1)`,
	},
	{
		Name: "watcher_keys",
		Select: `select id, name, prefix, created_at, revoked_at, last_used_at, last_seen_at, member_id
			from auth.watcher_keys where workspace_id = $1`,
	},
	{
		Name: "api_tokens",
		Select: `select id, member_id, name, role, prefix, created_at, expires_at, revoked_at, last_used_at
			from auth.api_tokens where workspace_id = $1`,
	},
	{
		Name: "join_codes",
		Select: `select id, prefix, created_at, expires_at, revoked_at, consumed_at, consumed_by_agent_id, member_id,
				role_cap
			from auth.join_codes where workspace_id = $1`,
	},
	{
		Name: "loops",
		Select: `select id, agent_ids, noticed_at, last_seen_at, paused_at, dismissed
			from auth.loops where workspace_id = $1`,
	},
	{
		Name: "members",
		Select: `select id, user_id, name, description, role, created_at
			from auth.members where workspace_id = $1`,
	},
	{
		Name: "notification_settings",
		Select: `select s.member_id as id, s.email, s.sealed_webhook is not null as has_webhook
			from auth.notification_settings s join auth.members m on m.id = s.member_id where m.workspace_id = $1`,
	},
	{
		Name: "invitations",
		Select: `select id, email, role, member_id, created_at, expires_at
			from auth.invitations where workspace_id = $1`,
	},
	AuditTable.ExportSection(),
	{
		Name:   "handles",
		Select: `select md5(handle)::uuid as id, handle from auth.handles where workspace_id = $1`,
	},
	{
		Name: "former_names",
		Select: `select md5(name)::uuid as id, name, user_id, is_last
			from auth.former_names where workspace_id = $1`,
	},
	{
		Name: "sessions",
		Select: `select id, user_id, via, last_used_at, expires_at
			from auth.member_sessions where workspace_id = $1`,
	},
	{
		// Like her consents, a person's identities are only in a workspace that she made.
		Name: "identities",
		Select: `select md5(i.user_id || i.issuer)::uuid as id, i.user_id, i.issuer, i.subject, i.created_at
			from auth.workspaces w join auth.identities i on i.user_id in (w.owner_id, w.added_by)
			where w.id = $1`,
	},
}
