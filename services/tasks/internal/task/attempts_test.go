package task

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestATaskIsRetriedUntilItsAttemptsRunOut(t *testing.T) {
	t.Parallel()
	s := newStory(withThreeAttempts)
	for _, delay := range []time.Duration{time.Minute, 2 * time.Minute} {
		s.do(t, coder, failAttempt(""))
		require.Empty(t, s.wakes())
		require.Equal(t, s.now.Add(delay), s.NextDue())
		require.Equal(t, "retrying", s.ProgressFor(planner, nil).State)
		require.Equal(t, "lease_lost", s.try(coder, complete))
		s.pass(delay)
		require.Equal(t, []string{"coder task"}, s.wakes())
	}
	require.EqualValues(t, 3, s.Attempt())

	s.do(t, coder, failAttempt(""))
	require.Equal(t, "attempts_exhausted", s.FailCode)
	require.Equal(t, []string{"planner failure"}, s.wakes())
	require.Equal(t, coder.ID, s.ClosedBy(planner).ID)
	require.Len(t, s.Attempts.Earlier, 2)
}

func TestSomeFailuresAreFinal(t *testing.T) {
	t.Parallel()
	withoutAttempts := newStory()
	withoutAttempts.do(t, coder, failAttempt(""))
	require.Equal(t, "declined", withoutAttempts.FailCode)
	require.True(t, withoutAttempts.Attempts.Retryable)

	notRetryable := newStory(withThreeAttempts)
	notRetryable.do(t, coder, fail)
	require.Equal(t, "declined", notRetryable.FailCode)
	require.False(t, notRetryable.Attempts.Retryable)

	byPerson := newStory(toAnyone, withThreeAttempts)
	byPerson.do(t, lead, failAttempt(""))
	require.Equal(t, "declined", byPerson.FailCode)
}

func TestTheDelayHasJitterAndABound(t *testing.T) {
	t.Parallel()
	change := Begin(newStory(withThreeAttempts).Task, coder, start)
	change.Jitter = 0.5
	require.Equal(t, 63*time.Second, change.retryDelay())

	change.Request.RetryDelaySeconds = int32(MaxDelay / time.Second)
	change.Attempts.Failed = MaxAttempts - 1
	change.Jitter = 0
	require.Equal(t, MaxDelay, change.retryDelay())
}

func TestARepeatedFailureCostsOneAttempt(t *testing.T) {
	t.Parallel()
	for _, to := range []func(*Draft){func(*Draft) {}, toPool} {
		s := newStory(to, withThreeAttempts)
		s.do(t, coder, claim)
		first := s.Lease.ID
		s.do(t, coder, failAttempt(first))
		s.do(t, coder, failAttempt(first))
		s.do(t, coder, failAttempt(""))
		require.Equal(t, "not_found", s.try(bystander, failAttempt(first)))
		s.pass(time.Minute)
		s.do(t, coder, failAttempt(first))
		require.EqualValues(t, 2, s.Attempt())

		s.do(t, coder, claim)
		require.Equal(t, "lease_lost", s.try(coder, failAttempt(first)))
	}
}

func TestAPoolPrefersTheMemberThatFailedLongestAgo(t *testing.T) {
	t.Parallel()
	s := newStory(toPool, withThreeAttempts)
	s.do(t, tester, failAttempt(""))
	s.pass(time.Minute)
	require.Equal(t, []string{"coder task"}, s.wakes())
	s.do(t, coder, failAttempt(""))
	s.pass(2 * time.Minute)
	require.Equal(t, []string{"tester task"}, s.wakes())
}

func TestALapseIsAnAttempt(t *testing.T) {
	t.Parallel()
	for _, to := range []func(*Draft){func(*Draft) {}, toPool} {
		s := newStory(to, withThreeAttempts)
		s.Request.MaxAttempts = 4
		for range 3 {
			s.do(t, coder, claim)
			lapsedAt := s.Lease.Until
			s.pass(70 * time.Second)
			require.Equal(t, lapsedAt.Add(time.Minute<<(s.Attempts.Failed-1)), s.Hold.NotBefore)
			require.Equal(t, "lease_lost", s.try(coder, failAttempt("")), "a lapse has no call to repeat")
			s.pass(4 * time.Minute)
		}
		s.do(t, coder, claim)
		s.pass(time.Minute)
		require.Equal(t, "attempts_exhausted", s.FailCode)
		require.Equal(t, []string{"planner failure", "coder cancelled"}, s.wakes())
	}
}

func TestALongReasonIsCut(t *testing.T) {
	t.Parallel()
	s := newStory(withThreeAttempts)
	s.do(t, coder, func(c *Change) error {
		_, err := c.FailAttempt(strings.Repeat("é", 8000), "")
		return err
	})
	require.Equal(t, strings.Repeat("é", maxKeptReason), s.Attempts.Earlier[0].Reason)
}
