package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
)

// Typed makes a Handler of a function from a task's input to its result. A task with no input gives the zero In.
//
// The function may return a FailError, an AskError or a LaterError. Any other error fails the task retryably, and its
// text goes only to the worker's log, since the sender may be a stranger. The task fails for good, with the reason, if
// its input is no In or the relay refuses the result.
func Typed[In, Out any](do func(ctx context.Context, job *Job, input In) (Out, error)) Handler {
	return func(ctx context.Context, job *Job) error {
		var input In
		if len(job.Task.Input) > 0 {
			if err := json.Unmarshal(job.Task.Input, &input); err != nil {
				return &FailError{Reason: "The worker cannot read the task's input: " + err.Error()}
			}
		}
		output, err := do(ctx, job, input)
		if isVerdict(err) || (err != nil && ctx.Err() != nil) {
			return err
		}
		if err != nil {
			return &FailError{Reason: "The worker met an error, which is in its log.", Cause: err, Retryable: true}
		}
		result, err := marshalExactly(output)
		if err != nil {
			return &FailError{Reason: "The worker's result cannot be written as JSON.", Cause: err}
		}
		return failIfRefused(job.Complete(result))
	}
}

// failIfRefused turns the refusal of a result into the task's failure, since the function would only give it again.
func failIfRefused(err error) error {
	refusal, isRefused := errors.AsType[*Error](err)
	if !isRefused || IsTemporary(err) || whyLost(err) != "" || refusal.Status == http.StatusUnauthorized {
		return err
	}
	problems := strings.Join(refusal.Violations(), "; ")
	if problems == "" {
		problems = refusal.Message
	}
	return &FailError{Reason: "The worker's result was refused: " + problems}
}
