package task

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestATaskThatWasSentByNameRefusesASecondClaimAndAStaleLease(t *testing.T) {
	t.Parallel()
	s := newStory()
	s.do(t, coder, claim)
	first := s.Lease.ID
	require.Equal(t, "already_claimed", s.try(coder, claim))
	s.do(t, coder, addSubtask)

	s.pass(time.Minute)
	require.Equal(t, []string{"coder task"}, s.wakes())
	require.Equal(t, "lease_lost", s.try(coder, completeWith(first)))
	s.do(t, coder, claim)
	for _, act := range []action{completeWith(first), renew(first), release(first, 0)} {
		require.Equal(t, "lease_lost", s.try(coder, act))
	}
	s.do(t, coder, completeWith(s.Lease.ID))
}

func TestAHolderNeedNotNameItsLease(t *testing.T) {
	t.Parallel()
	byName := func(*Draft) {}
	for _, to := range []func(*Draft){byName, toPool} {
		for _, act := range []action{complete, ask, fail, failAttempt("")} {
			s := newStory(to)
			s.do(t, coder, claim)
			s.do(t, coder, act)
		}
	}
}

func TestALeaseIDMeansNothingToATaskThatWasNeverClaimed(t *testing.T) {
	t.Parallel()
	s := newStory()
	require.Equal(t, "lease_lost", s.try(coder, renew("placeholder")))
	s.do(t, coder, completeWith("placeholder"))
}

func TestLapsesNeverFailATaskThatWasSentByName(t *testing.T) {
	t.Parallel()
	s := newStory()
	for range 2 * maxLapses {
		s.do(t, coder, claim)
		s.pass(time.Minute)
	}
	s.do(t, coder, complete)
}

func TestASenderHearsOfATaskThatKeepsComingBack(t *testing.T) {
	t.Parallel()
	cases := map[string]func(*story){
		"released": func(s *story) { s.do(t, coder, release(s.Lease.ID, time.Minute)) },
		"lapsed":   func(*story) {},
	}
	for name, letGo := range cases {
		s := newStory()
		var toldInRounds []int
		for round := 1; round <= 25; round++ {
			s.do(t, coder, claim)
			letGo(s)
			wakes := s.wakes()
			s.pass(time.Minute)
			if slices.Contains(append(wakes, s.wakes()...), "planner stalled") {
				toldInRounds = append(toldInRounds, round)
			}
		}
		require.Equal(t, []int{10, 20}, toldInRounds, name)
		s.do(t, coder, complete)
	}
}

func TestAReleaseIsNoLapseAndNoAttempt(t *testing.T) {
	t.Parallel()
	s := newStory(toPool, withThreeAttempts)
	s.do(t, coder, claim)
	s.do(t, coder, release(s.Lease.ID, 0))
	s.pass(0)
	require.Equal(t, []string{"tester task"}, s.wakes())

	s.do(t, tester, claim)
	s.do(t, tester, release(s.Lease.ID, time.Minute))
	require.Equal(t, "scheduled", s.ProgressFor(planner, nil).State)
	require.Equal(t, "lease_lost", s.try(tester, claim))
	s.pass(time.Minute)
	s.do(t, tester, claim)
	require.Zero(t, s.Pool.Lapses)
	require.EqualValues(t, 1, s.Attempt())
}

func TestAReleaseLeavesAQuestionOpen(t *testing.T) {
	t.Parallel()
	cases := map[string]func(*Draft){"coder answer": func(*Draft) {}, "tester task": toPool}
	for want, to := range cases {
		s := newStory(to)
		s.do(t, coder, claim)
		s.do(t, coder, func(c *Change) error { return c.Ask("Which branch?", c.Lease.ID) })
		s.pass(time.Second)
		s.do(t, coder, release(s.Lease.ID, 0))
		require.Equal(t, NeedsInfo, s.Status)
		require.Equal(t, coder.Name, s.Asker())
		s.pass(30 * time.Minute)
		require.Equal(t, []string{"planner reminder"}, s.wakes())

		s.do(t, planner, answer)
		wakes := s.wakes()
		s.pass(0)
		require.Equal(t, []string{want}, append(wakes, s.wakes()...))
		require.Equal(t, start, s.Answers[0].AskedAt)
		s.do(t, coder, claim)
	}
}
