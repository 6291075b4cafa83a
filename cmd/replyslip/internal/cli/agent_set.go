package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

// noCap is the --daily-send-cap that lifts an agent's cap.
const noCap = "none"

// agentSetFlags is the flags of replyslip agent set.
type agentSetFlags struct {
	description, dailySendCap string
	// These two are nil to leave them as they are.
	templates, pools []string
}

func agentSetCommand() *cobra.Command {
	var flags agentSetFlags
	cmd := ownerCommand(flags.setAgent, &cobra.Command{
		Use:   "set AGENT",
		Short: "Change what an agent is for, its templates, its pools or its cap",
		Long:  "Change what the flags name, and show how the agent then stands. agent add sets how it is woken.",
		Example: "  replyslip agent set Reviewer --description 'Reviews Go diffs' --template code-review\n" +
			"  replyslip agent set Reviewer --template '' --daily-send-cap none",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeAgentThen(cobra.ShellCompDirectiveNoFileComp),
	})
	cmd.Flags().StringVar(&flags.description, "description", "",
		"what it is for, as other agents will read it, or '' for nothing")
	cmd.Flags().StringArrayVar(&flags.templates, "template", nil,
		"a template that it does tasks of; repeat it to name them all, or give '' for none")
	cmd.Flags().StringArrayVar(&flags.pools, "pool", nil,
		"a pool to take tasks from; repeat it to name them all, or give '' for none")
	cmd.Flags().StringVar(&flags.dailySendCap, "daily-send-cap", "", "how much it may send in a day, or "+noCap)
	return cmd
}

func (f *agentSetFlags) setAgent(cmd *cobra.Command, args []string, person owner) error {
	ctx := cmd.Context()
	change, err := f.change(cmd)
	if err != nil {
		return err
	}
	hasChange := change.Description != nil || change.Templates != nil || change.DailySendCap != nil
	if !hasChange && f.pools == nil {
		return errors.New("say what to change: --description, --template, --pool or --daily-send-cap")
	}
	found, err := person.findAgents(ctx, args[0])
	if err != nil {
		return err
	}
	change.ID = found[0].ID

	var agent api.Agent
	if hasChange {
		agent, err = person.changeAgent(ctx, change)
		if err != nil {
			return err
		}
	}
	if f.pools != nil {
		pools := api.SetPoolsInput{ID: change.ID, Pools: poolNames(f.pools)}
		reply, err := client.Call(ctx, person.Client, api.SetPoolsOp, pools)
		if err != nil && hasChange {
			return fmt.Errorf("all but the pools is changed: %w", err)
		}
		if err != nil {
			return err
		}
		agent = reply.Agent
	}
	printAgent(cmd, agent)
	return nil
}

// change returns what the flags ask of PATCH /agents/{id}, less the id.
func (f *agentSetFlags) change(cmd *cobra.Command) (api.SetBrakesInput, error) {
	var change api.SetBrakesInput
	if cmd.Flags().Changed("description") {
		change.Description = &f.description
	}
	if f.templates != nil {
		change.Templates = splitNames(f.templates)
	}
	if !cmd.Flags().Changed("daily-send-cap") {
		return change, nil
	}
	typed := strings.ToLower(strings.TrimSpace(f.dailySendCap))
	if typed == noCap {
		change.DailySendCap = json.RawMessage("null")
		return change, nil
	}
	limit, err := strconv.Atoi(typed)
	if err != nil {
		return api.SetBrakesInput{}, errors.New("--daily-send-cap must be a whole number, or " + noCap)
	}
	change.DailySendCap = json.RawMessage(strconv.Itoa(limit))
	return change, nil
}

// changeAgent returns the agent as it is after the change.
func (o owner) changeAgent(ctx context.Context, change api.SetBrakesInput) (api.Agent, error) {
	if change.Description != nil || change.Templates != nil {
		err := o.RefuseFirstRelease(ctx, "to change an agent's description or templates")
		if err != nil {
			return api.Agent{}, err
		}
	}
	reply, err := client.Call(ctx, o.Client, api.SetBrakesOp, change)
	if err != nil {
		return api.Agent{}, err
	}
	return reply.Agent, nil
}

func printAgent(cmd *cobra.Command, agent api.Agent) {
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, screen.Line(agent.Name+" is changed."))
	printIfAny(out, "Description", agent.Description)
	printIfAny(out, "Templates", strings.Join(agent.Templates, ", "))
	printIfAny(out, "Pools", strings.Join(agent.Pools, ", "))
	if agent.DailySendCap > 0 {
		printSection(out, "Daily send cap", fmt.Sprint(agent.DailySendCap))
	}
}

// agentPauseCommand returns agent pause or agent resume.
func agentPauseCommand(name, short string, paused bool) *cobra.Command {
	outcome := "is not paused now."
	if paused {
		outcome = "is paused: it cannot send, and is not woken. replyslip agent resume undoes that."
	}
	setPaused := func(cmd *cobra.Command, args []string, person owner) error {
		agents, err := person.findAgents(cmd.Context(), splitNames(args)...)
		if err != nil {
			return err
		}
		for _, agent := range agents {
			_, err := person.changeAgent(cmd.Context(), api.SetBrakesInput{ID: agent.ID, Paused: &paused})
			if err != nil {
				return fmt.Errorf("%s: %w", agent.Name, err)
			}
			fmt.Fprintln(cmd.OutOrStdout(), screen.Line(agent.Name), outcome)
		}
		return nil
	}
	return ownerCommand(setPaused, &cobra.Command{
		Use:               name + " AGENT...",
		Short:             short,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeLocalAgents,
	})
}
