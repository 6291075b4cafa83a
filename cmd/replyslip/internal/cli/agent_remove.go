package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

func agentRemoveCommand() *cobra.Command {
	var isSure bool
	remove := func(cmd *cobra.Command, args []string, person owner) error {
		names := splitNames(args)
		agents, err := person.findAgents(cmd.Context(), names...)
		if err != nil {
			return err
		}
		if !isSure && isTerminal(cmd.InOrStdin()) {
			question := "Revoke " + strings.Join(names, ", ") + " for good? Unfinished tasks will fail. [y/N] "
			if !newPrompter(cmd).confirm(question) {
				return errors.New("nothing was removed")
			}
		}
		for _, agent := range agents {
			if err := removeAgent(cmd, person, agent); err != nil {
				return fmt.Errorf("%s: %w", agent.Name, err)
			}
		}
		return nil
	}
	cmd := ownerCommand(remove, &cobra.Command{
		Use:   "remove AGENT...",
		Short: "Revoke agents for good, and delete their keys here",
		Long: "Revoke agents for good. Their keys stop working, their unfinished tasks fail, " +
			"and their names are free again.\nOn a terminal it asks first.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeLocalAgents,
	})
	cmd.Flags().BoolVar(&isSure, "yes", false, "do not ask")
	return cmd
}

// removeAgent revokes the agent, and then deletes its key file. The file of a namesake elsewhere stays.
func removeAgent(cmd *cobra.Command, person owner, agent api.ListedAgent) error {
	_, err := client.Call(cmd.Context(), person.Client, api.RevokeAgentOp, api.RevokeAgentInput{ID: agent.ID})
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, screen.Line(agent.Name), "is revoked.")
	path := keyPathOf(agent.Name, agent.ID)
	if path == "" {
		return nil
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	fmt.Fprintf(out, "Deleted %s. If a client was connected as this agent, run replyslip disconnect CLIENT.\n", path)
	return nil
}
