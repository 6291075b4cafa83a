package api

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/directory"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

func following(earlierID, to string) *tasksv1.CreateTaskRequest {
	req := requestWith(to)
	req.Follows = earlierID
	return req
}

// readRefusal returns the code with which get_task is refused, or "".
func (s filesScene) readRefusal(by tasktest.Agent, taskID string) string {
	_, err := s.server.GetTask(s.as(by), &tasksv1.GetTaskRequest{Id: taskID})
	return tasktest.Code(err)
}

// leaseOn claims a task for a minute, and returns the lease's id.
func (s filesScene) leaseOn(by tasktest.Agent, taskID string) string {
	s.t.Helper()
	res, err := s.server.ClaimTask(s.as(by), &tasksv1.ClaimTaskRequest{Id: taskID, LeaseSeconds: new(int32(60))})
	require.NoError(s.t, err)
	return res.GetLeaseId()
}

func (s filesScene) giveUpLease(by tasktest.Agent, leaseID string) {
	s.t.Helper()
	_, err := s.server.ClaimTask(s.as(by), &tasksv1.ClaimTaskRequest{LeaseId: leaseID, Release: true})
	require.NoError(s.t, err)
}

func TestAFollowersRecipientReadsOnlyTheRequestAndTheResult(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	brief, aside := s.upload(s.Planner, "brief.md", 1), s.upload(s.Planner, "aside.md", 2)
	patch := s.upload(s.Coder, "fix.diff", 3)
	first := s.create(s.Planner, plainRequest()).GetId()
	req := following(first, "Coder")
	req.Files = []string{brief}
	second := s.create(s.Planner, req).GetId()
	message := &tasksv1.SendMessageRequest{To: "Coder", TaskId: second, Body: "Aside", Files: []string{aside}}
	_, err := s.server.SendMessage(s.as(s.Planner), message)
	require.NoError(t, err)
	_, err = s.server.Ask(s.as(s.Coder), &tasksv1.AskRequest{Id: second, Question: "Which?"})
	require.NoError(t, err)
	_, err = s.server.AnswerTask(s.as(s.Planner), &tasksv1.AnswerTaskRequest{Id: second, Answer: "That."})
	require.NoError(t, err)
	require.Equal(t, "not_found", s.readRefusal(s.Tester, second))
	require.False(t, s.canRead(s.Tester.Actor, brief))

	third := s.create(s.Planner, following(second, "Tester"))
	require.Equal(t, second, third.GetFollows())
	require.Equal(t, "not_found", s.complete(s.Tester, second))
	require.Empty(t, s.complete(s.Coder, second, patch))

	revision := s.Stored(second).Revision
	read := s.get(s.Tester, second)
	require.Equal(t, "D", read.GetTask().GetDescription())
	require.JSONEq(t, "{}", string(read.GetTask().GetResult()))
	require.Equal(t, []string{"fix.diff"}, names(read.GetTask().GetResultFiles()))
	require.Empty(t, read.GetMessages())
	require.Empty(t, read.GetTask().GetQuestion())
	require.Empty(t, read.GetTask().GetAnswers())
	require.Empty(t, read.GetTask().GetFollows())
	require.Equal(t, revision, s.Stored(second).Revision, "nothing is marked read")
	require.True(t, s.canRead(s.Tester.Actor, brief))
	require.True(t, s.canRead(s.Tester.Actor, patch))
	require.False(t, s.canRead(s.Tester.Actor, aside))
	require.Equal(t, "not_found", s.readRefusal(s.Tester, first))
	require.Equal(t, "not_found", s.tryCreate(s.Tester, following(second, "Coder")), "a reader is no party")

	part, err := s.server.GetTask(s.as(s.Tester), &tasksv1.GetTaskRequest{Id: second, ResultOffset: new(int32(1))})
	require.NoError(t, err)
	require.Equal(t, "}", part.GetResultPart().GetText())
}

