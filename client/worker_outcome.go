package client

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf16"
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

func (e *LaterError) Error() string {
	if e.Cause == nil {
		return "the handler cannot work now"
	}
	return e.Cause.Error()
}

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
		j.worker.Logf("task %s is done", j.id)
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
		j.worker.Logf("task %s was dropped: %s", j.id, why)
		// We give a lease up a little before the relay does, and a lapse would count against the task.
		if errors.Is(outcome, errLeaseLost) {
			j.releaseQuickly()
		}
	case j.untilStopped.Err() == nil && j.worker.outlasts(outcome):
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
	j.worker.Logf("task %s failed: %v", j.id, failure)
	reason := cmp.Or(strings.TrimSpace(failure.Reason), "The worker gave no reason.")
	request := failTaskInput{ID: j.id, LeaseID: j.leaseID, Reason: cutToNote(reason)}
	if failure.Retryable && !j.onOldRelay {
		request.Retryable = new(true)
	}
	var reply failedReply
	err := j.worker.retryWhileAway(j.untilStopped, func() (err error) {
		reply, err = failTaskTool.call(j.untilStopped, j.worker.Client, request)
		return err
	})
	if err != nil {
		return err
	}
	if reply.Task.Status == Open {
		j.worker.Logf("task %s gets another attempt", j.id)
	}
	return nil
}

// cutToNote keeps a text within the relay's limit, which counts UTF-16 code units.
func cutToNote(text string) string {
	length := 0
	for i, r := range text {
		length += utf16.RuneLen(r)
		if length > maxNoteLength {
			return text[:i]
		}
	}
	return text
}

// ask puts the question and gives the task back, so that any worker can go on with it once it is answered.
func (j *Job) ask(question string) error {
	request := askInput{ID: j.id, LeaseID: j.leaseID, Question: question}
	err := j.worker.retryWhileAway(j.untilStopped, func() error {
		_, err := askTool.call(j.untilStopped, j.worker.Client, request)
		return err
	})
	// The handler would only ask the same again.
	if HasCode(err, "thread_limit", "validation_error") {
		return j.fail(&FailError{Reason: "The worker's question was refused: " + err.Error()})
	}
	if err != nil {
		return err
	}
	j.worker.Logf("task %s waits for an answer to: %s", j.id, question)
	return j.releaseWhileAway(0)
}

func (j *Job) putOff(cause error) error {
	j.worker.Logf("task %s is put off for %v: %v", j.id, j.delay, cause)
	return j.releaseWhileAway(j.delay)
}

func (j *Job) releaseWhileAway(delay time.Duration) error {
	return j.worker.retryWhileAway(j.untilStopped, func() error { return j.release(j.untilStopped, delay) })
}

// releaseQuickly tries once to give the task back, even after the loop has stopped.
func (j *Job) releaseQuickly() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(j.untilStopped), releaseTimeout)
	defer cancel()
	_ = j.release(ctx, 0) // If this fails, the lease ends in its own time.
}
