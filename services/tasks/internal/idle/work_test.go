package idle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store/storetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTheGatesQuestionFindsTheWorkOfEveryLoop(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	workspaceID := ids.New()
	planner := storetest.NewAgent(workspaceID, "Planner")
	coder := storetest.NewAgent(workspaceID, "Coder")
	asked := store.HasBackgroundWorkParams{Until: time.Now().Add(time.Hour), LastFollowedID: ids.Nil}
	hasWork := func() bool {
		found, err := db.Store.Shared.HasBackgroundWork(t.Context(), asked)
		require.NoError(t, err)
		return found
	}

	require.False(t, hasWork())
	taskID := db.AddTask(planner, coder)
	require.True(t, hasWork(), "a task that the detector has not read")
	asked.LastFollowedID = taskID
	require.False(t, hasWork())
	messageID := db.AddMessage(planner, coder)
	require.True(t, hasWork(), "a message that the detector has not read")
	asked.LastFollowedID = messageID

	db.Exec(`
		insert into tasks.files (id, workspace_id, uploader_id, name, state, store, store_key, created_at)
		values ($1, $1, $1, 'notes', 'ready', 'postgres', $1, now())`, workspaceID)
	db.Exec(`
		insert into tasks.schedules (id, workspace_id, revision, name, cron, timezone, overlap, status, recipient,
			title, member_id, member_name, token_name, created_at, updated_at)
		values ($1, $1, 1, 'Daily', '0 9 * * *', 'UTC', 'skip', 'active', 'Coder', 'Report', $1, '', '', now(), now())`,
		workspaceID)
	db.Exec(`
		insert into tasks.schedule_runs (schedule_id, at, outcome, reason, manual, task_id, seen)
		values ($1, now(), 'sent', '', false, $2, 'open')`, workspaceID, taskID)
	for _, step := range []struct{ makeWork, putOff string }{
		{"update tasks.tasks set due_at = now()", "update tasks.tasks set due_at = now() + '1 day'"},
		{"update tasks.schedules set due_at = now()", "update tasks.schedules set due_at = now() + '1 day'"},
		{"update tasks.files set sweep_at = now()", "update tasks.files set sweep_at = now() + '1 day'"},
		{"insert into tasks.changed_files select id from tasks.files", "delete from tasks.changed_files"},
		{"update tasks.tasks set stalled_at = now()", "update tasks.schedule_runs set seen = 'stalled'"},
		{"delete from tasks.tasks", "update tasks.schedule_runs set seen = null"},
	} {
		require.False(t, hasWork(), "before: %s", step.makeWork)
		db.Exec(step.makeWork)
		require.True(t, hasWork(), step.makeWork)
		db.Exec(step.putOff)
	}
	require.False(t, hasWork())
}
