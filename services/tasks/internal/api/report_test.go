package api

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

// report says that 40% are done. It returns the task's status, or the code of the refusal.
func (s filesScene) report(by tasktest.Agent, taskID, leaseID string) string {
	req := &tasksv1.ReportProgressRequest{Id: taskID, Note: " Testing ", Percent: new(int32(40)), LeaseId: leaseID}
	res, err := s.server.ReportProgress(s.as(by), req)
	return res.GetTask().GetStatus() + tasktest.Code(err)
}

func TestAReportIsActivityThatRenewsALeaseAndTellsNobody(t *testing.T) {
	t.Parallel()
	for _, to := range []string{"Coder", "pool:dev"} {
		s := startWithFiles(t)
		id := s.create(s.Planner, requestWith(to)).GetId()
		lease := s.leaseOn(s.Coder, id)
		wakes, events := s.Wakes(id), s.Count("tasks.events")

		for _, leaseID := range []string{lease, ""} {
			s.Advance(50 * time.Second)
			require.Equal(t, "open", s.report(s.Coder, id, leaseID))
			require.Equal(t, s.Now().Add(time.Minute), s.Stored(id).Lease.Until)
			require.Equal(t, s.Now(), s.Stored(id).Reminders.QuietSince)
		}
		require.Equal(t, wakes, s.Wakes(id))
		require.Equal(t, events, s.Count("tasks.events"))
		require.Zero(t, s.Stored(id).Marks.SenderUnread)
		progress := s.get(s.Planner, id).GetProgress()
		require.Equal(t, "Testing", progress.GetNote())
		require.EqualValues(t, 40, progress.GetPercent())
		require.Equal(t, "Coder has reported its progress, and still owes a result.", progress.GetDetail())

		s.Advance(time.Minute)
		require.Equal(t, "lease_lost", s.report(s.Coder, id, lease))
		require.Empty(t, s.get(s.Planner, id).GetProgress().GetNote(), "the report ends with its lease")
	}
}

func TestAReportOnAClosedTaskSaysHowItEnded(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	id := s.create(s.Planner, plainRequest()).GetId()
	lease := s.leaseOn(s.Coder, id)
	require.Equal(t, "open", s.report(s.Coder, id, lease))
	_, err := s.server.CancelTask(s.as(s.Planner), &tasksv1.CancelTaskRequest{Id: id})
	require.NoError(t, err)
	revision := s.Stored(id).Revision

	require.Equal(t, "failed", s.report(s.Coder, id, lease))
	require.Equal(t, revision, s.Stored(id).Revision)
	require.Empty(t, s.get(s.Planner, id).GetProgress().GetNote())

	short := plainRequest()
	short.DeadlineSeconds = new(int32(5))
	id = s.create(s.Planner, short).GetId()
	s.Advance(5 * time.Second)
	require.Equal(t, "failed", s.report(s.Coder, id, ""), "it need not wait for the sweeper")
}

func TestOnlyTheRecipientReportsAndWithinLimits(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	id := s.create(s.Planner, plainRequest()).GetId()
	require.Equal(t, "forbidden", s.report(s.Planner, id, ""))
	require.Equal(t, "not_found", s.report(s.Tester, id, ""))

	_, err := s.server.ReportProgress(s.as(s.Coder), &tasksv1.ReportProgressRequest{
		Id:      id,
		Note:    strings.Repeat("n", input.MaxReportLength+1),
		Percent: new(int32(101)),
	})
	require.Equal(t, []string{"note", "percent"}, issuePaths(t, err))
}

func TestAReportLeavesNewsUnreadAndTheSendersRemindersRunning(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	id := s.create(s.Planner, plainRequest()).GetId()
	_, err := s.server.Ask(s.as(s.Coder), &tasksv1.AskRequest{Id: id, Question: "Which?"})
	require.NoError(t, err)
	askedAt := s.Now()
	s.Advance(time.Minute)
	require.Equal(t, "needs_info", s.report(s.Coder, id, ""))
	require.Equal(t, askedAt, s.Stored(id).Reminders.QuietSince)

	s.Advance(time.Minute)
	_, err = s.server.AnswerTask(s.as(s.Planner), &tasksv1.AnswerTaskRequest{Id: id, Answer: "That."})
	require.NoError(t, err)
	require.Equal(t, "pending", s.get(s.Planner, id).GetProgress().GetState())
	require.Equal(t, "open", s.report(s.Coder, id, ""))
	require.NotZero(t, s.Stored(id).Marks.RecipientUnread)
	require.Equal(t, "read", s.get(s.Planner, id).GetProgress().GetState())
}

func TestAGuestSeesTheNoteButNoDetail(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	id := s.create(s.guest, orderWith("plain")).GetId()
	require.Equal(t, "open", s.report(s.Coder, id, ""))
	progress := s.get(s.guest, id).GetProgress()
	require.Equal(t, "Testing", progress.GetNote())
	require.Empty(t, progress.GetDetail())
}

func TestProgressTellsOfClaimsAndAttempts(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	req := plainRequest()
	req.MaxAttempts = new(int32(3))
	id := s.create(s.Planner, req).GetId()
	detail := func() string { return s.get(s.Planner, id).GetProgress().GetDetail() }

	lease := s.leaseOn(s.Coder, id)
	require.Equal(t, "Coder has claimed the task and has not answered yet.", detail())
	s.giveUpLease(s.Coder, lease)
	require.Equal(t, "An earlier claim has ended, and the task has not been claimed again.", detail())

	_, err := s.server.FailTask(s.as(s.Coder), &tasksv1.FailTaskRequest{Id: id, Reason: "Busy", Retryable: true})
	require.NoError(t, err)
	s.Advance(time.Minute)
	s.leaseOn(s.Coder, id)
	require.Equal(t, "Coder has claimed the task and has not answered yet. This is attempt 2 of 3.", detail())
}
