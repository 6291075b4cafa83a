package wait_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/wait"
)

func TestEachKindOfNewsIsSignalledThoughItsHintIsLost(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	// Nothing is published on this board.
	deaf := hint.NewBoard(false)
	var checking sync.WaitGroup
	t.Cleanup(checking.Wait)
	checking.Go(func() { wait.Recheck{Board: deaf, Store: s.Store, Log: s.Log}.Run(t.Context()) })
	subscribe := func(topic hint.Topic) <-chan struct{} {
		changed, _ := deaf.Subscribe(topic)
		return changed
	}
	awaitAll := func(signals ...<-chan struct{}) {
		t.Helper()
		for i, signal := range signals {
			select {
			case <-signal:
			case <-time.After(time.Minute):
				require.Fail(t, "no signal", "for subscription %d", i)
			}
		}
	}

	planner := subscribe(commit.NewsFor(s.Planner.ID))
	coder := subscribe(commit.NewsFor(s.Coder.ID))
	tester := subscribe(commit.NewsFor(s.Tester.ID))
	id := s.SendTask(s.Planner, tasktest.Call("Coder")).ID
	follower := subscribe(commit.ChangeOf(id))
	s.SendMessage(s.Planner, send.MessageCall{To: "Tester", Body: "Hi"})
	awaitAll(coder, tester, follower)
	require.Empty(t, planner)

	require.Empty(t, s.Complete(s.Coder, id))
	s.SendMessage(s.Planner, send.MessageCall{To: "Tester", Body: "Hi again"})
	awaitAll(planner, tester, follower)
}
