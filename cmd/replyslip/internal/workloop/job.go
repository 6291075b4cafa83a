package workloop

import (
	"context"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

// Job is a task that this worker holds.
type Job struct {
	// Thread is the task with its messages, as they were when the job began.
	Thread client.Thread

	id string
	// leaseID is empty for a task that was sent by name on a relay of 0.1.0.
	leaseID    string
	onOldRelay bool
	// renewedAt is when the lease was last asked for. Only hold uses it.
	renewedAt time.Time
	// delay is how long the task waits if it is put off.
	delay time.Duration

	loop *Loop
	news *news
	// untilStopped is the loop's context. It outlasts the hold, so that finished work is not lost with the lease.
	untilStopped context.Context
	// stop ends the hold and the handler's context.
	stop context.CancelCauseFunc
	// done is closed once outcome is set.
	done    chan struct{}
	outcome error
}

// work has the handler do the task, and tells the relay how that ended. It returns the handler's error, or the one
// that came in its way. earlier is the jobs that had the same task, which must end first.
func (j *Job) work(held context.Context, earlier []*Job) error {
	var holding sync.WaitGroup
	holding.Go(func() { j.stop(j.hold(held)) })
	for _, job := range earlier {
		<-job.done
	}
	outcome := j.handle(held)
	if outcome != nil && held.Err() != nil && !isVerdict(outcome) {
		outcome = context.Cause(held)
	}
	j.stop(nil)
	holding.Wait()
	return j.settle(outcome)
}

// handle reads the task, and passes it to the handler if it is still open.
func (j *Job) handle(ctx context.Context) error {
	err := j.loop.retryWhileAway(ctx, func() (err error) {
		j.Thread, err = j.loop.Relay.Thread(ctx, j.id)
		return err
	})
	if err != nil {
		return err
	}
	if j.Thread.Task.Status != client.Open {
		return errClosed
	}
	j.loop.Logf("task %s from %s: %s", j.id, j.Thread.Task.Sender(), j.Thread.Task.Title)
	return j.loop.Handle(ctx, j)
}

// Complete sends the task's result, and fills in its id and lease. After a refusal the handler may try another.
// It waits for a relay that is away until the loop stops, even if the lease ends meanwhile.
func (j *Job) Complete(completion api.CompleteTaskInput) error {
	completion.ID = j.id
	err := j.completeWithLease(completion)
	if !client.Refused(err, "lease_lost") {
		return err
	}
	// The work is done, so it is not done again if nobody else has taken the task.
	again := j.claimAgain()
	if again == nil {
		return err
	}
	if again.completeWithLease(completion) != nil {
		again.releaseQuickly()
		return err
	}
	return nil
}

func (j *Job) completeWithLease(completion api.CompleteTaskInput) error {
	completion.LeaseID = j.leaseID
	return j.loop.retryWhileAway(j.untilStopped, func() error {
		_, err := client.Call(j.untilStopped, j.loop.Relay, api.CompleteTaskOp, completion)
		return err
	})
}

// claimAgain returns the task under a new lease, which nothing renews. It returns nil if the task is not free.
func (j *Job) claimAgain() *Job {
	request := api.ClaimTaskInput{ID: j.id, LeaseSeconds: inSeconds(j.loop.Lease)}
	reply, err := client.Call(j.untilStopped, j.loop.Relay, api.ClaimTaskOp, request)
	if err != nil {
		return nil
	}
	return &Job{id: j.id, leaseID: reply.LeaseID, onOldRelay: j.onOldRelay, loop: j.loop, untilStopped: j.untilStopped}
}

// Progress shows the task's sender a note, and a percentage unless that is nil. A relay of 0.1.0 is told nothing.
func (j *Job) Progress(ctx context.Context, note string, percent *int) error {
	if j.onOldRelay {
		return nil
	}
	report := api.ReportProgressInput{ID: j.id, LeaseID: j.leaseID, Note: note, Percent: percent}
	_, err := client.Call(ctx, j.loop.Relay, api.ReportProgressOp, report)
	return err
}
