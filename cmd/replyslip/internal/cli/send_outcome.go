package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

// followSent prints the id of a task that was just sent, or waits for it and prints the outcome.
func (w *waitFlags) followSent(cmd *cobra.Command, relay *client.Client, thread client.Thread, saving saveFlag) error {
	if !w.waits() {
		return w.printSent(cmd, thread.Task.ID, thread)
	}
	logTo(cmd.ErrOrStderr())("sent task %s; waiting for %s", thread.Task.ID, thread.Task.To)
	return w.awaitTask(cmd, relay, thread, saving, func(thread client.Thread) error {
		return w.report(cmd, relay, thread, saving)
	})
}

// printSent prints the id of a task or a group that nobody waits for, or with --json all of it.
func (w *waitFlags) printSent(cmd *cobra.Command, id string, all any) error {
	if w.json {
		return printJSON(cmd.OutOrStdout(), all)
	}
	return printText(cmd.OutOrStdout(), screen.Line(id)+"\n")
}

// report prints the outcome of a task that was waited for. It saves the files that came back, or says how to.
func (w *waitFlags) report(
	cmd *cobra.Command, relay *client.Client, thread client.Thread, saving saveFlag,
) (err error) {
	files := filesForSender(thread)
	saved, saveErr := saving.save(cmd, relay, files)
	if w.json {
		err = printJSON(cmd.OutOrStdout(), savedThread{thread, saved})
	} else {
		err = w.reportToSender(cmd, thread, relay)
	}
	logUnsaved(cmd, files[len(saved):], thread.Task.ID, flagsOfSender(thread.Task, relay))
	return cmp.Or(err, saveErr)
}

// logUnsaved names the files that came back and were not saved, and says how to get them.
func logUnsaved(cmd *cobra.Command, files []api.File, id, asSender string) {
	if len(files) == 0 {
		return
	}
	logf := logTo(cmd.ErrOrStderr())
	for _, file := range files {
		logf("a file came back: %s (%s)", file.Name, attachment.Size(file.Size))
	}
	logf("save with: replyslip show %s --save DIR %s", id, asSender)
}

// filesForSender returns the files of the result, and then those of the messages that the sender did not write.
func filesForSender(thread client.Thread) []api.File {
	files := slices.Clone(thread.Task.ResultFiles)
	for _, message := range thread.Messages {
		if message.From != thread.Task.From {
			files = append(files, message.Files...)
		}
	}
	return files
}

// reportToSender prints a task's result on stdout. For a task with none, it logs why.
func (w *waitFlags) reportToSender(cmd *cobra.Command, thread client.Thread, relay *client.Client) error {
	logf := logTo(cmd.ErrOrStderr())
	task := thread.Task
	logMessages(cmd, thread)
	switch task.Status {
	case client.Done:
		return printResult(cmd.OutOrStdout(), task.Result)
	case client.Failed:
		logf("the task failed (%s): %s", task.FailCode, task.FailReason)
	case client.NeedsInfo:
		logf("%s asks: %s", task.To, task.Question)
		logf("reply with: replyslip answer %s '...' %s %s",
			task.ID, w.waitAgain(saveFlag{}), flagsOfSender(task, relay))
	default:
		logf("no answer yet (%s)", cmp.Or(describeProgress(thread.Progress), task.Status))
	}
	return nil
}

// logMessages logs what others have written to the sender. Waiting has marked it read, so nothing else would show it.
func logMessages(cmd *cobra.Command, thread client.Thread) {
	logf := logTo(cmd.ErrOrStderr())
	for _, message := range thread.Messages {
		if message.From != thread.Task.From {
			logf("%s writes: %s", message.From, message.Body)
		}
	}
}

// flagsOfSender returns the flags with which another command acts as the task's sender.
func flagsOfSender(task client.Task, relay *client.Client) string {
	if relay.IsPerson() {
		return "--url " + relay.Origin
	}
	return "--as " + task.From + " --url " + relay.Origin
}
