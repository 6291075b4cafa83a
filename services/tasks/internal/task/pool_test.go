package task

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAPoolOffersATaskToOneMemberAfterAnother(t *testing.T) {
	t.Parallel()
	s := newStory(toPool)
	require.Equal(t, []string{"coder task"}, s.wakes())
	s.pass(offerTime)
	require.Equal(t, []string{"tester task"}, s.wakes())
	s.pass(offerTime)
	require.Empty(t, s.wakes())
	s.pass(4 * time.Minute)
	require.Equal(t, []string{"coder reminder"}, s.wakes(), "the round begins again")

	s.do(t, tester, claim)
	require.ElementsMatch(t, devPool, s.last.NoLongerDue)
	require.Zero(t, s.UnreadRevision(coder.ID))
}

func TestWhoMayClaim(t *testing.T) {
	t.Parallel()
	sendingMember := planner
	sendingMember.Pools = []string{"dev"}
	s := newStory(toPool)
	require.Equal(t, "not_found", s.try(bystander, claim))
	require.Equal(t, "not_found", s.try(guest, claim), "its pool of that name is another workspace's")
	require.Equal(t, "forbidden", s.try(sendingMember, claim))
	require.Equal(t, "forbidden", newStory().try(planner, claim))
	require.Equal(t, "not_found", newStory().try(tester, claim))

	s.do(t, coder, claim)
	require.Equal(t, coder.ID, s.last.ClaimedBy)
	require.ErrorIs(t, claim(Begin(s.Task, coder, s.now)), errHeld)
	require.ErrorIs(t, claim(Begin(s.Task, tester, s.now)), errClaimed)
	require.ErrorIs(t, s.CheckReader(tester), errClaimed)

	cancelled := newStory(toPool)
	cancelled.do(t, planner, cancel)
	require.Empty(t, cancelled.wakes())
	require.Equal(t, "task_closed", cancelled.try(coder, claim))
}

func TestAMemberThatActsClaimsWithoutALapse(t *testing.T) {
	t.Parallel()
	s := newStory(toPool, withoutReminders)
	s.do(t, tester, look)
	require.True(t, s.Unclaimed(), "reading claims nothing")
	s.do(t, tester, ask)
	s.do(t, planner, answer)
	require.Equal(t, tester.AsParty(), s.Recipient)
	require.Zero(t, s.NextDue())
}

func TestALeaseIsRenewedAndRestsDuringAQuestion(t *testing.T) {
	t.Parallel()
	s := newStory(toPool)
	s.do(t, coder, claim)
	lease := s.Lease.ID
	s.pass(40 * time.Second)
	s.do(t, coder, renew(lease))
	require.Equal(t, s.now.Add(time.Minute), s.Lease.Until)
	require.Equal(t, "lease_lost", s.try(coder, renew("another")))

	s.do(t, coder, ask)
	s.pass(10 * time.Minute)
	s.do(t, planner, answer)
	require.Equal(t, Lease{ID: lease, Seconds: 60, Until: s.now.Add(time.Minute)}, s.Lease)
}

func TestALapseCountsAtOnceAndItsHolderIsTriedLast(t *testing.T) {
	t.Parallel()
	s := newStory(toPool)
	s.do(t, coder, claim)
	first := s.Lease.ID
	s.now = s.Lease.Until
	require.Equal(t, "lease_lost", s.try(coder, complete))
	require.Equal(t, "lease_lost", s.try(coder, renew(first)))

	s.pass(0)
	require.True(t, s.Unclaimed())
	require.Equal(t, []string{"tester task"}, s.wakes())

	s.do(t, coder, claim)
	require.Equal(t, "lease_lost", s.try(coder, func(c *Change) error { return c.Fail("Late.", first) }))
	s.do(t, coder, complete)
}

func TestTheThirdLapseFailsTheTask(t *testing.T) {
	t.Parallel()
	s := newStory(toPool)
	for _, member := range []Actor{coder, coder, tester} {
		s.do(t, member, claim)
		s.pass(time.Minute)
	}
	require.Equal(t, "expired", s.FailCode)
	require.Equal(t, []string{"planner failure", "tester cancelled"}, s.wakes())
	require.Equal(t, "lease_lost", s.try(tester, complete))
}

func TestARevokedHolderGivesTheTaskBack(t *testing.T) {
	t.Parallel()
	s := newStory(toPool)
	s.do(t, coder, ask)
	s.do(t, Relay, revoke(tester))
	require.False(t, s.last.Changed)

	s.do(t, Relay, revoke(coder))
	require.Equal(t, Open, s.Status)
	require.Zero(t, s.Pool.Lapses)
	s.do(t, tester, claim)
}
