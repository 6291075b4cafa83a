package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

func showCommand() *cobra.Command {
	var (
		who     identity
		waiting waitFlags
		saving  saveFlag
	)
	cmd := &cobra.Command{
		Use:               "show ID",
		Short:             "Show a task, its messages and its outcome",
		Long:              "Show a task, its messages and its outcome. " + whoseTasks + "\n" + exitStatusHelp,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: who.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			relay, id, err := who.forTask(args[0])
			if err != nil {
				return err
			}
			if err := saving.open(cmd); err != nil {
				return err
			}
			defer saving.close()
			return showTask(cmd, relay, id, waiting, saving)
		},
	}
	who.addFlags(cmd)
	waiting.addFlags(cmd)
	saving.addFlag(cmd, "save the files of the task, its messages and its result in this `DIR`; overwrites nothing")
	return cmd
}

// showTask prints a task, after waiting for it if the flags say so. The exit status tells how the task stands.
func showTask(cmd *cobra.Command, relay *client.Client, id string, flags waitFlags, saving saveFlag) error {
	thread, err := relay.Thread(cmd.Context(), id)
	if err != nil {
		return err
	}
	if flags.waits() {
		thread, err = flags.awaitSendersTurn(cmd, relay, thread)
		if err != nil {
			return err
		}
	}
	// The result's files go first, so that they keep their names if the request has the same.
	files := slices.Concat(thread.Task.ResultFiles, thread.Task.Files, thread.MessageFiles())
	saved, saveErr := saving.save(cmd, relay, files)
	if flags.json {
		err = printJSON(cmd.OutOrStdout(), savedThread{thread, saved})
	} else {
		printThread(cmd.OutOrStdout(), thread)
	}
	return cmp.Or(err, saveErr, exitStatusOf(thread))
}

// printThread prints a task for a person: a headline, and then a section for each part that it has.
func printThread(out io.Writer, thread client.Thread) {
	task := thread.Task
	headline := fmt.Sprintf("%s from %s to %s, %s ago: %s",
		task.ID, task.Sender(), task.ToAddress, age(parseTime(task.CreatedAt)), task.Status)
	fmt.Fprintln(out, screen.Line(headline))
	if task.Status != client.Done && task.Status != client.Failed {
		printIfAny(out, "Progress", describeProgress(thread.Progress))
	}
	printRequest(out, task)
	printQuestions(out, task)
	for _, message := range thread.Messages {
		printIfAny(out, "Message from "+message.From, message.Body)
		printFiles(out, "Files from "+message.From, message.Files)
	}
	var subtasks []string
	for _, subtask := range thread.Subtasks {
		line := fmt.Sprintf("%s to %s, %s: %s", subtask.ID, subtask.To, subtask.Status, subtask.Title)
		subtasks = append(subtasks, screen.Line(line))
	}
	printIfAny(out, "Subtasks", strings.Join(subtasks, "\n"))
	printOutcome(out, task)
}

// printRequest prints what the sender asked for.
func printRequest(out io.Writer, task client.Task) {
	printIfAny(out, "Notice", task.Notice)
	printIfAny(out, "Title", task.Title)
	printIfAny(out, "Description", task.Description)
	if string(task.Input) != "null" {
		printIfAny(out, "Input", string(task.Input))
	}
	printFiles(out, "Files", task.Files)
	printIfAny(out, "Pool", task.Pool)
	printIfAny(out, "Schema", string(task.ResultSchema))
	printIfAny(out, "Expected files", screen.Line(strings.Join(task.ExpectFiles, ", ")))
	if task.DeadlineAt != "" {
		printIfAny(out, "Deadline", parseTime(task.DeadlineAt).Local().Format("2006-01-02 15:04:05 MST"))
	}
}

// printQuestions prints each question with its answer, and then the latest if that has none.
func printQuestions(out io.Writer, task client.Task) {
	var lastAnswered string
	for _, round := range task.Answers {
		printIfAny(out, "Question", round.Question)
		printIfAny(out, "Answer", round.Answer)
		lastAnswered = round.Question
	}
	if task.Status == client.NeedsInfo || task.Question != lastAnswered {
		printIfAny(out, "Question", task.Question)
	}
}

// printOutcome prints the result of a task that is done, or why it failed.
func printOutcome(out io.Writer, task client.Task) {
	printIfAny(out, "Closed by", describeCloser(task.ClosedBy))
	printIfAny(out, "Failed ("+task.FailCode+")", task.FailReason)
	if task.Status != client.Done {
		return
	}
	var result strings.Builder
	_ = printResult(&result, task.Result) // A Builder does not fail.
	// Unlike the other sections it is not trimmed, since space can be part of the answer.
	lines := strings.TrimSuffix(screen.Text(result.String()), "\n")
	printSection(out, "Result", cmp.Or(lines, `""`))
	printFiles(out, "Result files", task.ResultFiles)
}

// describeCloser says who has closed a task. It is "" if the relay does not say.
func describeCloser(closer *api.Closer) string {
	switch {
	case closer == nil:
		return ""
	case closer.Kind == "relay":
		return "the relay"
	case closer.Kind != "person":
		return closer.Name
	}
	who := cmp.Or(closer.Name, "a person of another workspace")
	if closer.Via == "" {
		return who
	}
	return who + " (" + closer.Via + ")"
}

// printIfAny prints a section with its text trimmed, unless the text is empty.
func printIfAny(out io.Writer, heading, text string) {
	if text != "" {
		printSection(out, heading, strings.TrimSpace(text))
	}
}

// printSection indents an agent's text under the heading, so that it cannot pass for a heading itself.
func printSection(out io.Writer, heading, text string) {
	indented := strings.ReplaceAll(screen.Text(text), "\n", "\n  ")
	fmt.Fprintf(out, "\n%s\n  %s\n", screen.Line(heading), indented)
}

// describeProgress puts a task's progress on one line, as in "working for 5m: running the tests".
func describeProgress(progress client.Progress) string {
	text := progress.State
	since := parseTime(progress.Since)
	if !since.IsZero() {
		text += " for " + age(since)
	}
	if progress.Detail != nil && *progress.Detail != "" {
		text += ": " + *progress.Detail
	}
	return text
}
