package store

import "github.com/replyslip-go/replyslip/pkg/export"

// Exported is this service's part of a workspace's export. It shows no more of another workspace than the API does.
// In each query, $1 is the workspace's id.
var Exported = []export.Section{
	{Name: "offers", Select: `
		select id, agent_id, name, description, result_schema, input_schema, expect_files, accepts_files, created_at
		from tasks.offers where workspace_id = $1`},
	{Name: "templates", Select: `
		select md5(name)::uuid as id, name, description, result_schema, input_schema, expect_files,
			created_at, updated_at
		from tasks.templates where workspace_id = $1`},
	{Name: "schedules", Select: `
		select s.id, name, cron, timezone, overlap, status, problem, member_id, member_name, token_name, next_at,
			arguments as task, result_schema, input, files, created_at, updated_at,
			array(select json_build_object('at', n.at, 'outcome', n.outcome, 'ticks', n.ticks, 'manual', n.manual,
				'task_id', n.task_id, 'reason', n.reason) from tasks.schedule_runs n
				where n.schedule_id = s.id order by n.position) as runs
		from tasks.schedules s join tasks.scheduled_requests r on r.schedule_id = s.id where workspace_id = $1`},
	{Name: "groups", Select: `
		select id, agent_id, join_rule as "join", quorum, size, done, failed, status, created_at, settled_at,
			agree_on, agreed, case when agree_on is not null then coalesce(tally, '[]') end as tally
		from tasks.groups where workspace_id = $1`},
	{Name: "shares", Select: `
		select id, agent_id, guest_workspace_id, guest_handle, status, daily_cap, offer_ids, created_at, updated_at
		from tasks.shares where workspace_id = $1`},
	{Name: "tasks", Select: `
		select id, from_name as "from", to_name as "to", from_agent_id, to_agent_id, from_handle, to_handle,
			offer_name as offer, title, description, result_schema, assert_formats,
			status, result, question, answers, fail_code, fail_reason, input, input_schema, pool, group_id,
			files, result_files, expect_files,
			nullif(max_attempts, 0) as max_attempts, nullif(retry_delay_seconds, 0) as retry_delay_seconds,
			case when max_attempts > 0 then failed_attempts + 1 end as attempt, retryable,
			array(select json_build_object('agent', a->'agent', 'reason', a->'reason', 'failed_at', a->'failed_at')
				from json_array_elements(earlier_attempts) a) as earlier_attempts,
			(array['low', 'normal', 'high', 'urgent'])[priority + 2] as priority, not_before, follows,
			case when to_workspace_id = $1 and reported_at is not null then
				json_build_object('note', report_note, 'percent', report_percent, 'at', reported_at) end as report,
			case when from_workspace_id = $1 then parent_id end as parent_id,
			case when from_workspace_id = $1 then schedule_id end as schedule_id,
			a2a_context_id, a2a_message_id,
			case when (closed_by->>'workspace_id')::uuid = $1 then closed_by - 'workspace_id'
				else closed_by - array['id', 'name', 'workspace_id'] end as closed_by,
			read_at, deadline_at, created_at, updated_at, completed_at,
			array(select json_build_object('at', e.at, 'kind', e.kind, 'details', e.details) from tasks.events e
				where e.task_id = t.id and t.to_workspace_id = $1 order by e.position) as events
		from tasks.tasks t where to_workspace_id = $1 or from_workspace_id = $1 and share_id is not null`},
	// A setting's target is left out, like a webhook's secrets.
	{Name: "push_settings", Select: `
		select md5(task_id || id)::uuid as id, task_id, id as name, created_at
		from tasks.push_settings where workspace_id = $1`},
	{Name: "messages", Select: `
		select id, task_id, from_name as "from", to_name as "to", from_agent_id, to_agent_id, body, files, created_at
		from tasks.messages where workspace_id = $1`},
	// These are the workspace's uploads, and the files of the schedules, tasks and messages above.
	{Name: "files", Select: `
		select id, name, size, sha256, media_type,
			case when workspace_id = $1 then uploader_id end as uploader_id,
			case when workspace_id = $1 then created_at end as created_at
		from tasks.files where state = 'ready' and id in (
			select id from tasks.files where workspace_id = $1
			union all
			select a.file_id from tasks.attachments a join tasks.schedules s on s.id = a.schedule_id
			where s.workspace_id = $1
			union all
			select a.file_id from tasks.attachments a join tasks.tasks t on t.id = a.task_id
			where a.part <> 'message'
				and (t.to_workspace_id = $1 or t.from_workspace_id = $1 and t.share_id is not null)
			union all
			select a.file_id from tasks.attachments a join tasks.messages m on m.id = a.message_id
			where m.workspace_id = $1)`},
	AuditTable.ExportSection(),
}
