package main

import (
	"time"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// storedRows numbers the rows $2 to $3 of $1, which are spread over the last $4. Their ids rise with their times.
const storedRows = `
	with agents as (
		select array_agg(id order by name) as ids, array_agg(name order by name) as names,
			min(workspace_id::text)::uuid as home
		from auth.agents
	), owner as (
		select id as owner_id, name as owner_name from auth.members
	), timed as (
		select n, now() - $4::interval * (1 - n::float / $1::integer) as at
		from generate_series($2::integer, $3::integer) as n
	), stored as (
		select n, at,
			(lpad(to_hex((date_part('epoch', at) * 1000)::bigint), 12, '0') || lpad(to_hex($1), 12, '0')
				|| lpad(to_hex(n), 8, '0'))::uuid as id
		from timed
	)`

// insertTasks has each of the 20 agents send to the next. One task in 17 failed, and one in three took five minutes.
// One in 50 went to the owner, and 500 of hers are still open.
const insertTasks = storedRows + `
	insert into tasks.tasks (
		id, anchor_id, from_workspace_id, to_workspace_id, from_agent_id, from_name,
		to_agent_id, to_name, title, description, result_schema, assert_formats,
		status, result, result_bytes, fail_code, created_at, updated_at, quiet_since, completed_at)
	select id, id, home, home, ids[1 + n % 20], names[1 + n % 20],
		case when n % 50 = 0 then owner_id else ids[1 + (n + 1) % 20] end,
		case when n % 50 = 0 then 'person:' || owner_name else names[1 + (n + 1) % 20] end,
		'Stored task ' || n, $5, $6::json, false,
		status, case status when 'done' then '{"answer":"ok"}'::json end, case status when 'done' then 15 else 0 end,
		case status when 'failed' then 'declined' end,
		at, case status when 'open' then at else ended end, at, case when status <> 'open' then ended end
	from agents, owner, stored, lateral (
		select case when n % ($1 / 500) = 0 then 'open' when n % 17 = 0 then 'failed' else 'done' end as status,
			least(now(), at + case when n % 3 = 0 then interval '5 min' else interval '5 s' end) as ended
	) as outcome`

// insertBacklog adds open tasks of every priority for the pool backlog.
const insertBacklog = storedRows + `
	insert into tasks.tasks (
		id, anchor_id, from_workspace_id, to_workspace_id, from_agent_id, from_name, to_agent_id, to_name, pool,
		title, description, result_schema, assert_formats, status, priority, lease_seconds,
		created_at, updated_at, quiet_since)
	select id, id, home, home, ids[1], names[1], '00000000-0000-0000-0000-000000000000', 'pool:backlog', 'backlog',
		'Waiting task ' || n, $5, $6::json, false, 'open', n % 4 - 1, 3600, at, at, at
	from agents, stored`

// insertMessages adds messages that have been read. One in ten went to the owner.
const insertMessages = storedRows + `
	insert into tasks.messages (
		id, workspace_id, from_agent_id, from_name, to_agent_id, to_name, body, created_at, read_at)
	select id, home, ids[1 + n % 20], names[1 + n % 20],
		case when n % 10 = 0 then owner_id else ids[1 + (n + 1) % 20] end,
		case when n % 10 = 0 then 'person:' || owner_name else names[1 + (n + 1) % 20] end,
		'Stored message ' || n, at, at
	from agents, owner, stored`

// selectEntries makes entries of the actions $5 by the owner, her token and the agents in turn.
const selectEntries = `
	select id, home, at, (array['person', 'token', 'agent'])[1 + n % 3],
		(array[owner_id, home, ids[1 + n % 20]])[1 + n % 3], (array[owner_name, 'CI', names[1 + n % 20]])[1 + n % 3],
		case when n % 3 = 1 then owner_id::text else '' end, case when n % 3 = 1 then owner_name else '' end,
		($5::text[])[1 + n / 60 % cardinality($5::text[])], 'agent', ids[1], names[1], '{}', '192.0.2.7'
	from agents, owner, stored`

// storedActions are the actions of the stored entries, by their schema.
var storedActions = map[string][]audit.Action{
	"auth":  {audit.SignedIn, audit.SignedOut, audit.AgentCreated, audit.AgentUpdated, audit.KeyRevoked},
	"tasks": {audit.TemplateUpdated, audit.TaskAnswered, audit.TaskCancelled},
}

func (h *history) exec(sql string, args ...any) {
	_, err := h.db.Exec(h.ctx, sql, args...)
	h.check(err)
}

// store runs an insert of storedRows in two halves at once.
func (h *history) store(insert string, count int, span time.Duration, args ...any) {
	h.together(2, 2, func(half int) {
		rows := []any{count, half*count/2 + 1, (half + 1) * count / 2, span}
		h.exec(insert, append(rows, args...)...)
	})
}

// storePast adds six days of tasks, with a tenth as many messages and entries of the audit log.
func (h *history) storePast() {
	const span = 6 * 24 * time.Hour
	h.store(insertTasks, h.tasks, span, description, resultSchema)
	h.store(insertMessages, h.tasks/10, span)
	for schema, actions := range storedActions {
		names := rpc.Map(actions, func(action audit.Action) string { return action.Name })
		h.store(storedRows+"insert into "+schema+".audit_entries"+selectEntries, h.tasks/20, span, names)
	}
	h.exec("vacuum analyze")
}

// storeBacklog adds a twentieth as many tasks, which have just been sent to a pool.
func (h *history) storeBacklog() {
	h.store(insertBacklog, h.tasks/20, time.Second, description, resultSchema)
	h.exec("vacuum analyze tasks.tasks")
}

// awaitRollup returns once the counters have all that they take, which is what is over three minutes old.
func (h *history) awaitRollup(storedAt time.Time) {
	for {
		var countedUntil time.Time
		h.check(h.db.QueryRow(h.ctx, "select tasks.counted_until()").Scan(&countedUntil))
		if storedAt.Sub(countedUntil) < 3*time.Minute+10*time.Second {
			return
		}
		h.rest(100 * time.Millisecond)
	}
}
