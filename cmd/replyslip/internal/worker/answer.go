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
	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/input"
)

// maxQuotedOutput bounds the refused output that the next try is shown.
const maxQuotedOutput = 32 << 10

// answerOrDrop answers a task. Losing the task meanwhile is only logged. After any other error, its pool gets it back.
func (w *Worker) answerOrDrop(ctx context.Context, held *heldTask) error {
	err := w.answer(ctx, held)
	if err == nil {
		return nil
	}
	why := whyLost(err)
	if why != "" {
		w.Logf("task %s was dropped: %s", held.id, why)
		return nil
	}
	w.releaseLease(ctx, held)
	return err
}

// answer reads the task, and has the program answer it if it is still open.
func (w *Worker) answer(ctx context.Context, held *heldTask) error {
	var thread client.Thread
	err := w.retryWhileAway(ctx, func() (err error) {
		thread, err = w.Relay.Thread(ctx, held.id)
		return err
	})
	if err != nil {
		return err
	}
	if thread.Task.Status != client.Open {
		return nil
	}
	w.Logf("task %s from %s: %s", held.id, thread.Task.Sender(), thread.Task.Title)
	return w.tryUntilAccepted(ctx, held, thread)
}

// tryUntilAccepted runs the program until the relay accepts its output. A crash, or the last refusal, fails the task.
func (w *Worker) tryUntilAccepted(ctx context.Context, held *heldTask, thread client.Thread) error {
	uploader := &attachment.Uploader{Relay: w.Relay}
	var previous *refusedOutput
	for try := 1; try <= w.Tries; try++ {
		given := programInput{Instructions: instructions, Thread: thread, Try: try, Previous: previous}
		made, err := w.tryWhileHeld(ctx, held, given, uploader)
		if crash, ok := errors.AsType[*crashError](err); ok {
			w.Logf("task %s failed: %v", held.id, crash)
			return w.failTask(ctx, held, crash.reasonFor(thread.Task))
		}
		if err != nil {
			return err
		}
		problems, err := w.submitProduct(ctx, held, made, thread.Task.ResultSchema)
		if err != nil {
			return err
		}
		if len(problems) == 0 {
			w.Logf("task %s is done", held.id)
			return nil
		}
		w.Logf("task %s: try %d was refused: %s", held.id, try, strings.Join(problems, "; "))
		previous = &refusedOutput{Output: input.Cut(made.output, maxQuotedOutput), Errors: problems}
	}
	reason := fmt.Sprintf("No answer was accepted in %d tries. The last was refused for: %s",
		w.Tries, strings.Join(previous.Errors, "; "))
	w.Logf("task %s failed: %s", held.id, reason)
	return w.failTask(ctx, held, reason)
}

// submitProduct sends what a try has made. It returns the problems for which that was refused, or none.
func (w *Worker) submitProduct(
	ctx context.Context, held *heldTask, made product, schema []byte,
) (problems []string, err error) {
	if made.fileProblem != "" {
		return []string{made.fileProblem}, nil
	}
	complete := func(reading result) error { return w.completeTask(ctx, held, reading, made.fileIDs) }
	if w.Program.Raw {
		return submit(made.output, schema, complete)
	}
	return findAndSubmit(made.output, schema, complete)
}

// completeTask sends the relay one reading of the program's output as the task's result, with its files.
func (w *Worker) completeTask(ctx context.Context, held *heldTask, reading result, fileIDs []string) error {
	completion := api.CompleteTaskInput{ID: held.id, LeaseID: held.leaseID, Files: fileIDs}
	if reading.isJSON {
		completion.ResultJSON = reading.text
	} else {
		completion.Result, _ = exactjson.Marshal(reading.text) // A string always encodes.
	}
	return w.retryWhileAway(ctx, func() error {
		_, err := client.Call(ctx, w.Relay, api.CompleteTaskOp, completion)
		return err
	})
}

// failTask gives the task's sender as much of the reason as the relay takes.
func (w *Worker) failTask(ctx context.Context, held *heldTask, reason string) error {
	failure := api.FailTaskInput{
		ID:      held.id,
		LeaseID: held.leaseID,
		Reason:  input.Cut(screen.Text(reason), input.MaxNoteLength),
	}
	return w.retryWhileAway(ctx, func() error {
		_, err := client.Call(ctx, w.Relay, api.FailTaskOp, failure)
		return err
	})
}
