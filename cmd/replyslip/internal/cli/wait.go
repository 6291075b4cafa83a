package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
)

// lastLookTimeout bounds the reading of a task once the waiting is over.
const lastLookTimeout = 2 * time.Second

// The exit statuses that tell how a task stands. One that is done gives 0.
const (
	exitFailed    = 2
	exitNeedsInfo = 3
	exitStillOpen = 4
	// exitUnexpected is for a task that is done, with another value than that of --expect.
	exitUnexpected = 5
)

const exitStatusHelp = "Exit status: 0 done, 2 failed, 3 waiting for an answer to its question, " +
	"4 still open or timed out,\n5 done but not as --expect says, 1 for an error."

// exitStatusOf returns the error with which a command ends for this task, which is nil if it is done.
func exitStatusOf(thread client.Thread) error {
	switch {
	case isRecipientsTurn(thread):
		return exitStatusError(exitStillOpen)
	case thread.Task.Status == client.NeedsInfo:
		return exitStatusError(exitNeedsInfo)
	case thread.Task.Status == client.Failed:
		return exitStatusError(exitFailed)
	}
	return nil
}

// isRecipientsTurn reports whether the next step is the recipient's.
func isRecipientsTurn(thread client.Thread) bool {
	task := thread.Task
	var turns public.Thread
	turns.Task = public.Task{Status: task.Status, From: task.From, UpdatedAt: parseTime(task.UpdatedAt)}
	for _, message := range thread.Messages {
		turn := public.Message{From: message.From, CreatedAt: parseTime(message.CreatedAt)}
		turns.Messages = append(turns.Messages, turn)
	}
	return turns.IsRecipientsTurn()
}

// waitFlags is the flags of a command that can wait for a task or a group.
type waitFlags struct {
	wait, json, cancelOnTimeout bool
	timeout                     time.Duration
	expect                      []string
	// expectations is what check has read from expect.
	expectations []expectation
}

func (w *waitFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&w.wait, "wait", false, "wait until the task is closed, or asks a question")
	cmd.Flags().DurationVar(&w.timeout, "timeout", 0, "wait no longer than this, such as 90s or 10m (implies --wait)")
	cmd.Flags().BoolVar(&w.cancelOnTimeout, "cancel-on-timeout", false, "cancel the task when --timeout runs out")
	cmd.Flags().StringArrayVar(&w.expect, "expect", nil,
		"exit 5 unless the result has this `/POINTER=VALUE`, such as /verdict=approve (repeatable; implies --wait)")
	cmd.Flags().BoolVar(&w.json, "json", false, "print the task as JSON")
}

// check reads --expect and refuses flags that do not go together. It comes before anything is sent.
func (w *waitFlags) check() error {
	if w.cancelOnTimeout && w.timeout <= 0 {
		return errors.New("--cancel-on-timeout needs a --timeout, such as 10m")
	}
	for _, typed := range w.expect {
		expected, err := parseExpectation(typed)
		if err != nil {
			return err
		}
		w.expectations = append(w.expectations, expected)
	}
	return nil
}

func (w *waitFlags) waits() bool { return w.wait || w.timeout > 0 || len(w.expect) > 0 }

// awaited is a task or a group, as it was last read.
type awaited interface {
	// name is such as "task ID".
	name() string
	// goesOn reports whether it can still move without its sender.
	goesOn() bool
	awaitChange(ctx context.Context) error
	refresh(ctx context.Context) error
	// cancel withdraws what is unfinished, and reports whether there was any.
	cancel(ctx context.Context, reason string) (bool, error)
}

// await returns once the subject needs its sender, time is up, or the command is interrupted.
// It reports whether it has cancelled the subject.
func (w *waitFlags) await(cmd *cobra.Command, subject awaited) (cancelled bool, err error) {
	ctx := cmd.Context()
	if w.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.timeout)
		defer cancel()
	}
	logf := logTo(cmd.ErrOrStderr())
	logFailure := func(err error) { logf("%v; trying again", err) }
	for subject.goesOn() {
		err := client.RetryWhileAway(ctx, logFailure, func() error {
			if err := subject.awaitChange(ctx); err != nil {
				return err
			}
			return subject.refresh(ctx)
		})
		if cmd.Context().Err() != nil {
			logf("interrupted; %s is not cancelled", subject.name())
			return false, nil
		}
		if ctx.Err() != nil {
			return w.timeOut(cmd, subject)
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// timeOut takes a last look at the subject, and cancels it if it still goes on and the flags say so.
func (w *waitFlags) timeOut(cmd *cobra.Command, subject awaited) (cancelled bool, err error) {
	ctx := cmd.Context()
	quickly, stop := context.WithTimeout(ctx, lastLookTimeout)
	defer stop()
	_ = subject.refresh(quickly) // If the relay does not answer, what was read before will do.
	if !w.cancelOnTimeout || !subject.goesOn() {
		return false, nil
	}

	cancelled, err = subject.cancel(ctx, fmt.Sprintf("Its sender stopped waiting after %s.", w.timeout))
	if err != nil {
		return false, fmt.Errorf("time is up, but %s could not be cancelled: %w", subject.name(), err)
	}
	// An answer may have come just before, and then it counts.
	return cancelled, subject.refresh(ctx)
}

// judge returns the error with which a command ends for results that are done. It logs each that is not as expected.
func (w *waitFlags) judge(cmd *cobra.Command, threads ...client.Thread) error {
	logf := logTo(cmd.ErrOrStderr())
	var status error
	for _, thread := range threads {
		for _, expected := range w.expectations {
			mismatch := expected.mismatch(thread.Task.Result)
			if mismatch != "" {
				logf("not as expected from %s: %s", thread.Task.To, mismatch)
				status = exitStatusError(exitUnexpected)
			}
		}
	}
	return status
}

// waitAgain returns the flags with which another command goes on waiting. Without its --expect, a gate would open
// for any answer.
func (w *waitFlags) waitAgain(saving saveFlag) string {
	words := []string{"--wait"}
	for _, typed := range w.expect {
		words = append(words, connect.ShellWord("--expect="+typed))
	}
	if saving.dir != "" {
		words = append(words, connect.ShellWord("--save="+saving.dir))
	}
	if w.json {
		words = append(words, "--json")
	}
	return strings.Join(words, " ")
}
