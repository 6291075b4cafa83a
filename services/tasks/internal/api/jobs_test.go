package api

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/sweep"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

// letPass moves the clock, and sweeps what has fallen due.
func letPass(t *testing.T, s *tasktest.Scene, duration time.Duration) {
	t.Helper()
	s.Advance(duration)
	_, err := sweep.Sweeper{Writer: s.Writer}.Once(t.Context())
	require.NoError(t, err)
}

// claimAny returns the id of the task that the agent gets, or "".
func claimAny(t *testing.T, server *Server, agent tasktest.Agent) string {
	t.Helper()
	claimed, err := server.ClaimTask(as(t, agent), &tasksv1.ClaimTaskRequest{Any: true})
	require.NoError(t, err)
	return claimed.GetTask().GetId()
}

func retriedCall(to string) send.TaskCall {
	call := tasktest.Call(to)
	call.Request.MaxAttempts = 3
	call.Request.RetryDelaySeconds = 10
	return call
}

func TestTheArgumentsOfAJobAreChecked(t *testing.T) {
	t.Parallel()
	s, server, ctx := start(t)
	in := func(duration time.Duration) string { return s.Now().Add(duration).Format(time.RFC3339) }
	cases := []struct {
		path string
		more *tasksv1.CreateTaskRequest
	}{
		{"max_attempts", &tasksv1.CreateTaskRequest{MaxAttempts: new(int32(11))}},
		{"max_attempts", &tasksv1.CreateTaskRequest{RetryDelaySeconds: new(int32(5))}},
		{"not_before", &tasksv1.CreateTaskRequest{NotBefore: "tomorrow"}},
		{"not_before", &tasksv1.CreateTaskRequest{NotBefore: in(31 * 24 * time.Hour)}},
		{"not_before", &tasksv1.CreateTaskRequest{NotBefore: in(time.Minute), DeadlineSeconds: new(int32(60))}},
	}
	for _, c := range cases {
		req := plainRequest()
		proto.Merge(req, c.more)
		_, err := server.CreateTask(ctx, req)
		require.Equal(t, []string{c.path}, issuePaths(t, err))
	}

	_, err := server.ClaimTask(ctx, &tasksv1.ClaimTaskRequest{Release: true})
	require.Equal(t, []string{"lease_id"}, issuePaths(t, err))
	_, err = server.ClaimTask(ctx, &tasksv1.ClaimTaskRequest{LeaseId: ids.New(), DelaySeconds: new(int32(5))})
	require.Equal(t, []string{"release"}, issuePaths(t, err))
}

func TestARepeatOfAHeldSendMustHaveTheSameTime(t *testing.T) {
	t.Parallel()
	_, server, ctx := start(t)
	req := plainRequest()
	req.IdempotencyKey = "1"
	req.NotBefore = "2026-06-15T13:00:00Z"
	_, err := server.CreateTask(ctx, req)
	require.NoError(t, err)

	req.NotBefore = " 2026-06-15t15:00:00+02:00"
	repeat, err := server.CreateTask(ctx, req)
	require.NoError(t, err)
	require.True(t, repeat.GetReplayed())
	req.NotBefore = "2026-06-15T14:00:00Z"
	_, err = server.CreateTask(ctx, req)
	require.Error(t, err)
}

