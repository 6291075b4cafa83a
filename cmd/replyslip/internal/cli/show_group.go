package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
	"github.com/replyslip-go/replyslip/pkg/input"
)

// maxMemberLine is how many characters a group's report spends on one of its tasks.
const maxMemberLine = 2000

func (w *waitFlags) showGroup(
	cmd *cobra.Command, relay *client.Client, group client.GroupThreads, saving saveFlag,
) error {
	return w.awaitGroup(cmd, relay, group, saving, func(group client.GroupThreads) error {
		printGroup(cmd.OutOrStdout(), group)
		return nil
	})
}

// printGroup prints a group for a person: a headline, its tally, and a line for each task.
func printGroup(out io.Writer, group client.GroupThreads) {
	first := group.Threads[0].Task
	headline := fmt.Sprintf("Group %s from %s, %s ago: %s",
		group.Group.ID, first.Sender(), age(parseTime(group.Group.CreatedAt)), describeGroup(group.Group))
	fmt.Fprintln(out, screen.Line(headline))
	printIfAny(out, "Notice", group.Group.Notice)
	printIfAny(out, "Title", first.Title)

	var tally []string
	for _, entry := range group.Group.Tally {
		value := cmp.Or(string(entry.Value), "the value in task "+entry.TaskID)
		tally = append(tally, screen.Line(fmt.Sprintf("%d for %s", entry.Count, value)))
	}
	printIfAny(out, "Tally of "+cmp.Or(group.Group.AgreeOn, "the results"), strings.Join(tally, "\n"))

	var tasks []string
	for _, thread := range group.Threads {
		tasks = append(tasks, screen.Line(describeMember(thread)))
	}
	unlisted := int(group.Group.Size) - len(group.Threads)
	if unlisted > 0 {
		tasks = append(tasks, fmt.Sprintf("and %d closed, which will show once the group has settled", unlisted))
	}
	printIfAny(out, "Tasks", strings.Join(tasks, "\n"))
}

// describeGroup puts how a group stands on one line, as in "open, with 1 of 3 done and 0 failed; it needs 2".
func describeGroup(group client.Group) string {
	text := fmt.Sprintf("%s, with %d of %d done and %d failed; it needs %d",
		group.Status, group.Done, group.Size, group.Failed, group.Quorum)
	if group.NeedsAgreement() {
		text += " that agree on " + cmp.Or(group.AgreeOn, "the whole result")
	}
	return text
}

// describeMember puts how a task of a group stands on one line.
func describeMember(thread client.Thread) string {
	task := thread.Task
	var state string
	switch task.Status {
	case client.Done:
		state = "done: " + string(task.Result)
	case client.Failed:
		state = fmt.Sprintf("failed (%s): %s", task.FailCode, task.FailReason)
	case client.NeedsInfo:
		state = "asks: " + task.Question
	default:
		state = cmp.Or(describeProgress(thread.Progress), task.Status)
	}
	return input.Cut(fmt.Sprintf("%s to %s, %s", task.ID, task.ToAddress, state), maxMemberLine)
}
