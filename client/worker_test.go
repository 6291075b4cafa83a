package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// These tests run on synctest's clock, where no real time passes and a goroutine that is left behind fails the test.

func pass(length time.Duration) {
	time.Sleep(length)
	synctest.Wait()
}

// takes completes each task after this long.
func takes(length time.Duration) Handler {
	return func(ctx context.Context, job *Job) error {
		if err := pause(ctx, length); err != nil {
			return err
		}
		return job.Complete(nil)
	}
}

func ends(outcome error) Handler { return func(context.Context, *Job) error { return outcome } }

var (
	errCrash = &FailError{Reason: "out of memory", Retryable: true}
	errLater = &LaterError{Cause: errors.New("rate limit")}
)

func TestJobsRunSideBySideAndOutlastTheirLeases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(5)
		stop := relay.startLoop(t, Worker{Concurrency: 2, Handle: takes(time.Hour)})
		pass(time.Hour)
		require.Equal(t, []string{"[done]", "[done]", "[]", "[]", "[]"}, relay.steps())
		pass(time.Minute)
		require.NoError(t, stop())
		require.Equal(t, []string{"[done]", "[done]", "[release+0]", "[release+0]", "[]"}, relay.steps())
	})
}

func TestAWorkerThatCannotRenewStopsBeforeItsLeaseEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(1)
		var running atomic.Bool
		stop := relay.startLoop(t, Worker{Handle: func(ctx context.Context, job *Job) error {
			running.Store(true)
			defer running.Store(false)
			return takes(time.Hour)(ctx, job)
		}})
		pass(time.Second)
		relay.change(func() { relay.isAway = true })
		pass(100 * time.Second)
		require.True(t, running.Load(), "a short absence costs no job")
		pass(15 * time.Second)
		require.False(t, running.Load())

		relay.change(func() { relay.isAway = false })
		pass(2 * time.Hour)
		require.Equal(t, []string{"[done]"}, relay.steps())
		require.NoError(t, stop())
	})
}

func TestAnAnswerOutlastsARelayThatIsAwayForLongerThanTheLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(1)
		var runs atomic.Int32
		stop := relay.startLoop(t, Worker{Handle: func(_ context.Context, job *Job) error {
			if runs.Add(1) == 1 {
				relay.change(func() { relay.isAway = true })
			}
			return job.Complete(nil)
		}})
		pass(time.Hour)
		relay.change(func() { relay.isAway = false })
		pass(time.Minute)
		require.Equal(t, []string{"[done]"}, relay.steps())
		require.EqualValues(t, 1, runs.Load())
		require.NoError(t, stop())
	})
}

func TestAWorkerThatKeepsGoingOutlastsAProxysErrorPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(2)
		relay.isBehindProxy = true
		stop := relay.startLoop(t, Worker{KeepGoing: true, Handle: takes(time.Hour)})
		pass(time.Second)
		relay.change(func() { relay.isAway = true })
		pass(time.Minute)
		relay.change(func() { relay.isAway = false })
		pass(2 * time.Hour)
		require.NoError(t, stop())
		require.Equal(t, []string{"[done]", "[done]"}, relay.steps())
	})
}

func TestATaskThatComesBackToItsWorkerNeverRunsTwiceAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(1)
		var running, overlaps, runs atomic.Int32
		stop := relay.startLoop(t, Worker{Concurrency: 2, Handle: func(ctx context.Context, _ *Job) error {
			runs.Add(1)
			overlaps.Add(running.Add(1) - 1)
			defer running.Add(-1)
			<-ctx.Done()
			time.Sleep(time.Second)
			return ctx.Err()
		}})
		pass(time.Second)
		relay.change(func() { relay.tasks[0].freeAt = time.Now() })
		pass(time.Minute)
		require.NoError(t, stop())
		require.EqualValues(t, 2, runs.Load())
		require.Zero(t, overlaps.Load())
	})
}

func TestEachOutcomeReachesTheRelay(t *testing.T) {
	for want, outcome := range map[string]error{
		"[crash]":         errCrash,
		"[fail]":          &FailError{Reason: "no"},
		"[ask release+0]": &AskError{Question: "Which?"},
		"[release+30]":    errLater,
	} {
		synctest.Test(t, func(t *testing.T) {
			relay := newRelay(1)
			stop := relay.startLoop(t, Worker{Once: true, Handle: ends(outcome)})
			pass(time.Hour)
			require.NoError(t, stop())
			require.Equal(t, []string{want}, relay.steps())
		})
	}
}

func TestTheWorkersOwnErrorEndsItUnlessItKeepsGoing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		full := errors.New("the disk is full")
		relay := newRelay(2)
		stop := relay.startLoop(t, Worker{Handle: ends(full)})
		pass(time.Second)
		require.ErrorIs(t, stop(), full)
		require.Equal(t, []string{"[release+0]", "[]"}, relay.steps())

		relay = newRelay(2)
		stop = relay.startLoop(t, Worker{KeepGoing: true, Handle: ends(full)})
		pass(time.Second)
		require.NoError(t, stop())
		require.Equal(t, []string{"[release+30]", "[release+30]"}, relay.steps())
	})
}