func TestHeldTasksAreHiddenFromTheirRecipientsEverywhere(t *testing.T) {
	t.Parallel()
	s, server, _ := start(t)
	lead := s.AddPerson("lead")
	var taskIDs []string
	for _, to := range []string{"Coder", "pool:dev", "person:lead", "person:*"} {
		call := tasktest.Call(to)
		call.NotBefore = s.Now().Add(time.Hour)
		taskIDs = append(taskIDs, s.SendTask(s.Planner, call).ID)
	}
	s.SendMessage(s.Planner, send.MessageCall{To: "Coder", Body: "One more thing.", TaskID: taskIDs[0]})
	coder := as(t, s.Coder)
	countListed := func(since time.Time) int {
		listed, err := server.ListTasks(coder, &tasksv1.ListTasksRequest{UpdatedSince: comparableTime(since)})
		require.NoError(t, err)
		return len(listed.GetTasks())
	}
	countInbox := func() int32 {
		counted, err := server.CountInbox(as(t, lead), &tasksv1.CountInboxRequest{})
		require.NoError(t, err)
		return counted.GetCount()
	}

	letPass(t, s, 59*time.Minute)
	require.Empty(t, s.Wakes(taskIDs...))
	require.Zero(t, countListed(time.Time{}))
	require.Zero(t, countInbox())
	require.Empty(t, claimAny(t, server, s.Coder))
	for _, peek := range []bool{false, true} {
		waited, err := server.Wait(coder, &tasksv1.WaitRequest{Peek: peek, TimeoutSeconds: new(int32(0))})
		require.NoError(t, err)
		require.Empty(t, waited.GetNews())
		require.Empty(t, waited.GetPending())
		require.Empty(t, waited.GetMarks())
	}
	for _, id := range taskIDs[:2] {
		_, err := server.GetTask(coder, &tasksv1.GetTaskRequest{Id: id})
		require.Equal(t, "not_found", tasktest.Code(err))
		_, err = server.Wait(coder, &tasksv1.WaitRequest{TaskIds: []string{id}, TimeoutSeconds: new(int32(0))})
		require.Equal(t, "not_found", tasktest.Code(err))
	}

	lastLook := s.Now()
	letPass(t, s, time.Minute)
	require.Len(t, s.Wakes(taskIDs...), 4)
	require.Equal(t, 2, countListed(lastLook))
	require.EqualValues(t, 2, countInbox())
}

func TestAHeldSubtaskShowsToItsRecipientNeitherUnderItsParentNorInACount(t *testing.T) {
	t.Parallel()
	s, server, planner := start(t)
	parentID := s.SendTask(s.Planner, tasktest.Call("Coder")).ID
	call := tasktest.Call("Planner")
	call.ParentID = parentID
	call.NotBefore = s.Now().Add(time.Hour)
	s.SendTask(s.Coder, call)
	requireShown := func(count int) {
		t.Helper()
		parent, err := server.GetTask(planner, &tasksv1.GetTaskRequest{Id: parentID})
		require.NoError(t, err)
		require.Len(t, parent.GetSubtasks(), count)
		work, err := s.Store.CountWork(t.Context(), store.CountWorkParams{
			AgentID:    s.Planner.ID,
			Unfinished: task.Unfinished,
			MaxCounted: 10,
		})
		require.NoError(t, err)
		require.EqualValues(t, count, work.Received)
	}

	requireShown(0)
	letPass(t, s, time.Hour)
	requireShown(1)
}

func TestRacingRepeatsOfAFailureCostOneAttempt(t *testing.T) {
	t.Parallel()
	s, server, ctx := start(t)
	id := s.SendTask(s.Planner, retriedCall("Coder")).ID
	outcomes := tasktest.Race(8, func(int) string {
		failed, err := server.FailTask(as(t, s.Coder), &tasksv1.FailTaskRequest{Id: id, Reason: "429", Retryable: true})
		if failed.GetReplayed() {
			return "replayed"
		}
		return tasktest.Code(err)
	})
	require.Equal(t, map[string]int{"": 1, "replayed": 7}, outcomes)

	got, err := server.GetTask(ctx, &tasksv1.GetTaskRequest{Id: id})
	require.NoError(t, err)
	require.EqualValues(t, 2, got.GetTask().GetAttempt())
	require.Equal(t, "429", got.GetTask().GetEarlierAttempts()[0].GetReason())
	require.Equal(t, "retrying", got.GetProgress().GetState())
	notBefore := got.GetTask().GetNotBefore().AsTime()
	require.WithinRange(t, notBefore, s.Now().Add(10*time.Second), s.Now().Add(11*time.Second))
	s.RequireStorageAddsUp()
}

func TestAMemberThatHasFailedLetsAnotherGoFirst(t *testing.T) {
	t.Parallel()
	s, server, _ := start(t)
	id := s.SendTask(s.Planner, retriedCall("pool:dev")).ID
	_, err := server.FailTask(as(t, s.Coder), &tasksv1.FailTaskRequest{Id: id, Reason: "429", Retryable: true})
	require.NoError(t, err)

	letPass(t, s, 11*time.Second)
	require.Empty(t, claimAny(t, server, s.Coder))
	letPass(t, s, 30*time.Second)
	require.Equal(t, id, claimAny(t, server, s.Coder))
}

