package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

func scheduleCommand() *cobra.Command {
	return parentCommand("schedule", "Have the relay send a task at set times",
		scheduleAddCommand(),
		scheduleListCommand(),
		scheduleShowCommand(),
		scheduleSetCommand(),
		schedulePauseCommand("pause", "Stop a schedule's ticks for now", true),
		schedulePauseCommand("resume", "Start a paused or stopped schedule again, with you as its sender", false),
		scheduleRunCommand(),
		ownerCommand(deleteSchedule, &cobra.Command{
			Use:   "delete SCHEDULE",
			Short: "Delete a schedule; the tasks that it has sent stay",
			Args:  cobra.ExactArgs(1),
		}),
	)
}

// schedulePauseCommand returns schedule pause or schedule resume.
func schedulePauseCommand(name, short string, paused bool) *cobra.Command {
	setPaused := func(cmd *cobra.Command, args []string, person owner) error {
		id, err := person.findSchedule(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return updateSchedule(cmd, person, api.UpdateScheduleInput{ID: id, Paused: &paused})
	}
	return ownerCommand(setPaused, &cobra.Command{Use: name + " SCHEDULE", Short: short, Args: cobra.ExactArgs(1)})
}

// updateSchedule makes the change, and says how the schedule then stands.
func updateSchedule(cmd *cobra.Command, person owner, change api.UpdateScheduleInput) error {
	reply, err := client.Call(cmd.Context(), person.Client, api.UpdateScheduleOp, change)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), screen.Line(describeSchedule(reply.Schedule)))
	return nil
}

func scheduleRunCommand() *cobra.Command {
	var waiting waitFlags
	run := func(cmd *cobra.Command, args []string, person owner) error {
		if err := waiting.check(); err != nil {
			return err
		}
		id, err := person.findSchedule(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		thread, err := person.RunSchedule(cmd.Context(), id)
		if err != nil {
			return err
		}
		return waiting.followSent(cmd, person.Client, thread, saveFlag{})
	}
	cmd := ownerCommand(run, &cobra.Command{
		Use:   "run SCHEDULE",
		Short: "Send a schedule's task now, and print its id or, with --wait, its answer",
		Long: "Send a schedule's task now, as you, even if the schedule is paused or its last run is open.\n" +
			"With --wait: " + exitStatusHelp,
		Args: cobra.ExactArgs(1),
	})
	waiting.addFlags(cmd)
	return cmd
}

func deleteSchedule(cmd *cobra.Command, args []string, person owner) error {
	id, err := person.findSchedule(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	_, err = client.Call(cmd.Context(), person.Client, api.DeleteScheduleOp, api.DeleteScheduleInput{ID: id})
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Deleted. The tasks that it has sent stay.")
	return nil
}

// findSchedule returns the id of the schedule with this id, or with this name in any letter case.
func (o owner) findSchedule(ctx context.Context, typed string) (string, error) {
	var listed api.SchedulesReply
	if err := o.Schedules(ctx, &listed); err != nil {
		return "", err
	}
	typed = screen.Line(typed)
	for _, schedule := range listed.Schedules {
		if strings.EqualFold(screen.Line(schedule.Name), typed) || strings.EqualFold(schedule.ID, typed) {
			return schedule.ID, nil
		}
	}
	return "", fmt.Errorf("there is no schedule named %q; replyslip schedule list shows them", typed)
}
