// Package worker makes a program an agent: it runs the program for a task, and sends what it prints as the answer.
// Package workloop gets it the tasks.
package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/workloop"
	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/input"
)

// maxQuotedOutput bounds the refused output that the next try is shown.
const maxQuotedOutput = 32 << 10

// Worker answers tasks with a program. It can answer several at once.
type Worker struct {
	Relay   *client.Client
	Program Program
	// Tries is how often the program may answer in one attempt at a task.
	Tries int
	Logf  func(format string, args ...any)
}

// Answer is a workloop.Handler. It runs the program until the relay accepts its output.
// A crash fails the task retryably, and the last refusal fails it for good.
func (w *Worker) Answer(ctx context.Context, job *workloop.Job) error {
	task := job.Thread.Task
	earlier, err := w.earlierTask(ctx, task)
	if err != nil {
		return err
	}
	uploader := &attachment.Uploader{Relay: w.Relay}
	var previous *refusedOutput
	for try := 1; try <= w.Tries; try++ {
		given := programInput{
			Instructions: instructions,
			Thread:       job.Thread,
			EarlierTask:  earlier,
			Try:          try,
			Previous:     previous,
		}
		made, err := w.tryOnce(ctx, given, uploader, job.Progress)
		if crash, ok := errors.AsType[*crashError](err); ok {
			return w.verdictOn(crash, task)
		}
		if err != nil {
			return err
		}
		problems, err := w.submitProduct(job, made)
		if err != nil || len(problems) == 0 {
			return err
		}
		w.Logf("task %s: try %d was refused: %s", task.ID, try, strings.Join(problems, "; "))
		previous = &refusedOutput{Output: input.Cut(made.output, maxQuotedOutput), Errors: problems}
	}
	reason := fmt.Sprintf("No answer was accepted in %d tries. The last was refused for: %s",
		w.Tries, strings.Join(previous.Errors, "; "))
	return &workloop.FailError{Reason: screen.Text(reason)}
}

// earlierTask returns the task that this one follows, or nil if there is none or it can no longer be read.
func (w *Worker) earlierTask(ctx context.Context, task client.Task) (*client.Task, error) {
	if task.Follows == "" {
		return nil, nil
	}
	var earlier client.Thread
	err := w.retryWhileAway(ctx, func() (err error) {
		earlier, err = w.Relay.Thread(ctx, task.Follows)
		return err
	})
	// The last two are for a pool's task. The loop would take them for the loss of this one.
	if client.Refused(err, "not_found", "already_claimed", "lease_lost") {
		w.Logf("task %s follows %s, which can no longer be read", task.ID, task.Follows)
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the task that %s follows: %w", task.ID, err)
	}
	return &earlier.Task, nil
}

// verdictOn says what becomes of a task whose program has crashed.
func (w *Worker) verdictOn(crash *crashError, task client.Task) error {
	if crash.later && w.Program.KeepGoing {
		return &workloop.LaterError{Cause: crash}
	}
	return &workloop.FailError{Reason: screen.Text(crash.reasonFor(task)), Cause: crash, Retryable: true}
}

// submitProduct sends what a try has made. It returns the problems for which that was refused, or none.
func (w *Worker) submitProduct(job *workloop.Job, made product) (problems []string, err error) {
	if made.fileProblem != "" {
		return []string{made.fileProblem}, nil
	}
	schema := job.Thread.Task.ResultSchema
	complete := func(reading result) error { return job.Complete(completionOf(reading, made.fileIDs)) }
	if w.Program.Raw {
		return submit(made.output, schema, complete)
	}
	return findAndSubmit(made.output, schema, complete)
}

// completionOf makes one reading of the program's output a task's result, with its files.
func completionOf(reading result, fileIDs []string) api.CompleteTaskInput {
	completion := api.CompleteTaskInput{Files: fileIDs}
	if reading.isJSON {
		completion.ResultJSON = reading.text
	} else {
		completion.Result, _ = exactjson.Marshal(reading.text) // A string always encodes.
	}
	return completion
}

// retryWhileAway repeats call through temporary failures, and logs each.
func (w *Worker) retryWhileAway(ctx context.Context, call func() error) error {
	logFailure := func(err error) { w.Logf("%v; trying again", err) }
	return client.RetryWhileAway(ctx, logFailure, call)
}
