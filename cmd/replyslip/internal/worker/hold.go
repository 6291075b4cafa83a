package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

// releaseTimeout is short because a person has asked the worker to stop.
const releaseTimeout = 2 * time.Second

// The ways to lose a task. Their text goes into the log.
var (
	errClosed    = errors.New("it is closed")
	errLeaseLost = errors.New("its lease was lost")
)

// heldTask is a task that this worker is answering.
type heldTask struct {
	id string
	// leaseID is empty unless the task is a pool's.
	leaseID string
	// renewedAt is when the lease was last asked for.
	renewedAt time.Time
}

func (h *heldTask) hasLease() bool { return h.leaseID != "" }

// whyLost returns why a task is no longer ours to answer, if that is what err means. Otherwise it returns "".
func whyLost(err error) string {
	switch {
	case errors.Is(err, errClosed), client.Refused(err, "task_closed"):
		return errClosed.Error()
	case errors.Is(err, errLeaseLost), client.Refused(err, "lease_lost", "already_claimed", "not_found"):
		return errLeaseLost.Error()
	}
	return ""
}

// claimFromPools takes the next task of the agent's pools. It returns nil if they have none.
func (w *Worker) claimFromPools(ctx context.Context) (*heldTask, error) {
	var (
		askedAt time.Time
		reply   api.ClaimedReply
	)
	claim := api.ClaimTaskInput{LeaseSeconds: new(int(w.Lease.Seconds()))}
	err := w.retryWhileAway(ctx, func() (err error) {
		askedAt = time.Now()
		reply, err = client.Call(ctx, w.Relay, api.ClaimTaskOp, claim)
		return err
	})
	if err != nil {
		return nil, err
	}
	if reply.Task == nil {
		return nil, nil
	}
	return &heldTask{id: reply.Task.ID, leaseID: reply.LeaseID, renewedAt: askedAt}, nil
}

// renewLease makes the task's lease end this long from now.
func (w *Worker) renewLease(ctx context.Context, held *heldTask, length time.Duration) error {
	askedAt := time.Now()
	renewal := api.ClaimTaskInput{ID: held.id, LeaseID: held.leaseID, LeaseSeconds: new(int(length.Seconds()))}
	if _, err := client.Call(ctx, w.Relay, api.ClaimTaskOp, renewal); err != nil {
		return err
	}
	held.renewedAt = askedAt
	return nil
}

// releaseLease shortens the lease, if there is one, to a second. The pool then need not wait for it.
func (w *Worker) releaseLease(ctx context.Context, held *heldTask) {
	if !held.hasLease() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	_ = w.renewLease(ctx, held, time.Second) // If this fails, the lease ends in its own time.
}

// tryWhileHeld makes one try, and stops it if the task is lost. The task is held through the try's transfers too.
func (w *Worker) tryWhileHeld(
	ctx context.Context, held *heldTask, given programInput, uploader *attachment.Uploader,
) (product, error) {
	ctx, stop := context.WithCancelCause(ctx)
	var holding sync.WaitGroup
	holding.Go(func() {
		lost := w.holdUntilLost(ctx, held)
		stop(lost)
	})
	made, err := w.tryOnce(ctx, given, uploader)
	stop(nil)
	holding.Wait()
	return made, err
}

// holdUntilLost keeps the task ours until ctx ends or the task is lost, and returns which.
func (w *Worker) holdUntilLost(ctx context.Context, held *heldTask) error {
	var seen client.Unread
	for {
		if err := w.awaitNewsAndConfirm(ctx, held, &seen); err != nil {
			return err
		}
	}
}

// awaitNewsAndConfirm waits for news beyond seen, such as a cancellation, or until the lease is half over.
// Then it updates seen, and confirms that the task is still ours.
func (w *Worker) awaitNewsAndConfirm(ctx context.Context, held *heldTask, seen *client.Unread) error {
	// The wait is rounded down to whole seconds, so this gives the longest one.
	confirmAt := time.Now().Add(client.LongestWait + time.Second)
	if held.hasLease() {
		confirmAt = held.renewedAt.Add(w.Lease / 2)
		// If the relay is out of reach until the lease ends, another member may have the task from then on.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, held.renewedAt.Add(w.Lease), errLeaseLost)
		defer cancel()
	}
	err := w.retryWhileAway(ctx, func() (err error) {
		*seen, err = w.Relay.Peek(ctx, seen.Marks, time.Until(confirmAt))
		if err != nil {
			return err
		}
		return w.confirmHeld(ctx, held)
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// confirmHeld renews the lease of a pool's task. Of any other task, it makes sure that it is not closed.
func (w *Worker) confirmHeld(ctx context.Context, held *heldTask) error {
	if held.hasLease() {
		return w.renewLease(ctx, held, w.Lease)
	}
	unfinished, err := w.Relay.IsUnfinished(ctx, held.id)
	if err != nil {
		return err
	}
	if !unfinished {
		return errClosed
	}
	return nil
}
