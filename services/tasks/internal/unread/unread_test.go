package unread_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/unread"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const pendingWakes = "wakes.outbox where not cancelled"

func callBy(s *tasktest.Scene, agent tasktest.Agent) unread.Call {
	return unread.Call{Reader: agent.Actor, ID: "call", Began: s.Now()}
}

func TestACancellationUndoesAReadingWhicheverComesFirst(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		cancelFirst bool
		gap         time.Duration
		undone      bool
	}{
		"soon after":  {gap: 10 * time.Second, undone: true},
		"long after":  {gap: 11 * time.Second},
		"just before": {cancelFirst: true, gap: time.Second, undone: true},
		"long before": {cancelFirst: true, gap: 2 * time.Second},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := tasktest.Start(t)
			sent := s.SendTask(s.Planner, tasktest.Call("Coder"))
			if c.cancelFirst {
				require.NoError(t, s.Unread.Cancel(t.Context(), s.Coder.Actor, "call"))
				s.Advance(c.gap)
			}
			_, err := s.Unread.MarkTaskRead(t.Context(), callBy(s, s.Coder), sent)
			require.NoError(t, err)
			if !c.cancelFirst {
				s.Advance(c.gap)
				require.NoError(t, s.Unread.Cancel(t.Context(), s.Coder.Actor, "call"))
			}
			require.Equal(t, c.undone, s.Stored(sent.ID).UnreadRevision(s.Coder.ID) > 0)
			require.Equal(t, c.undone, s.Count(pendingWakes) == 1)
		})
	}
}

func TestNewsAfterTheShownRevisionStaysUnread(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	id := s.SendTask(s.Planner, tasktest.Call("Coder")).ID
	require.Empty(t, s.Complete(s.Coder, id))
	shown := map[string]int32{id: s.Stored(id).UnreadRevision(s.Planner.ID)}
	s.SendMessage(s.Coder, send.MessageCall{To: "Planner", Body: "One more thing.", TaskID: id})

	require.NoError(t, s.Unread.MarkClosedTasksRead(t.Context(), callBy(s, s.Planner), shown))
	shown[id] = s.Stored(id).UnreadRevision(s.Planner.ID)
	require.NotZero(t, shown[id])
	require.NoError(t, s.Unread.MarkClosedTasksRead(t.Context(), callBy(s, s.Planner), shown))
	require.Zero(t, s.Stored(id).UnreadRevision(s.Planner.ID))
}

func TestAnUndoneGroupWakesItsSenderOnce(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	taskIDs := s.GroupTasks(s.SendTask(s.Planner, tasktest.Call("Coder", "Tester")).Family.GroupID)
	require.Empty(t, s.Complete(s.Coder, taskIDs[0]))
	require.Empty(t, s.Complete(s.Tester, taskIDs[1]))
	shown := map[string]int32{taskIDs[0]: math.MaxInt32, taskIDs[1]: math.MaxInt32}
	require.NoError(t, s.Unread.MarkClosedTasksRead(t.Context(), callBy(s, s.Planner), shown))
	require.Zero(t, s.Count(pendingWakes))

	require.NoError(t, s.Unread.Cancel(t.Context(), s.Planner.Actor, "call"))
	require.Equal(t, 2, s.Count("tasks.tasks where sender_unread > 0"))
	require.Equal(t, 1, s.Count(pendingWakes))
}

func TestAnUndoneMessageIsUnreadAndWakesAgain(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	message := s.SendMessage(s.Planner, send.MessageCall{To: "Coder", Body: "Hi"})
	require.NoError(t, s.Unread.MarkMessagesRead(t.Context(), callBy(s, s.Coder), []string{message.ID}))
	require.Zero(t, s.Count(pendingWakes))

	require.NoError(t, s.Unread.Cancel(t.Context(), s.Coder.Actor, "call"))
	require.Equal(t, 1, s.Count("tasks.messages where read_at is null"))
	require.Equal(t, 1, s.Count(pendingWakes))
}

// A crash must not leave a mark that no cancellation can find, so nothing here may need a second commit.
func TestAWaitOrAListMarksNothingThatItsCancellationCouldMiss(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	id := s.SendTask(s.Planner, tasktest.Call("Coder")).ID
	require.Empty(t, s.Complete(s.Coder, id))
	message := s.SendMessage(s.Coder, send.MessageCall{To: "Planner", Body: "Hi"})
	markBoth := func() error {
		call := callBy(s, s.Planner)
		return errors.Join(
			s.Unread.MarkClosedTasksRead(t.Context(), call, map[string]int32{id: math.MaxInt32}),
			s.Unread.MarkMessagesRead(t.Context(), call, []string{message.ID}),
		)
	}
	revision := s.Stored(id).Revision
	requireUntouched := func() {
		require.Equal(t, revision, s.Stored(id).Revision)
		require.Equal(t, 1, s.Count("tasks.messages where read_at is null"))
	}

	s.Exec("alter table tasks.readings add constraint crash check (false) not valid")
	require.Error(t, markBoth())
	requireUntouched()

	s.Exec("alter table tasks.readings drop constraint crash")
	require.NoError(t, s.Unread.Cancel(t.Context(), s.Planner.Actor, "call"))
	require.NoError(t, markBoth())
	requireUntouched()
}

func TestATaskIsNotMarkedReadWithoutItsReading(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	sent := s.SendTask(s.Planner, tasktest.Call("Coder"))

	s.Exec("alter table tasks.readings add constraint crash check (false) not valid")
	_, err := s.Unread.MarkTaskRead(t.Context(), callBy(s, s.Coder), sent)
	require.Error(t, err)
	require.Equal(t, sent.Marks, s.Stored(sent.ID).Marks)
}
