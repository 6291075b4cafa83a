package store

import (
	"testing"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/export/exporttest"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestEveryColumnIsExportedOrHasAReasonNotToBe(t *testing.T) {
	t.Parallel()
	exporttest.RequireWhole(t, migrations.Tasks, Exported, map[string]string{
		"a secret": `
			push_settings.sealed_target`,
		"package files exports the bytes, from any store": `
			file_chunks files.store files.store_key`,
		"the steps' own lists of files say the same": `
			attachments.position attachments.workspace_id`,
		"a count or a size of what is exported": `
			storage file_charges rollup activity_counts activity_changes uncounted_tasks slow_clocks usage.shard
			tasks.result_bytes tasks.answers_bytes tasks.input_bytes tasks.event_bytes tasks.event_count
			tasks.message_count tasks.question_count tasks.subtask_count tasks.push_count push_settings.position`,
		"follows from what is exported": `
			tasks.root_id tasks.anchor_id tasks.depth tasks.parent_sender_id tasks.last_message_at tasks.barred
			tasks.queued groups.tally_digests idempotency_keys.arguments_hash schedules.recipient schedules.title`,
		"the state of offers, leases and reminders, whose outcome is in the timeline": `
			tasks.offered_to tasks.unread_by tasks.next_offer_at tasks.sender_pools tasks.lease_id tasks.lapses
			tasks.former_holders tasks.returns tasks.quiet_since tasks.nudges`,
		"the relay's notes on work in hand": `
			cancellations readings changed_files tasks.due_at files.sweep_at files.keep_row_until schedules.due_at
			schedules.told schedules.told_at schedule_runs.seen`,
		"orders racing changes": `
			tombstones tasks.revision tasks.sharing_epoch shares.approved_epoch schedules.revision`,
		"keeps release 0.1.0 away from a row": `
			tasks.bars_first_release tasks.vouched_status tasks.vouched_nudges tasks.vouched_revision groups.judged`,
	})
}
