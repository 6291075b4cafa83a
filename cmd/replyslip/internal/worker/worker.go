// Package worker makes a program an agent: it runs the program for a task, and sends what it prints as the answer.
// The public client's Worker gets it the tasks.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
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

// heldJob is what a try needs of a public.Job, which only a running worker can make.
type heldJob interface {
	Retry(ctx context.Context, call func() error) error
	Report(ctx context.Context, note string, percent *int) error
}

// Answer is a public.Handler. It runs the program until the relay accepts its output.
// A crash fails the task retryably, and the last refusal fails it for good.
func (w *Worker) Answer(ctx context.Context, job *public.Job) error {
	thread, err := client.ThreadOf(job.Thread)
	if err != nil {
		return err
	}
	task := thread.Task
	earlier, err := w.earlierTask(ctx, job, task)
	if err != nil {
		return err
	}
	uploader := &attachment.Uploader{Relay: w.Relay}
	var previous *refusedOutput
	for try := 1; try <= w.Tries; try++ {
		given := programInput{
			Instructions: instructions,
			Thread:       thread,
			EarlierTask:  earlier,
			Try:          try,
			Previous:     previous,
		}
		made, err := w.tryOnce(ctx, job, given, uploader)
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
	return &public.FailError{Reason: screen.Text(reason)}
}

// earlierTask returns the task that this one follows, or nil if there is none or it can no longer be read.
func (w *Worker) earlierTask(ctx context.Context, job heldJob, task client.Task) (*client.Task, error) {
	if task.Follows == "" {
		return nil, nil
	}
	var earlier client.Thread
	err := job.Retry(ctx, func() (err error) {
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
		return &public.LaterError{Cause: crash}
	}
	return &public.FailError{Reason: screen.Text(crash.reasonFor(task)), Cause: crash, Retryable: true}
}

// submitProduct sends what a try has made. It returns the problems for which that was refused, or none.
func (w *Worker) submitProduct(job *public.Job, made product) (problems []string, err error) {
	if made.fileProblem != "" {
		return []string{made.fileProblem}, nil
	}
	schema := job.Task.ResultSchema
	job.ResultFiles = made.fileIDs
	complete := func(reading result) error { return job.Complete(valueOf(reading)) }
	if w.Program.Raw {
		return submit(made.output, schema, complete)
	}
	return findAndSubmit(made.output, schema, complete)
}

// valueOf makes one reading of the program's output a task's result.
func valueOf(reading result) any {
	if reading.isJSON {
		return json.RawMessage(reading.text)
	}
	return reading.text
}
