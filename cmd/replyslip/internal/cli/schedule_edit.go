package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

// unsetters takes out of a task what each flag puts in. apply then fills in a default schema where one is needed.
var unsetters = map[string]func(*api.CreateTaskInput){
	"attach":       func(task *api.CreateTaskInput) { task.Files = nil },
	"deadline":     func(task *api.CreateTaskInput) { task.DeadlineSeconds = nil },
	"description":  func(task *api.CreateTaskInput) { task.Description = task.Title },
	"expect-files": func(task *api.CreateTaskInput) { task.ExpectFiles = nil },
	"follows":      func(task *api.CreateTaskInput) { task.Follows = "" },
	"input":        func(task *api.CreateTaskInput) { task.Input = nil },
	"max-attempts": func(task *api.CreateTaskInput) { task.MaxAttempts, task.RetryDelaySeconds = nil, nil },
	"offer":        func(task *api.CreateTaskInput) { task.Offer = "" },
	"priority":     func(task *api.CreateTaskInput) { task.Priority = "" },
	"retry-delay":  func(task *api.CreateTaskInput) { task.RetryDelaySeconds = nil },
	"schema":       func(task *api.CreateTaskInput) { task.ResultSchema = nil },
	"template":     func(task *api.CreateTaskInput) { task.Template = "" },
}

// scheduleFlags is the flags of replyslip schedule add and set.
type scheduleFlags struct {
	task                    taskFlags
	cron, timezone, overlap string
	// These are for set alone.
	name, to, title string
	unset           []string
}

func (f *scheduleFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.cron, "cron", "", "when to send: five fields, such as '0 9 * * 1-5', or such as @daily")
	cmd.Flags().StringVar(&f.timezone, "timezone", "",
		"whose clocks --cron goes by, such as Europe/Berlin (default for a new schedule: this machine's)")
	cmd.Flags().StringVar(&f.overlap, "overlap", "",
		"while the last run is open: skip a tick (the default), or allow it")
	completeFlag(cmd, "overlap", oneOf("skip", "allow"))
	f.task.addFlags(cmd)
}

func scheduleAddCommand() *cobra.Command {
	var flags scheduleFlags
	cmd := ownerCommand(flags.add, &cobra.Command{
		Use:   "add NAME TO TITLE --cron CRON",
		Short: "Make a schedule, and print its id",
		Long:  "Make a schedule, and print its id. You are its sender. TO, TITLE and the task's flags are as for send.",
		Example: "  replyslip schedule add nightly pool:testers 'Run the tests' --cron '0 3 * * *' --max-attempts 3\n" +
			"  replyslip schedule add digest Writer 'Sum up the week' --cron '0 16 * * 5' --timezone Europe/Berlin",
		Args: flags.task.exactArgs(3),
	})
	flags.addFlags(cmd)
	_ = cmd.MarkFlagRequired("cron") // It fails only for an unknown flag.
	return cmd
}

func (f *scheduleFlags) add(cmd *cobra.Command, args []string, person owner) error {
	task := api.CreateTaskInput{To: args[1], Title: args[2], Description: args[2]}
	// This finds a relay that has no schedules before any file is sent to it.
	if err := person.Schedules(cmd.Context(), &api.SchedulesReply{}); err != nil {
		return err
	}
	scheduled, err := f.finishTask(cmd, person, task)
	if err != nil {
		return err
	}
	reply, err := client.Call(cmd.Context(), person.Client, api.CreateScheduleOp, api.CreateScheduleInput{
		Name:     args[0],
		Cron:     f.cron,
		Timezone: cmp.Or(f.timezone, localTimezone()),
		Overlap:  strings.ToLower(strings.TrimSpace(f.overlap)),
		Task:     scheduled,
	})
	if err != nil {
		return err
	}
	logTo(cmd.ErrOrStderr())("%s", describeSchedule(reply.Schedule))
	return printText(cmd.OutOrStdout(), screen.Line(reply.Schedule.ID)+"\n")
}