func TestProcessesOfOneAgentGetEachTaskOnce(t *testing.T) {
	t.Parallel()
	s, server, _ := start(t)
	var taskIDs []string
	for range 10 {
		for _, to := range []string{"Coder", "pool:dev"} {
			taskIDs = append(taskIDs, s.SendTask(s.Planner, tasktest.Call(to)).ID)
			s.Advance(time.Second)
		}
	}
	poolsOnly, err := server.ClaimTask(as(t, s.Coder), &tasksv1.ClaimTaskRequest{})
	require.NoError(t, err)
	require.Equal(t, taskIDs[1], poolsOnly.GetTask().GetId())
	for _, id := range []string{taskIDs[0], taskIDs[2], taskIDs[3]} {
		require.Equal(t, id, claimAny(t, server, s.Coder))
	}

	want := map[string]int{"": 4}
	for _, id := range taskIDs[4:] {
		want[id] = 1
	}
	require.Equal(t, want, tasktest.Race(20, func(int) string {
		claimed, err := server.ClaimTask(as(t, s.Coder), &tasksv1.ClaimTaskRequest{Any: true})
		return claimed.GetTask().GetId() + tasktest.Code(err)
	}))
}

func TestATaskThatIsGivenBackIsNewsAgain(t *testing.T) {
	t.Parallel()
	for _, to := range []string{"Coder", "pool:dev"} {
		s, server, _ := start(t)
		coder := as(t, s.Coder)
		id := s.SendTask(s.Planner, tasktest.Call(to)).ID
		seen := map[string]bool{}
		for range 2 {
			claimed, err := server.ClaimTask(coder, &tasksv1.ClaimTaskRequest{Id: id})
			require.NoError(t, err)
			release := &tasksv1.ClaimTaskRequest{LeaseId: claimed.GetLeaseId(), Release: true}
			release.DelaySeconds = new(int32(5))
			released, err := server.ClaimTask(coder, release)
			require.NoError(t, err)
			require.Nil(t, released.LeaseId)
			require.Empty(t, claimAny(t, server, s.Coder))

			letPass(t, s, 5*time.Second)
			letPass(t, s, 30*time.Second)
			peeked, err := server.Wait(coder, &tasksv1.WaitRequest{Peek: true, TimeoutSeconds: new(int32(0))})
			require.NoError(t, err)
			require.Len(t, peeked.GetMarks(), 1)
			seen[peeked.GetMarks()[0]] = true
		}
		require.Len(t, seen, 2, to)
	}
}

func TestTheFilesOfAHeldTaskAreHeldWithIt(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	fileID := s.upload(s.Planner, "plan.md", 10)
	for _, to := range []string{"Coder", "pool:dev"} {
		req := requestWith(to, fileID)
		req.NotBefore = comparableTime(s.Now().Add(time.Minute))
		s.create(s.Planner, req)
	}
	require.False(t, s.canRead(s.Coder.Actor, fileID))
	require.False(t, s.canRead(s.Tester.Actor, fileID))

	letPass(t, s.Scene, time.Minute)
	require.True(t, s.canRead(s.Coder.Actor, fileID))
	require.True(t, s.canRead(s.Tester.Actor, fileID))
}

func TestAGuestsTaskIsHeldAndRetriedLikeAnyOther(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	req := orderWith("patch")
	req.MaxAttempts = new(int32(2))
	req.NotBefore = comparableTime(s.Now().Add(time.Minute))
	id := s.create(s.guest, req).GetId()
	require.Empty(t, claimAny(t, s.server, s.Coder))

	letPass(t, s.Scene, time.Minute)
	claimed, err := s.server.ClaimTask(s.as(s.Coder), &tasksv1.ClaimTaskRequest{Any: true})
	require.NoError(t, err)
	require.Equal(t, "@host/Coder", claimed.GetTask().GetGuest().GetToAddress())
	failure := &tasksv1.FailTaskRequest{Id: id, Reason: "429", Retryable: true, LeaseId: claimed.GetLeaseId()}
	_, err = s.server.FailTask(s.as(s.Coder), failure)
	require.NoError(t, err)
	require.Equal(t, "retrying", s.get(s.guest, id).GetProgress().GetState())
}
