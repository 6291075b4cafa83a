package usage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store/storetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type columns = storetest.Columns

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

// scene is a server whose clock stands at noon, a workspace with two agents, and a guest from another.
type scene struct {
	storetest.DB
	server                *Server
	planner, coder, guest storetest.Agent
}

func newScene(t *testing.T) scene {
	t.Helper()
	db := storetest.Open(t)
	db.Now = func() time.Time { return noon }
	workspaceID := ids.New()
	return scene{
		DB:      db,
		server:  &Server{Host: db.Host, Store: db.Store},
		planner: storetest.NewAgent(workspaceID, "Planner"),
		coder:   storetest.NewAgent(workspaceID, "Coder"),
		guest:   storetest.NewAgent(ids.New(), "Guest"),
	}
}

func inWorkspace(ctx context.Context, workspaceID string) context.Context {
	return principal.With(ctx, &principal.Principal{WorkspaceId: workspaceID})
}

func (s scene) storedBytes(t *testing.T, agent storetest.Agent) int64 {
	t.Helper()
	used, err := s.server.GetUsage(inWorkspace(t.Context(), agent.WorkspaceID), &tasksv1.GetUsageRequest{})
	require.NoError(t, err)
	return used.GetStoredBytes()
}

func TestUsageSumsThisMonthsShardsOfOneWorkspace(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Exec(`insert into tasks.usage (workspace_id, month, shard, tasks, messages) values
		($1, '2026-03-01', 0, 1, 10), ($1, '2026-03-01', 7, 2, 20),
		($1, '2026-02-01', 0, 4, 40), ($2, '2026-03-01', 0, 8, 80)`,
		s.planner.WorkspaceID, s.guest.WorkspaceID)

	used, err := s.server.GetUsage(inWorkspace(t.Context(), s.planner.WorkspaceID), &tasksv1.GetUsageRequest{})
	require.NoError(t, err)
	require.EqualValues(t, 3, used.GetTasksThisMonth())
	require.EqualValues(t, 30, used.GetMessagesThisMonth())
}

func TestTheSenderPaysForATaskAndItsResult(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.AddTask(s.guest, s.coder, columns{"title": "é", "description": strings.Repeat("x", 100)})
	const request = 1024 + len("é") + 100 + len("{}")
	require.EqualValues(t, request, s.storedBytes(t, s.guest))

	s.Exec("update tasks.tasks set result_bytes = 5000")
	require.EqualValues(t, request+5000, s.storedBytes(t, s.guest))
	require.Zero(t, s.storedBytes(t, s.coder))
}

// The writes are plain SQL, since the count must hold for those of any release.
func TestStoredBytesFollowAnySeriesOfWrites(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	changes := []string{
		"update tasks.tasks set result_bytes = result_bytes + 70",
		"update tasks.tasks set answers_bytes = answers_bytes + 9",
		"update tasks.tasks set event_bytes = event_bytes + 31",
		"update tasks.tasks set question = case when question is null then 'Which?' end",
		"update tasks.tasks set fail_reason = concat(fail_reason, 'No.')",
		"update tasks.tasks set result_bytes = result_bytes",
		"update tasks.tasks set from_workspace_id = '" + ids.Nil + "', title = '', answers_bytes = 0",
		"update tasks.tasks set to_workspace_id = '" + ids.Nil + "', question = null, event_bytes = 0",
		"delete from tasks.tasks",
	}
	random := rand.New(rand.NewPCG(1, 2))
	var taskIDs []string
	for step := range 120 {
		sender := []storetest.Agent{s.planner, s.guest}[random.IntN(2)]
		taskID := s.AddTask(sender, s.coder)
		s.AddMessage(sender, s.coder, columns{"task_id": taskID, "position": 1})
		taskIDs = append(taskIDs, taskID)

		// A task that has lost a side is left alone, so that each task keeps a workspace that pays for it.
		change := changes[step%len(changes)]
		chosen := []string{taskIDs[random.IntN(len(taskIDs))], taskIDs[random.IntN(len(taskIDs))], taskID}
		s.Exec(change+" where id = any($1) and $2 not in (from_workspace_id, to_workspace_id)", chosen, ids.Nil)
		s.RequireStorageAddsUp()
	}
}

func TestTheRelaysActivityLeavesOutExcludedAndDeletedWorkspaces(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	yesterday := noon.Truncate(day).Add(-day)
	s.AddTask(s.planner, s.coder, columns{"created_at": yesterday}, storetest.DoneAt(noon))
	s.AddTask(s.planner, s.coder, columns{"created_at": yesterday.Add(-time.Second)})
	s.AddMessage(s.planner, s.coder)
	s.AddTask(s.guest, s.guest)
	s.AddTask(storetest.Agent{ID: ids.Nil, WorkspaceID: ids.Nil}, s.coder)

	res, err := s.server.CountActivity(t.Context(), &tasksv1.CountActivityRequest{
		Since:                timestamppb.New(yesterday),
		ExcludedWorkspaceIds: []string{s.guest.WorkspaceID},
	})
	require.NoError(t, err)
	var counts []string
	for _, count := range res.GetCounts() {
		counts = append(counts, fmt.Sprintf("%s %s %d", count.GetDate(), count.GetCounter(), count.GetCount()))
	}
	require.ElementsMatch(t, []string{
		"2026-03-09 tasks_created 1",
		"2026-03-09 active_agents 2",
		"2026-03-10 tasks_completed 1",
		"2026-03-10 messages_sent 1",
		"2026-03-10 active_agents 2",
		" active_agents 2",
	}, counts)
}