func TestOnlyAPartyFollowsATaskAndNeverAcrossWorkspaces(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	own := s.create(s.Planner, plainRequest()).GetId()
	ordered := s.create(s.guest, orderWith("plain")).GetId()
	held := plainRequest()
	held.NotBefore = s.Now().Add(time.Hour).Format(time.RFC3339)
	heldID := s.create(s.Planner, held).GetId()
	toHost := orderWith("plain")
	toHost.Follows = ordered

	require.Empty(t, s.tryCreate(s.Coder, following(own, "Tester")))
	require.Equal(t, "not_found", s.tryCreate(s.Tester, following(own, "Coder")))
	require.Equal(t, "not_found", s.tryCreate(s.Planner, following(ids.New(), "Coder")))
	require.Equal(t, "not_found", s.tryCreate(s.Coder, following(heldID, "Tester")))
	require.Equal(t, "validation_error", s.tryCreate(s.Planner, following("the last one", "Coder")))
	require.Equal(t, "validation_error", s.tryCreate(s.Coder, following(ordered, "Tester")))
	require.Equal(t, "validation_error", s.tryCreate(s.guest, toHost))

	s.create(s.Planner, following(heldID, "Coder"))
	require.Equal(t, "not_found", s.readRefusal(s.Coder, heldID), "a hold is not got round")
}

func TestInAPoolTheHolderReadsTheEarlierTask(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	earlier := s.create(s.Planner, requestWith("pool:dev")).GetId()
	require.Empty(t, s.complete(s.Coder, earlier))
	later := s.create(s.Planner, following(earlier, "pool:dev")).GetId()
	require.Equal(t, "already_claimed", s.readRefusal(s.Tester, earlier))

	lease := s.leaseOn(s.Tester, later)
	require.Empty(t, s.readRefusal(s.Tester, earlier))
	s.giveUpLease(s.Tester, lease)
	require.Equal(t, "already_claimed", s.readRefusal(s.Tester, earlier))
}

func TestAHolderThatLosesATaskNoLongerPassesItOn(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	helper := s.AddAgent(&directory.Agent{Name: "Helper"})
	earlier := s.create(s.Planner, requestWith("pool:dev")).GetId()
	lease := s.leaseOn(s.Coder, earlier)
	s.create(s.Coder, following(earlier, "Helper"))
	require.Empty(t, s.readRefusal(helper, earlier))

	s.giveUpLease(s.Coder, lease)
	require.Equal(t, "not_found", s.readRefusal(helper, earlier))
}

func TestAChainIsShownBothWaysAndOutlivesItsStart(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	person := s.AddPerson("owner")
	chain := []string{s.create(s.Planner, plainRequest()).GetId()}
	for i := range 53 {
		s.Advance(time.Second)
		chain = append(chain, s.create(s.Planner, following(chain[i], "Tester")).GetId())
	}
	around := func(id string) (earlier, later []string) {
		res, err := s.server.GetWorkspaceTask(s.as(person), &tasksv1.GetWorkspaceTaskRequest{Id: id})
		require.NoError(t, err)
		idOf := (*tasksv1.Relative).GetId
		return rpc.Map(res.GetEarlierTasks(), idOf), rpc.Map(res.GetLaterTasks(), idOf)
	}

	earlier, later := around(chain[2])
	require.Equal(t, chain[:2], earlier)
	require.Equal(t, chain[3:53], later)
	earlier, later = around(chain[53])
	require.Equal(t, chain[3:53], earlier)
	require.Empty(t, later)

	require.Empty(t, s.complete(s.Coder, chain[0]))
	_, err := s.server.DeleteTask(s.as(person), &tasksv1.DeleteTaskRequest{Id: chain[0]})
	require.NoError(t, err)
	earlier, _ = around(chain[2])
	require.Equal(t, chain[1:2], earlier)
	require.Equal(t, "not_found", s.readRefusal(s.Tester, chain[0]))
	require.Empty(t, s.complete(s.Tester, chain[1]))
}
