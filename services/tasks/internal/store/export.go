package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/replyslip-go/replyslip/pkg/export"
)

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
		select s.id, name, cron, timezone, overlap, status, problem, member_id, member_name, token_id, token_name,
			next_at, arguments as task, result_schema, input, files, created_at, updated_at,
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
			remind_after_seconds, plain_draft7, to_anyone, held,
			case when from_workspace_id = $1 then sender_unread > 0 end as unread_by_sender,
			case when to_workspace_id = $1 then recipient_unread > 0 end as unread_by_recipient,
			case when to_workspace_id = $1 then share_id end as share_id,
			case when to_workspace_id = $1 then offer_id end as offer_id,
			case when to_workspace_id = $1 then asked_by end as asked_by,
			case when to_workspace_id = $1 then stalled_at end as stalled_at,
			case when to_workspace_id = $1 then nullif(lease_seconds, 0) end as lease_seconds,
			case when to_workspace_id = $1 then lease_until end as lease_until,
			array(select json_build_object('at', e.at, 'kind', e.kind, 'details', e.details) from tasks.events e
				where e.task_id = t.id and t.to_workspace_id = $1 order by e.position) as events
		from tasks.tasks t where to_workspace_id = $1 or from_workspace_id = $1 and share_id is not null`},
	// A setting's target is left out, like a webhook's secrets.
	{Name: "push_settings", Select: `
		select md5(task_id || id)::uuid as id, task_id, id as name, created_at
		from tasks.push_settings where workspace_id = $1`},
	{Name: "messages", Select: `
		select id, task_id, from_name as "from", to_name as "to", from_agent_id, to_agent_id, body, files, created_at,
			position, read_at
		from tasks.messages where workspace_id = $1`},
	{Name: "files", Select: `
		select id, name, size, sha256, media_type, is_text,
			case when workspace_id = $1 then uploader_id end as uploader_id,
			case when workspace_id = $1 then created_at end as created_at
		from ` + exportedFiles},
	AuditTable.ExportSection(),
	// Each has the id of the task or message that it made.
	{Name: "idempotency_keys", Select: `
		select t.id, k.agent_id, k.key from tasks.tasks t join tasks.idempotency_keys k on k.task_id = t.id
		where t.from_workspace_id = $1
		union all
		select m.id, k.agent_id, k.key from tasks.messages m join tasks.idempotency_keys k on k.message_id = m.id
		where m.workspace_id = $1`},
	{Name: "usage", Select: `
		select md5(to_char(month, 'YYYY-MM'))::uuid as id, to_char(month, 'YYYY-MM') as month,
			sum(tasks) as tasks, sum(messages) as messages
		from tasks.usage where workspace_id = $1 group by usage.month`},
}

// exportedFiles are the workspace's uploads, and the files of its schedules, tasks and messages.
const exportedFiles = `tasks.files where state = 'ready' and id in (
	select id from tasks.files where workspace_id = $1
	union all
	select a.file_id from tasks.attachments a join tasks.schedules s on s.id = a.schedule_id where s.workspace_id = $1
	union all
	select a.file_id from tasks.attachments a join tasks.tasks t on t.id = a.task_id
	where a.part <> 'message' and (t.to_workspace_id = $1 or t.from_workspace_id = $1 and t.share_id is not null)
	union all
	select a.file_id from tasks.attachments a join tasks.messages m on m.id = a.message_id where m.workspace_id = $1)`

// PageExportedFiles lists the files of a workspace's export that have bytes at or after an offset in one of them.
func (s *Store) PageExportedFiles(
	ctx context.Context, workspaceID, fileID string, offset int64, maxRows int,
) ([]TasksFile, error) {
	const sql = `select * from ` + exportedFiles + ` and size > 0 and (id, size) > ($2, $3) order by id limit $4`
	rows, err := s.pool.Query(ctx, sql, workspaceID, fileID, offset, maxRows)
	if err != nil {
		return nil, fmt.Errorf("list the export's files: %w", err)
	}
	files, err := pgx.CollectRows(rows, pgx.RowToStructByName[TasksFile])
	if err != nil {
		return nil, fmt.Errorf("read the export's files: %w", err)
	}
	return files, nil
}
