package dispatch

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/channel"
	"github.com/replyslip-go/replyslip/pkg/handover"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/fixture"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
)

// storeClaimed stores a wake of the worker as the tasks service does when the desk has welcomed it.
func (r *rig) storeClaimed() handover.Wake {
	r.t.Helper()
	id := r.AddWake(r.worker)
	r.Exec("update wakes.outbox set claimed = true, due_at = $2 where id = $1", id, r.Now().Add(Lease))
	return handover.Wake{
		ID:          id,
		WorkspaceID: r.WorkspaceID,
		AgentID:     r.worker,
		Reason:      "task",
		TaskID:      &id,
		CreatedAt:   r.Now(),
	}
}

// runUntilDeskIsOpen starts the loop. Its first attempt is at a wake that it has claimed, and is under way on return.
func (r *rig) runUntilDeskIsOpen() (sender slowSender, stop func()) {
	r.t.Helper()
	sender = slowSender{began: make(chan push.Attempt, 10), finish: make(chan struct{})}
	r.dispatcher.Senders[channel.Webhook] = sender
	r.AddWake(r.worker)
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.dispatcher.Run(ctx) })
	<-sender.began
	return sender, func() {
		cancel()
		close(sender.finish)
		running.Wait()
	}
}

func TestAWakeThatIsHandedOverNeedsNoClaim(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	given := r.storeClaimed()
	require.False(t, r.Handover.Welcomes(r.WorkspaceID, r.worker))
	sender, stop := r.runUntilDeskIsOpen()
	require.True(t, r.Handover.Welcomes(r.WorkspaceID, r.worker))

	// The clock stands still, so the lease hides the wake from every claim.
	r.Handover.Give(given)
	require.Equal(t, []string{given.ID}, wakeIDs(<-sender.began))
	stop()

	r.requireState("delivered 1", given.ID)
	require.False(t, r.Handover.Welcomes(r.WorkspaceID, r.worker))
}

func TestAHandoverNeverExceedsTheConcurrency(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.dispatcher.Concurrency = 1
	given := r.storeClaimed()
	_, stop := r.runUntilDeskIsOpen()
	require.False(t, r.Handover.Welcomes(ids.New(), ids.New()))
	r.requireGivenBack(given, stop)
}

func TestAHandoverNeverExceedsItsWorkspacesShare(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.dispatcher.Concurrency = 4
	given := r.storeClaimed()
	_, stop := r.runUntilDeskIsOpen()
	require.True(t, r.Handover.Welcomes(ids.New(), ids.New()))
	r.requireGivenBack(given, stop)
}

// requireGivenBack hands a wake to the running loop, which must leave it for a claim. It then stops the loop.
func (r *rig) requireGivenBack(given handover.Wake, stop func()) {
	t := r.t
	t.Helper()
	r.Handover.Give(given)
	isGivenBack := func() bool {
		return fixture.Query[bool](r.Fixture, "select not claimed from wakes.outbox where id = $1", given.ID)
	}
	require.Eventually(t, isGivenBack, time.Minute, 10*time.Millisecond)
	stop()

	r.requireState("pending 0", given.ID)
	require.Len(t, r.claim(), 1)
}

func TestAWakeThatIsNeverHandedOverFallsDueAfterItsLease(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	given := r.storeClaimed()
	r.Handover.Give(given)
	require.Empty(t, r.Handover.Take())
	require.Empty(t, r.pass())

	r.Advance(Lease)
	claimed := r.claim()
	require.Len(t, claimed, 1)
	want := rowOf(given)
	want.CreatedAt = claimed[0].CreatedAt
	want.DueAt = claimed[0].DueAt
	require.Equal(t, want, claimed[0])
}
