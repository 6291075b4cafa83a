package task

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAHeldTaskReachesItsRecipientOnlyAtItsTime(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		to    func(*Draft)
		wakes []string
	}{
		"by name":    {func(*Draft) {}, []string{"coder task"}},
		"a pool":     {toPool, []string{"coder task"}},
		"a person":   {toLead, []string{"lead task"}},
		"any person": {toAnyone, []string{"lead task", "peer task"}},
	}
	for name, c := range cases {
		s := newStory(c.to, heldTenMinutes)
		require.Empty(t, s.wakes(), name)
		require.Equal(t, "scheduled", s.ProgressFor(planner, nil).State, name)
		s.pass(9 * time.Minute)
		require.Empty(t, s.wakes(), "%s: the first reminder would be due by now", name)
		for _, act := range []action{look, claim, complete, ask, failAttempt(""), addSubtask, messageTo(planner)} {
			require.Equal(t, "not_found", s.try(coder, act), name)
		}
		require.Equal(t, "forbidden", s.try(lead, complete), name)
		require.False(t, s.Awaits(lead), name)

		s.pass(time.Minute)
		require.Equal(t, c.wakes, s.wakes(), name)
		require.Equal(t, s.now, s.Reminders.QuietSince, name)
		require.False(t, s.HasJobRules(), name)
	}
}

func TestATimeThatHasComeHoldsNothing(t *testing.T) {
	t.Parallel()
	s := newStory(func(draft *Draft) { draft.NotBefore = start })
	require.Equal(t, []string{"coder task"}, s.wakes())
	require.Zero(t, s.Hold)
}

func TestATaskThatEndsWhileHeldWakesNoRecipient(t *testing.T) {
	t.Parallel()
	unseen := newStory(heldTenMinutes)
	unseen.do(t, planner, messageTo(coder))
	require.Zero(t, unseen.UnreadRevision(coder.ID))
	unseen.do(t, planner, cancel)
	require.Empty(t, unseen.wakes())
	unseen.pass(time.Hour)
	require.Equal(t, "not_found", unseen.try(coder, look))

	returned := newStory(withThreeAttempts)
	returned.do(t, coder, failAttempt(""))
	returned.do(t, planner, cancel)
	require.Empty(t, returned.wakes())
	returned.do(t, coder, look)

	overdue := newStory(heldTenMinutes, dueInAnHour)
	overdue.pass(time.Hour)
	require.Equal(t, []string{"planner failure"}, overdue.wakes())
}

func TestASubtasksSenderHearsOfAParentThatEndsWhileHeld(t *testing.T) {
	t.Parallel()
	endings := map[string]func(*story){
		"cancelled": func(parent *story) { parent.do(t, planner, cancel) },
		"first seen after its hold and its deadline": func(parent *story) { parent.pass(2 * time.Hour) },
	}
	for name, end := range endings {
		parent := newStory(withThreeAttempts, dueInAnHour)
		parent.do(t, coder, addSubtask)
		parent.do(t, coder, failAttempt(""))
		require.False(t, parent.last.EndsSubtasks())
		end(parent)

		subtask := newStory(func(draft *Draft) { draft.Sender, draft.Recipient = coder.AsParty(), tester.AsParty() })
		change := Begin(subtask.Task, Relay, start)
		change.EndWithParent(parent.last)
		require.Equal(t, []string{"coder failure", "tester cancelled"}, wakesOf(change), name)
	}
}
