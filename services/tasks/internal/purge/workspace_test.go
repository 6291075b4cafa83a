package purge

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store/storetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type columns = storetest.Columns

// scene is a workspace with two agents, and a guest from another.
type scene struct {
	storetest.DB
	home, abroad          Workspace
	planner, coder, guest storetest.Agent
}

func newScene(t *testing.T) scene {
	t.Helper()
	db := storetest.Open(t)
	home := Workspace{Writer: db.Writer, ID: ids.New()}
	abroad := Workspace{Writer: db.Writer, ID: ids.New()}
	return scene{
		DB:      db,
		home:    home,
		abroad:  abroad,
		planner: storetest.NewAgent(home.ID, "Planner"),
		coder:   storetest.NewAgent(home.ID, "Coder"),
		guest:   storetest.NewAgent(abroad.ID, "Guest"),
	}
}

func done() columns { return storetest.DoneAt(time.Now()) }

func under(parentID string) columns {
	return columns{"parent_id": parentID, "root_id": parentID, "anchor_id": parentID}
}

// addGroup stores a group of the planner's, and returns the column that puts a task in it.
func (s scene) addGroup() columns {
	id := ids.New()
	s.Insert("tasks.groups", columns{
		"id":           id,
		"workspace_id": s.home.ID,
		"agent_id":     s.planner.ID,
		"join_rule":    "all",
		"quorum":       2,
		"size":         2,
		"created_at":   s.Now(),
	})
	return columns{"group_id": id}
}

func (s scene) taskIDs() []string { return s.Texts("select id from tasks.tasks order by id") }

func (s scene) messageIDs() []string { return s.Texts("select id from tasks.messages order by id") }

func TestDeletingAWorkspaceLeavesOnlyTheOtherSideOfItsGuestTasks(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for range batchSize + 1 {
		s.AddTask(s.planner, s.coder, done())
		s.AddMessage(s.planner, s.coder)
	}
	grouped := s.AddTask(s.planner, s.coder, done(), s.addGroup(), columns{"status": "failed"})
	s.AddMessage(s.planner, s.coder, columns{"task_id": grouped, "position": 1})
	s.AddTask(s.planner, s.guest, done())
	s.AddTask(s.guest, s.coder, done())
	neighboursMessage := s.AddMessage(s.guest, s.guest)

	require.NoError(t, s.home.DeleteAll(t.Context()))
	require.Equal(t,
		[]string{"(deleted) to Guest: (deleted)", "Guest to (deleted): A task"},
		s.Texts("select concat(from_name, ' to ', to_name, ': ', title) from tasks.tasks order by id"))
	require.Equal(t, []string{neighboursMessage}, s.messageIDs())
	require.Empty(t, s.Texts("select id from tasks.groups"))
	require.Equal(t, []string{s.abroad.ID}, s.Texts("select distinct workspace_id from tasks.storage"))
	s.RequireStorageAddsUp()

	require.NoError(t, s.abroad.DeleteAll(t.Context()))
	require.Empty(t, s.taskIDs())
	s.RequireStorageAddsUp()
}

func TestEitherSideTakesTheAttemptsAndTheReportWithIt(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	written := columns{"earlier_attempts": []columns{{"reason": "Rate limited."}}, "report_note": "Half way."}
	s.AddTask(s.planner, s.guest, done(), written)
	s.AddTask(s.guest, s.coder, done(), written)

	require.NoError(t, s.home.DeleteAll(t.Context()))
	require.Equal(t, []string{"", ""}, s.Texts("select concat(earlier_attempts, report_note) from tasks.tasks"))
	s.RequireStorageAddsUp()
}

func TestAFamilyIsDeletedOnlyByItsWorkspaceAndOnceItIsAllClosed(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	unrelated := s.AddTask(s.planner, s.coder, done())
	group := s.addGroup()
	first := s.AddTask(s.planner, s.coder, done(), group)
	second := s.AddTask(s.planner, s.coder, done(), group, columns{"anchor_id": first})
	subtask := s.AddTask(s.coder, s.planner, under(second), columns{"anchor_id": first})

	_, err := s.abroad.DeleteFamily(t.Context(), first)
	require.True(t, fault.Is(err, "not_found"), err)
	_, err = s.home.DeleteFamily(t.Context(), first)
	require.True(t, fault.Is(err, "task_not_closed"), err)
	require.ErrorContains(t, err, subtask)
	require.Len(t, s.taskIDs(), 4)

	s.Exec("update tasks.tasks set status = 'failed', fail_reason = 'No.', completed_at = now() where id = $1", subtask)
	deleted, err := s.home.DeleteFamily(t.Context(), first)
	require.NoError(t, err)
	require.Equal(t, 3, deleted)
	require.Equal(t, []string{unrelated}, s.taskIDs())
	require.Empty(t, s.Texts("select id from tasks.groups"))
	s.RequireStorageAddsUp()
}

func TestOnlyMessagesThatNobodyWillReadAreDeleted(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	read := columns{"read_at": s.Now()}
	revoked := storetest.NewAgent(s.home.ID, "Revoked")
	s.Insert("tasks.tombstones", columns{"agent_id": revoked.ID, "revoked": true, "unshared_epoch": 0})
	s.Insert("tasks.tombstones", columns{"agent_id": s.coder.ID, "revoked": false, "unshared_epoch": 2})
	s.AddMessage(s.planner, s.coder, read)
	s.AddMessage(s.planner, revoked)
	kept := []string{
		s.AddMessage(s.planner, s.coder),
		s.AddMessage(s.planner, s.coder, read, columns{"task_id": s.AddTask(s.planner, s.coder), "position": 1}),
		s.AddMessage(s.guest, s.guest, read),
	}

	deleted, err := s.home.DeleteReadMessages(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 2, deleted)
	require.Equal(t, kept, s.messageIDs())
	s.RequireStorageAddsUp()
}
