package client

import (
	"context"
	"encoding/json"
	"sync"
	"time"
)

// Job is a task that this worker holds.
type Job struct {
	// Thread is the task with its messages, as they were when the job began.
	Thread
	// ResultFiles has the ids of the uploaded files that Complete sends with the result.
	ResultFiles []string

	id string
	// leaseID is empty for a task that was sent by name on a relay of 0.1.0.
	leaseID    string
	onOldRelay bool
	// renewedAt is when the lease was last asked for. Only hold uses it.
	renewedAt time.Time
	// delay is how long the task waits if it is put off.
	delay time.Duration

	worker *Worker
	news   *news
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
	err := j.worker.retryWhileAway(ctx, func() (err error) {
		j.Thread, err = j.worker.Client.Thread(ctx, j.id)
		return err
	})
	if err != nil {
		return err
	}
	if j.Task.Status != Open {
		return errClosed
	}
	j.worker.Logf("task %s from %s: %s", j.id, j.Task.Sender(), j.Task.Title)
	return j.worker.Handle(ctx, j)
}

// Complete sends the task's result as JSON. A json.RawMessage goes as it is, for the relay to judge.
// After a refusal the handler may try another result.
// It waits for a relay that is away until the worker stops, even if the lease ends meanwhile.
func (j *Job) Complete(result any) error {
	completion, err := j.completionOf(result)
	if err != nil {
		return err
	}
	err = j.completeWithLease(completion)
	if !HasCode(err, "lease_lost") {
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

func (j *Job) completionOf(result any) (completion completeTaskInput, err error) {
	completion = completeTaskInput{ID: j.id, Files: j.ResultFiles}
	text, isText := result.(json.RawMessage)
	if isText {
		completion.ResultJSON = string(text)
		return completion, nil
	}
	completion.Result, err = marshalExactly(result)
	return completion, err
}

func (j *Job) completeWithLease(completion completeTaskInput) error {
	completion.LeaseID = j.leaseID
	return j.worker.retryWhileAway(j.untilStopped, func() error {
		_, err := completeTaskTool.call(j.untilStopped, j.worker.Client, completion)
		return err
	})
}

// claimAgain returns the task under a new lease, which nothing renews. It returns nil if the task is not free.
func (j *Job) claimAgain() *Job {
	request := claimTaskInput{ID: j.id, LeaseSeconds: inSeconds(j.worker.Lease)}
	reply, err := claimTaskTool.call(j.untilStopped, j.worker.Client, request)
	if err != nil {
		return nil
	}
	return &Job{
		id:           j.id,
		leaseID:      reply.LeaseID,
		onOldRelay:   j.onOldRelay,
		worker:       j.worker,
		untilStopped: j.untilStopped,
	}
}

// Retry repeats a call of the handler's as the worker repeats its own: as the function Retry does, with a line in the
// log for each failure, and with KeepGoing also through a proxy's error page.
func (j *Job) Retry(ctx context.Context, call func() error) error {
	return j.worker.retryWhileAway(ctx, call)
}

// Report shows the task's sender a note, and a percentage unless that is nil. A relay of 0.1.0 is told nothing.
func (j *Job) Report(ctx context.Context, note string, percent *int) error {
	if j.onOldRelay {
		return nil
	}
	report := reportProgressInput{ID: j.id, LeaseID: j.leaseID, Note: note, Percent: percent}
	_, err := reportProgressTool.call(ctx, j.worker.Client, report)
	return err
}