func TestThreeCrashesInARowLeaveTheQueueAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(8)
		var (
			mended atomic.Bool
			rests  []string
		)
		stop := relay.startLoop(t, Worker{
			KeepGoing: true,
			Handle: func(ctx context.Context, job *Job) error {
				if !mended.Load() {
					return errCrash
				}
				return takes(time.Second)(ctx, job)
			},
			Logf: func(format string, args ...any) {
				if strings.HasPrefix(format, "taking no task") {
					rests = append(rests, fmt.Sprintf(format, args...))
				}
			},
		})
		crashed := func() int { return strings.Count(fmt.Sprint(relay.steps()), "crash") }
		pass(29 * time.Second)
		require.Equal(t, 3, crashed())
		pass(60 * time.Second)
		require.Equal(t, 4, crashed())
		mended.Store(true)
		pass(10 * time.Second)
		require.NoError(t, stop())
		require.Equal(t, slices.Repeat([]string{"[done]"}, 4), relay.steps()[4:])
		require.Equal(t, []string{
			"taking no task for 30s, after 3 tasks in a row went wrong. The last: out of memory",
			"taking no task for 1m0s, after 4 tasks in a row went wrong. The last: out of memory",
		}, rests)
	})
}

func TestASinglePassEndsWhereAWorkerWouldRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(4)
		stop := relay.startLoop(t, Worker{Once: true, KeepGoing: true, Handle: ends(errCrash)})
		pass(time.Second)
		require.ErrorContains(t, stop(), "3 tasks in a row went wrong. The last: out of memory")
		require.Equal(t, "[]", relay.steps()[3])
	})
}

func TestARateLimitIsNoHotLoop(t *testing.T) {
	for _, isOld := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			relay := newRelay(500)
			relay.isOld = isOld
			var runs atomic.Int32
			putOff := func(context.Context, *Job) error {
				runs.Add(1)
				return errLater
			}
			stop := relay.startLoop(t, Worker{KeepGoing: true, Concurrency: 4, Handle: putOff})
			pass(time.Hour)
			require.NoError(t, stop())
			require.Less(t, runs.Load(), int32(100))
			require.NotContains(t, fmt.Sprint(relay.steps()), "crash")
		})
	}
}

func TestTasksThatAreAlwaysPutOffDoNotStarveTheOthers(t *testing.T) {
	for _, isOld := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			relay := newRelay(6)
			relay.isOld = isOld
			stop := relay.startLoop(t, Worker{KeepGoing: true, Handle: func(_ context.Context, job *Job) error {
				if job.Task.ID != "5" {
					return errLater
				}
				return job.Complete(nil)
			}})
			pass(10 * time.Minute)
			require.NoError(t, stop())
			require.Equal(t, "[done]", relay.steps()[5])
		})
	}
}

func TestFinishLetsRunningJobsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(3)
		finish := make(chan struct{})
		stop := relay.startLoop(t, Worker{Concurrency: 2, Finish: finish, Handle: takes(time.Hour)})
		pass(time.Minute)
		close(finish)
		pass(3 * time.Hour)
		require.Equal(t, []string{"[done]", "[done]", "[]"}, relay.steps())
		require.NoError(t, stop())
	})
}

func TestACancelledTaskStopsOnlyItsOwnJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(3)
		stop := relay.startLoop(t, Worker{Concurrency: 2, Handle: takes(time.Hour)})
		pass(time.Minute)
		relay.change(func() { relay.tasks[0].status = Failed })
		pass(time.Hour + time.Minute)
		require.Equal(t, []string{"[]", "[done]", "[done]"}, relay.steps())
		require.NoError(t, stop())
	})
}

func TestAnOldRelaysTasksRunOnceEachWithoutALease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newRelay(2)
		relay.isOld = true
		var runs atomic.Int32
		stop := relay.startLoop(t, Worker{Concurrency: 3, Handle: func(ctx context.Context, job *Job) error {
			runs.Add(1)
			return takes(time.Hour)(ctx, job)
		}})
		pass(2 * time.Hour)
		require.NoError(t, stop())
		require.Equal(t, []string{"[done]", "[done]"}, relay.steps())
		require.EqualValues(t, 2, runs.Load())
	})
}

func TestWhatIsRememberedOfPutOffTasksIsBounded(t *testing.T) {
	t.Parallel()
	var b backoff
	for i := range 3 * maxPutOff {
		b.putOff(fmt.Sprint(i), time.Now())
	}
	require.LessOrEqual(t, len(b.putOffTasks), maxPutOff)
	require.Equal(t, longestPause, pauseAfter(1000))
}
