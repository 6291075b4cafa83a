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
	exporttest.RequireWhole(t, migrations.Wakes, Exported, map[string]string{
		"a secret": `
			outbox.sealed_target`,
		"the state of a wake's delivery, which ends with it": `
			outbox.channel outbox.due_at outbox.fetched_until outbox.resting_until outbox.deferred_reason
			outbox.claimed outbox.cancelled outbox.held outbox.hurried outbox.batch_id outbox.batch_room
			outbox.origin`,
		"a copy of what a task or a message has": `
			outbox.from_name outbox.push_setting_id`,
		"a rate limit": `
			test_wake_limits`,
	})
}
