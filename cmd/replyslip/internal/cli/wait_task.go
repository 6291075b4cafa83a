package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

// awaitedTask is one task that a command waits for.
type awaitedTask struct {
	relay  *client.Client
	thread *client.Thread
}

func (a awaitedTask) name() string { return "task " + a.thread.Task.ID }

func (a awaitedTask) goesOn() bool { return isRecipientsTurn(*a.thread) }

func (a awaitedTask) awaitChange(ctx context.Context) error {
	return a.relay.AwaitChange(ctx, a.thread.Task.ID)
}

func (a awaitedTask) refresh(ctx context.Context) error { return refreshThread(ctx, a.relay, a.thread) }

func (a awaitedTask) cancel(ctx context.Context, reason string) (bool, error) {
	_, err := client.Call(ctx, a.relay, api.CancelTaskOp, api.CancelTaskInput{ID: a.thread.Task.ID, Reason: reason})
	if client.Refused(err, "task_closed") {
		return false, nil
	}
	return err == nil, err
}

// awaitTask waits for the task if the flags say so, and has report print it. It returns the command's exit status.
func (w *waitFlags) awaitTask(
	cmd *cobra.Command, relay *client.Client, thread client.Thread, saving saveFlag, report func(client.Thread) error,
) (err error) {
	cancelled := false
	if w.waits() {
		cancelled, err = w.await(cmd, awaitedTask{relay: relay, thread: &thread})
		if err != nil {
			return err
		}
	}
	if err := report(thread); err != nil {
		return err
	}

	logf := logTo(cmd.ErrOrStderr())
	switch {
	case cancelled:
		return exitStatusError(exitStillOpen)
	case thread.Task.Status == client.Done:
		return w.judge(cmd, thread)
	case w.waits() && isRecipientsTurn(thread):
		logf("to go on waiting: replyslip show %s %s %s",
			thread.Task.ID, w.waitAgain(saving), flagsOfSender(thread.Task, relay))
	}
	return exitStatusOf(thread)
}

// refreshThread reads the thread again, and keeps what only its sending has told. A failure leaves it as it was.
func refreshThread(ctx context.Context, relay *client.Client, thread *client.Thread) error {
	latest, err := relay.Thread(ctx, thread.Task.ID)
	if err != nil {
		return err
	}
	latest.Replayed = thread.Replayed
	latest.Warnings = thread.Warnings
	*thread = latest
	return nil
}
