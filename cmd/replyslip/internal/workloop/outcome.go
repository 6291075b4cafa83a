package workloop

import (
	"context"
	"errors"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/pkg/input"
)

// releaseTimeout is short because a person may have asked the worker to stop.
const releaseTimeout = 2 * time.Second

// FailError is a handler's word that it cannot do the task.
type FailError struct {
	// Reason is for the task's sender, and Cause for the worker's log.
	Reason string
	Cause  error
	// Retryable says that another attempt might succeed.
	Retryable bool
}

func (e *FailError) Error() string {
	if e.Cause != nil {
		return e.Cause.Error()
	}
	return e.Reason
}

// AskError is a handler's question for the task's sender. Once that is answered, the task is handled afresh.
type AskError struct{ Question string }

func (e *AskError) Error() string { return e.Question }

// LaterError is a handler's word that it cannot work now. The task goes back with a delay, and loses no attempt.
type LaterError struct{ Cause error }

func (e *LaterError) Error() string { return e.Cause.Error() }

// isVerdict reports whether err is one of the three ways in which a handler ends a job without a result.
func isVerdict(err error) bool {
	_, failed := errors.AsType[*FailError](err)
	_, asked := errors.AsType[*AskError](err)
	_, later := errors.AsType[*LaterError](err)
	return failed || asked || later
}

// settle tells the relay and the log how the job has ended. It returns outcome, or the error that came in its way.
func (j *Job) settle(outcome error) error {
	if outcome == nil {
		j.loop.Logf("task %s is done", j.id)
		return nil
	}
	if isVerdict(outcome) {
		err := j.sendVerdict(outcome)
		if err == nil {
			return outcome
		}
		outcome = err
	}

	why := whyLost(outcome)
	switch {
	case why != "":
		j.loop.Logf("task %s was dropped: %s", j.id, why)
		// We give a lease up a little before the relay does, and a lapse would count against the task.
		if errors.Is(outcome, errLeaseLost) {
			j.releaseQuickly()
		}
	case j.untilStopped.Err() == nil && j.loop.outlasts(outcome):
		_ = j.putOff(outcome) // If this fails, the lease ends in its own time.
	default:
		j.releaseQuickly()
	}
	return outcome
}

func (j *Job) sendVerdict(verdict error) error {
	if failure, ok := errors.AsType[*FailError](verdict); ok {
		return j.fail(failure)
	}
	if asking, ok := errors.AsType[*AskError](verdict); ok {
		return j.ask(asking.Question)
	}
	return j.putOff(verdict)
}

// fail gives the task's sender as much of the reason as the relay takes.
func (j *Job) fail(failure *FailError) error {
	j.loop.Logf("task %s failed: %v", j.id, failure)
	request := api.FailTaskInput{ID: j.id, LeaseID: j.leaseID, Reason: input.Cut(failure.Reason, input.MaxNoteLength)}
	if failure.Retryable && !j.onOldRelay {
		request.Retryable = new(true)
	}
	var reply api.FailedReply
	err := j.loop.retryWhileAway(j.untilStopped, func() (err error) {
		reply, err = client.Call(j.untilStopped, j.loop.Relay, api.FailTaskOp, request)
		return err
	})
	if err != nil {
		return err
	}
	if reply.Task.Status == client.Open {
		j.loop.Logf("task %s gets another attempt", j.id)
	}
	return nil
}

// ask puts the question and gives the task back, so that any worker can go on with it once it is answered.
func (j *Job) ask(question string) error {
	request := api.AskInput{ID: j.id, LeaseID: j.leaseID, Question: question}
	err := j.loop.retryWhileAway(j.untilStopped, func() error {
		_, err := client.Call(j.untilStopped, j.loop.Relay, api.AskOp, request)
		return err
	})
	// The handler would only ask the same again.
	if client.Refused(err, "thread_limit", "validation_error") {
		return j.fail(&FailError{Reason: "The worker's question was refused: " + err.Error()})
	}
	if err != nil {
		return err
	}
	j.loop.Logf("task %s waits for an answer to: %s", j.id, question)
	return j.releaseWhileAway(0)
}

func (j *Job) putOff(cause error) error {
	j.loop.Logf("task %s is put off for %v: %v", j.id, j.delay, cause)
	return j.releaseWhileAway(j.delay)
}

func (j *Job) releaseWhileAway(delay time.Duration) error {
	return j.loop.retryWhileAway(j.untilStopped, func() error { return j.release(j.untilStopped, delay) })
}

// releaseQuickly tries once to give the task back, even after the loop has stopped.
func (j *Job) releaseQuickly() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(j.untilStopped), releaseTimeout)
	defer cancel()
	_ = j.release(ctx, 0) // If this fails, the lease ends in its own time.
}
