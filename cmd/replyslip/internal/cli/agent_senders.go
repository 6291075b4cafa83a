package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

// sendersFlags is the flags of replyslip agent senders.
type sendersFlags struct {
	anyone, nobody bool
}

func agentSendersCommand() *cobra.Command {
	var flags sendersFlags
	cmd := ownerCommand(flags.showOrSet, &cobra.Command{
		Use:   "senders AGENT [SENDER...]",
		Short: "Show or set who may send to an agent",
		Long: "Show who may send tasks and messages to an agent, or replace that list.\n" +
			"A sender is an agent's name, pool:NAME or person:NAME.",
		Example: "  replyslip agent senders Deployer Planner pool:release\n" +
			"  replyslip agent senders Deployer --anyone",
		Args: cobra.MinimumNArgs(1),
	})
	cmd.Flags().BoolVar(&flags.anyone, "anyone", false, "accept anyone in the workspace, as a new agent does")
	cmd.Flags().BoolVar(&flags.nobody, "nobody", false, "accept nobody in the workspace")
	cmd.MarkFlagsMutuallyExclusive("anyone", "nobody")
	return cmd
}

func (f *sendersFlags) showOrSet(cmd *cobra.Command, args []string, person owner) error {
	list, err := f.wantedList(args[1:])
	if err != nil {
		return err
	}
	found, err := person.findAgents(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	agent := found[0]
	if list == nil {
		printSenders(cmd.OutOrStdout(), agent.Name, agent.AcceptsFrom)
		return nil
	}

	change := api.SetBrakesInput{ID: agent.ID, AcceptsFrom: list}
	reply, err := client.Call(cmd.Context(), person.Client, api.SetBrakesOp, change)
	if err != nil {
		return err
	}
	printSenders(cmd.OutOrStdout(), agent.Name, reply.Agent.AcceptsFrom)
	return nil
}

// wantedList returns the JSON of the new list, or nil if the command only asks to see the old one.
func (f *sendersFlags) wantedList(typed []string) (json.RawMessage, error) {
	senders := splitNames(typed)
	switch {
	case len(typed) > 0 && (f.anyone || f.nobody):
		return nil, errors.New("give senders, --anyone or --nobody, but only one of those")
	case f.anyone:
		return json.RawMessage("null"), nil
	case f.nobody:
		return json.RawMessage("[]"), nil
	case len(typed) == 0:
		return nil, nil
	case len(senders) == 0:
		return nil, errors.New("name a sender, or pass --anyone or --nobody")
	}
	list, err := json.Marshal(senders)
	if err != nil {
		return nil, fmt.Errorf("encode the senders: %w", err)
	}
	return list, nil
}

func printSenders(out io.Writer, agentName string, senders []string) {
	accepted := "only " + strings.Join(senders, ", ")
	switch {
	case senders == nil:
		accepted = "anyone in the workspace"
	case len(senders) == 0:
		accepted = "nobody in the workspace"
	}
	fmt.Fprintln(out, screen.Line(agentName+" accepts "+accepted+"."))
}
