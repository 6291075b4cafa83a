package task

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

func TestOnlyTheRecipientOfAnUnfinishedTaskAddsSubtasks(t *testing.T) {
	t.Parallel()
	s := newStory()
	require.ErrorIs(t, addSubtask(Begin(s.Task, bystander, s.now)), ErrUnknownParent)
	require.Equal(t, "forbidden", s.try(planner, addSubtask))
	require.Equal(t, "task_closed", storyIn(t, Done).try(coder, addSubtask))

	family, err := Begin(s.Task, coder, s.now).AddSubtasks(2, 0)
	require.NoError(t, err)
	want := Family{ParentID: "task", ParentSenderID: planner.ID, RootID: "task", Depth: 1, AnchorID: "task"}
	require.Equal(t, want, family)
}

func TestSubtasksAreBounded(t *testing.T) {
	t.Parallel()
	cases := []struct {
		depth     int32
		underRoot int
		refused   bool
	}{
		{depth: maxDepth - 1, underRoot: maxUnderRoot - 2},
		{depth: maxDepth, refused: true},
		{underRoot: maxUnderRoot - 1, refused: true},
	}
	for _, c := range cases {
		s := newStory(func(draft *Draft) { draft.Family.Depth = c.depth })
		_, err := Begin(s.Task, coder, s.now).AddSubtasks(2, c.underRoot)
		require.Equal(t, c.refused, fault.Is(err, "chain_limit"), "%+v", c)
	}
}

func TestASubtasksSenderIsWokenOnlyIfItDoesNotHearOfTheParent(t *testing.T) {
	t.Parallel()
	cancelled := newStory()
	cancelled.do(t, planner, cancel)

	shutOut := newStory(fromGuest)
	shutOut.do(t, Relay, revoke(coder))

	takenOver := newStory(toPool)
	takenOver.do(t, coder, claim)
	takenOver.pass(time.Minute)
	takenOver.do(t, tester, fail)

	for parent, want := range map[*story][]string{
		cancelled: {"bystander cancelled"},
		shutOut:   {"coder failure", "bystander cancelled"},
		takenOver: {"coder failure", "bystander cancelled"},
	} {
		subtask := newStory(func(draft *Draft) {
			draft.Sender = coder.AsParty()
			draft.Recipient = bystander.AsParty()
		})
		ending := Begin(subtask.Task, planner, subtask.now)
		ending.EndWithParent(parent.last)
		require.Equal(t, want, wakesOf(ending), parent.FailCode)
		require.Equal(t, Relay, ending.Steps[0].Actor)
	}
}

func TestWhenAGroupSettles(t *testing.T) {
	t.Parallel()
	cases := []struct {
		done, failed int32
		overdue      bool
		want         string
	}{
		{done: 1, failed: 1, want: GroupOpen},
		{done: 1, failed: 1, overdue: true, want: GroupOpen},
		{done: 2, want: GroupMet},
		{done: 1, failed: 2, want: GroupImpossible},
		{failed: 2, overdue: true, want: GroupExpired},
	}
	for _, c := range cases {
		last := Begin(newStory(inGroup, dueInAnHour).Task, Relay, start)
		if c.overdue {
			last.Now = last.DeadlineAt
		}
		group := Group{Size: 3, Quorum: 2, Done: c.done, Failed: c.failed}
		require.Equal(t, c.want, group.StatusAfter(last), "%+v", c)
	}
}

func TestTheSenderOfAGroupIsWokenOnce(t *testing.T) {
	t.Parallel()
	deciding := Begin(newStory(inGroup).Task, coder, start)
	require.NoError(t, complete(deciding))
	require.True(t, deciding.CountsInGroup())
	require.Empty(t, deciding.Wakes)

	leftOver := Begin(newStory(inGroup).Task, coder, start)
	deciding.SettleGroup([]*Change{deciding, leftOver})
	require.Equal(t, []string{"planner group"}, wakesOf(deciding))
	require.Equal(t, []string{"coder cancelled"}, wakesOf(leftOver))
	require.Equal(t, Done, deciding.Status)
	require.NotZero(t, leftOver.UnreadRevision(planner.ID))
}
