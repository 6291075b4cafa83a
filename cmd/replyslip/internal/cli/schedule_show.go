package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// maxShownRuns is how many runs schedule show prints. Its --json has all that the relay keeps.
const maxShownRuns = 10

func scheduleListCommand() *cobra.Command {
	var asJSON bool
	list := func(cmd *cobra.Command, _ []string, person owner) error {
		if asJSON {
			var reply json.RawMessage
			if err := person.Schedules(cmd.Context(), &reply); err != nil {
				return err
			}
			return printJSON(cmd.OutOrStdout(), reply)
		}
		var reply api.SchedulesReply
		if err := person.Schedules(cmd.Context(), &reply); err != nil {
			return err
		}
		header := []string{"NAME", "STATUS", "CRON", "TIMEZONE", "TO", "NEXT", "LAST RUN"}
		return printTable(cmd.OutOrStdout(), header, rpc.Map(reply.Schedules, scheduleRow))
	}
	cmd := ownerCommand(list, &cobra.Command{Use: "list", Short: "List the schedules", Args: cobra.NoArgs})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func scheduleRow(schedule api.Schedule) []string {
	var next, lastRun string
	if len(schedule.Next) > 0 {
		next = schedule.Next[0].InWords
	}
	if schedule.LastRun != nil {
		lastRun = cmp.Or(schedule.LastRun.TaskStatus, schedule.LastRun.Outcome)
	}
	return []string{schedule.Name, schedule.Status, schedule.Cron, schedule.Timezone, schedule.To, next, lastRun}
}

func scheduleShowCommand() *cobra.Command {
	var asJSON bool
	show := func(cmd *cobra.Command, args []string, person owner) error {
		id, err := person.findSchedule(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if asJSON {
			var reply json.RawMessage
			if err := person.Schedule(cmd.Context(), id, &reply); err != nil {
				return err
			}
			return printJSON(cmd.OutOrStdout(), reply)
		}
		var reply api.ScheduleWithRunsReply
		if err := person.Schedule(cmd.Context(), id, &reply); err != nil {
			return err
		}
		return printSchedule(cmd.OutOrStdout(), reply.Schedule, reply.Runs)
	}
	cmd := ownerCommand(show, &cobra.Command{
		Use:   "show SCHEDULE",
		Short: "Show a schedule, its task, its next times and its last runs",
		Args:  cobra.ExactArgs(1),
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// describeSchedule says in one line what a schedule sends, for whom and when.
func describeSchedule(schedule api.Schedule) string {
	text := fmt.Sprintf("%s is %s: from %s to %s. %s (%s).",
		schedule.Name, schedule.Status, schedule.Sender, schedule.To, schedule.CronInWords, schedule.Timezone)
	if len(schedule.Next) > 0 {
		text += " Next: " + schedule.Next[0].InWords + "."
	}
	return text
}

// printSchedule prints a schedule for a person: a headline, and then a section for each part that it has.
func printSchedule(out io.Writer, schedule api.Schedule, runs []api.ScheduleRun) error {
	var task api.CreateTaskInput
	if err := json.Unmarshal(schedule.Task, &task); err != nil {
		return fmt.Errorf("read the schedule's task: %w", err)
	}
	fmt.Fprintln(out, screen.Line(describeSchedule(schedule)))
	printIfAny(out, "Problem", schedule.Problem)
	printIfAny(out, "Id", schedule.ID)
	printIfAny(out, "Cron", schedule.Cron)
	printIfAny(out, "Overlap", schedule.Overlap)
	printIfAny(out, "Stops with the token", schedule.TokenName)
	printScheduledTask(out, task, schedule.Files)
	nextTimes := rpc.Map(schedule.Next, func(tick api.Tick) string { return screen.Line(tick.InWords) })
	printIfAny(out, "Next times", strings.Join(nextTimes, "\n"))
	lastRuns := rpc.Map(runs[:min(len(runs), maxShownRuns)], describeRun)
	printIfAny(out, "Last runs", strings.Join(lastRuns, "\n"))
	return nil
}

func printScheduledTask(out io.Writer, task api.CreateTaskInput, files []api.File) {
	printIfAny(out, "Title", task.Title)
	printIfAny(out, "Description", task.Description)
	printIfAny(out, "Input", string(task.Input))
	printFiles(out, "Files", files)
	printIfAny(out, "Template", task.Template)
	printIfAny(out, "Offer", task.Offer)
	printIfAny(out, "Schema", string(task.ResultSchema))
	printIfAny(out, "Expected files", screen.Line(strings.Join(task.ExpectFiles, ", ")))
	printIfAny(out, "Priority", task.Priority)
	printIfAny(out, "Follows", task.Follows)
	printIfAny(out, "Deadline", describeSeconds(task.DeadlineSeconds))
	if task.MaxAttempts != nil {
		printSection(out, "Attempts", fmt.Sprint("up to ", *task.MaxAttempts))
	}
	printIfAny(out, "Retry delay", describeSeconds(task.RetryDelaySeconds))
}

// describeSeconds writes a time as its flag takes it, or "" for none.
func describeSeconds(seconds *int) string {
	if seconds == nil {
		return ""
	}
	return (time.Duration(*seconds) * time.Second).String()
}

func describeRun(run api.ScheduleRun) string {
	text := localTime(run.At) + " " + run.Outcome
	if run.Manual {
		text += " on request"
	}
	if run.Ticks > 1 {
		text += fmt.Sprintf(" %d times", run.Ticks)
	}
	if run.TaskID != "" {
		text += fmt.Sprintf(", task %s (%s)", run.TaskID, cmp.Or(run.TaskStatus, "deleted"))
	}
	if run.Reason != "" {
		text += ": " + run.Reason
	}
	return screen.Line(text)
}