// finishTask changes a task as the flags say, and uploads the files that are to replace its own.
func (f *scheduleFlags) finishTask(
	cmd *cobra.Command, person owner, task api.CreateTaskInput,
) (_ *api.TaskInput, err error) {
	recipients := splitRecipients(task.To)
	if len(recipients) > 1 {
		return nil, errors.New("a schedule has one recipient; name a pool, or make a schedule for each")
	}
	task.To = recipients[0]
	if err := f.task.apply(cmd, &task, recipients); err != nil {
		return nil, err
	}
	if len(f.task.attach) > 0 {
		task.Files, err = uploadPaths(cmd, person.Client, f.task.attach)
		if err != nil {
			return nil, err
		}
	}
	return recast[*api.TaskInput](task)
}

// localTimezone returns the name of this machine's time zone, which Go does not keep. It is UTC where none shows.
func localTimezone() string {
	setting, isSet := os.LookupEnv("TZ")
	if !isSet {
		setting, _ = os.Readlink("/etc/localtime") // Where that is no link, it has no name.
	}
	setting = strings.TrimPrefix(filepath.ToSlash(setting), ":")
	_, name, isPath := strings.Cut(setting, "zoneinfo/")
	if isPath {
		return name
	}
	if setting == "" || strings.HasPrefix(setting, "/") {
		return "UTC"
	}
	return setting
}

func scheduleSetCommand() *cobra.Command {
	var flags scheduleFlags
	cmd := ownerCommand(flags.set, &cobra.Command{
		Use:   "set SCHEDULE",
		Short: "Change what the flags name, and become the schedule's sender",
		Example: "  replyslip schedule set nightly --cron '30 2 * * *' --priority low\n" +
			"  replyslip schedule set nightly --unset deadline,attach",
		Args: flags.task.exactArgs(1),
	})
	flags.addFlags(cmd)
	cmd.Flags().StringVar(&flags.name, "name", "", "a new name for the schedule")
	cmd.Flags().StringVar(&flags.to, "to", "", "the task's recipient")
	cmd.Flags().StringVar(&flags.title, "title", "", "the task's title")
	cmd.Flags().StringSliceVar(&flags.unset, "unset", nil, "the `FLAGS` of the task to put back to their defaults")
	completeFlag(cmd, "unset", oneOf(slices.Sorted(maps.Keys(unsetters))...))
	return cmd
}

func (f *scheduleFlags) set(cmd *cobra.Command, args []string, person owner) (err error) {
	change := api.UpdateScheduleInput{
		Name:     f.name,
		Cron:     f.cron,
		Timezone: f.timezone,
		Overlap:  strings.ToLower(strings.TrimSpace(f.overlap)),
	}
	taskFlagNames := append(slices.Collect(maps.Keys(unsetters)), "to", "title", "unset")
	changesTask := slices.ContainsFunc(taskFlagNames, cmd.Flags().Changed)
	if !changesTask && change == (api.UpdateScheduleInput{}) {
		return errors.New("say what to change; replyslip schedule set --help lists the flags")
	}
	change.ID, err = person.findSchedule(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	if changesTask {
		change.Task, err = f.changedTask(cmd, person, change.ID)
		if err != nil {
			return err
		}
	}
	return updateSchedule(cmd, person, change)
}

// changedTask returns the whole of a schedule's task with the flags' changes, since the relay replaces it whole.
func (f *scheduleFlags) changedTask(cmd *cobra.Command, person owner, id string) (*api.TaskInput, error) {
	var stored api.ScheduleWithRunsReply
	if err := person.Schedule(cmd.Context(), id, &stored); err != nil {
		return nil, err
	}
	var task api.CreateTaskInput
	decoder := json.NewDecoder(bytes.NewReader(stored.Schedule.Task))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&task); err != nil {
		return nil, fmt.Errorf("this replyslip is too old to change that task without loss, so upgrade it: %w", err)
	}

	task.To = cmp.Or(f.to, task.To)
	if task.Description == task.Title {
		task.Description = cmp.Or(f.title, task.Title)
	}
	task.Title = cmp.Or(f.title, task.Title)
	for _, flag := range f.unset {
		unset, isKnown := unsetters[strings.TrimLeft(strings.ToLower(flag), " -")]
		if !isKnown {
			return nil, fmt.Errorf("--unset takes: %s", strings.Join(slices.Sorted(maps.Keys(unsetters)), ", "))
		}
		unset(&task)
	}
	return f.finishTask(cmd, person, task)
}
