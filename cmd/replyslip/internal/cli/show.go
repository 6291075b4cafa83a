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
		Short:             "Show a task, its messages and its outcome, or a group",
		Long:              "Show a task or a group. " + whoseTasks + "\n" + exitStatusHelp,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: who.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := waiting.check(); err != nil {
				return err
			}
			relay, id, err := who.forTask(args[0])
			if err != nil {
				return err
			}
			if err := saving.open(cmd); err != nil {
				return err
			}
			defer saving.close()
			return waiting.show(cmd, relay, id, saving)
		},
	}
	who.addFlags(cmd)
	waiting.addFlags(cmd)
	saving.addFlag(cmd, "save the files of the task, its messages and its result in this `DIR`; overwrites nothing")
	return cmd
}

// show prints the task or the group with this id, after waiting for it if the flags say so.
// The exit status tells how it stands.
func (w *waitFlags) show(cmd *cobra.Command, relay *client.Client, id string, saving saveFlag) error {
	thread, err := relay.Thread(cmd.Context(), id)
	if client.Refused(err, "not_found") {
		group, err := findGroup(cmd.Context(), relay, id, err)
		if err != nil {
			return err
		}
		return w.showGroup(cmd, relay, group, saving)
	}
	if err != nil {
		return err
	}
	return w.awaitTask(cmd, relay, thread, saving, func(thread client.Thread) error {
		// The result's files go first, so that they keep their names if the request has the same.
		files := slices.Concat(thread.Task.ResultFiles, thread.Task.Files, thread.MessageFiles())
		saved, saveErr := saving.save(cmd, relay, files)
		if w.json {
			return cmp.Or(printJSON(cmd.OutOrStdout(), savedThread{thread, saved}), saveErr)
		}
		printThread(cmd.OutOrStdout(), thread)
		return saveErr
	})
}

// printThread prints a task for a person: a headline, and then a section for each part that it has.
func printThread(out io.Writer, thread client.Thread) {
	task := thread.Task
	headline := fmt.Sprintf("%s from %s to %s, %s ago: %s",
		task.ID, task.Sender(), task.ToAddress, age(parseTime(task.CreatedAt)), task.Status)
	fmt.Fprintln(out, screen.Line(headline))
	if task.Status != client.Done && task.Status != client.Failed {
		printIfAny(out, "Progress", describeProgress(thread.Progress))
		printIfAny(out, "Last report", describeReport(thread.Progress))
	}
	printRequest(out, task)
	printQuestions(out, task)
	for _, message := range thread.Messages {
		printIfAny(out, "Message from "+message.From, message.Body)
		printFiles(out, "Files from "+message.From, message.Files)
	}
	printRelatives(out, "Subtasks", thread.Subtasks)
	printChain(out, thread)
	printAttempts(out, task)
	printOutcome(out, task)
}

func printRelatives(out io.Writer, heading string, relatives []client.Subtask) {
	var lines []string
	for _, relative := range relatives {
		line := fmt.Sprintf("%s to %s, %s: %s", relative.ID, relative.To, relative.Status, relative.Title)
		lines = append(lines, screen.Line(line))
	}
	printIfAny(out, heading, strings.Join(lines, "\n"))
}

// printChain prints the tasks before and after this one. An agent learns only the id of the one just before.
func printChain(out io.Writer, thread client.Thread) {
	if len(thread.EarlierTasks) == 0 {
		printIfAny(out, "Follows", thread.Task.Follows)
	}
	printRelatives(out, "Follows", thread.EarlierTasks)
	printRelatives(out, "Followed by", thread.LaterTasks)
}

// printAttempts says which attempt the task is on, and how each earlier one has ended.
func printAttempts(out io.Writer, task client.Task) {
	if task.MaxAttempts == 0 {
		return
	}
	lines := []string{fmt.Sprintf("%d of %d", task.Attempt, task.MaxAttempts)}
	for _, earlier := range task.EarlierAttempts {
		lines = append(lines, screen.Line(describeAttempt(earlier)))
	}
	printSection(out, "Attempt", strings.Join(lines, "\n"))
}

func describeAttempt(attempt api.FailedAttempt) string {
	by := cmp.Or(attempt.Agent, "its recipient")
	return fmt.Sprintf("attempt %d, by %s, ended %s ago: %s",
		attempt.Attempt, by, age(parseTime(attempt.FailedAt)), attempt.Reason)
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
	printIfAny(out, "Group", task.GroupID)
	printIfAny(out, "Schema", string(task.ResultSchema))
	printIfAny(out, "Expected files", screen.Line(strings.Join(task.ExpectFiles, ", ")))
	printIfAny(out, "Priority", task.Priority)
	printIfAny(out, "Not before", localTime(task.NotBefore))
	printIfAny(out, "Deadline", localTime(task.DeadlineAt))
}

// localTime returns a time that the relay has written by the clocks here, or "" for none.
func localTime(text string) string {
	if text == "" {
		return ""
	}
	return parseTime(text).Local().Format("2006-01-02 15:04:05 MST")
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
	failure := task.FailCode
	if task.Retryable {
		failure += ", retryable"
	}
	printIfAny(out, "Failed ("+failure+")", task.FailReason)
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

// describeReport returns the recipient's latest report, as in "40%, 5s ago: linking". It is "" if there is none.
func describeReport(progress client.Progress) string {
	if progress.Note == "" {
		return ""
	}
	text := age(parseTime(progress.ReportedAt)) + " ago: " + progress.Note
	if progress.Percent == nil {
		return text
	}
	return fmt.Sprintf("%d%%, %s", *progress.Percent, text)
}
