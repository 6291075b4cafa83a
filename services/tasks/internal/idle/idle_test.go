package idle

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

// startLoop returns a gate that has had the time to shut, and a function that says whether its loop runs in a span.
func startLoop(t *testing.T, hasWork HasWork) (gate *Gate, runsWithin func(time.Duration) bool) {
	t.Helper()
	gate = NewGate()
	var passes atomic.Int64
	go gate.Run(t.Context(), hasWork)
	go func() {
		for gate.Pause(t.Context(), 250*time.Millisecond) == nil {
			passes.Add(1)
		}
	}()
	time.Sleep(2 * openTime)
	return gate, func(span time.Duration) bool {
		before := passes.Load()
		time.Sleep(span)
		return passes.Load() > before
	}
}

func TestTheLoopsSleepUntilJustBeforeSomethingIsDue(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dueAt := time.Now().Add(time.Minute + 100*time.Millisecond)
		_, runsWithin := startLoop(t, func(_ context.Context, within time.Duration) (bool, error) {
			return time.Until(dueAt) <= within, nil
		})
		require.False(t, runsWithin(time.Until(dueAt)-5*time.Second))
		time.Sleep(time.Until(dueAt))
		require.True(t, runsWithin(250*time.Millisecond))
	})
}

func TestACallWakesTheLoopsAtOnceUnlessItOnlyWaits(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		gate, runsWithin := startLoop(t, func(context.Context, time.Duration) (bool, error) { return false, nil })
		callSoon := func(method string) {
			handle := func(context.Context, any) (any, error) { return nil, nil }
			time.AfterFunc(time.Millisecond, func() {
				_, _ = gate.OpenAfterCalls(t.Context(), nil, &grpc.UnaryServerInfo{FullMethod: method}, handle)
			})
		}
		callSoon(tasksv1.TaskService_Wait_FullMethodName)
		require.False(t, runsWithin(time.Minute))
		callSoon(tasksv1.TaskService_CreateTask_FullMethodName)
		require.True(t, runsWithin(2*time.Millisecond))
		time.Sleep(2 * openTime)
		require.False(t, runsWithin(time.Minute))
	})
}

func TestTheLoopsRunWhileTheDatabaseCannotSay(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		_, runsWithin := startLoop(t, func(context.Context, time.Duration) (bool, error) {
			return false, errors.New("away")
		})
		require.True(t, runsWithin(time.Second))
	})
}
