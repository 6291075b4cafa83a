package cli

import (
	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

const whoSteers = "It acts as you when you are signed in and name no agent, and else as the task's sender."

func answerCommand() *cobra.Command {
	var (
		who     identity
		waiting waitFlags
	)
	cmd := &cobra.Command{
		Use:   "answer ID TEXT",
		Short: "Reply to a task's question",
		Long: "Reply to a task's question. TEXT can be @FILE, or - for stdin.\n" +
			whoSteers + "\nWith --wait or --json it goes on as show does.",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: who.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := waiting.check(); err != nil {
				return err
			}
			relay, id, err := who.forTask(args[0])
			if err != nil {
				return err
			}
			answer, err := readArgument(cmd, args[1])
			if err != nil {
				return err
			}
			_, err = client.Call(cmd.Context(), relay, api.AnswerTaskOp, api.AnswerTaskInput{ID: id, Answer: answer})
			if err != nil {
				return err
			}
			if waiting.waits() || waiting.json {
				return waiting.show(cmd, relay, id, saveFlag{})
			}
			return nil
		},
	}
	who.addFlags(cmd)
	waiting.addFlags(cmd)
	return cmd
}

func cancelCommand() *cobra.Command {
	var who identity
	cmd := &cobra.Command{
		Use:               "cancel ID [REASON]",
		Short:             "Withdraw an unfinished task, or those of a group",
		Long:              "Withdraw an unfinished task, or those of a group.\n" + whoSteers,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: who.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			relay, id, err := who.forTask(args[0])
			if err != nil {
				return err
			}
			reason := argumentOr(args, 1, "")
			_, err = client.Call(cmd.Context(), relay, api.CancelTaskOp, api.CancelTaskInput{ID: id, Reason: reason})
			if !client.Refused(err, "not_found") {
				return err
			}
			group, err := findGroup(cmd.Context(), relay, id, err)
			if err != nil {
				return err
			}
			return cancelGroup(cmd.Context(), relay, group, reason)
		},
	}
	who.addFlags(cmd)
	return cmd
}
