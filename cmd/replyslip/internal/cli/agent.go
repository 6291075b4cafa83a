package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

func agentCommand() *cobra.Command {
	return parentCommand("agent", "Manage your workspace's agents",
		agentAddCommand(),
		agentSetCommand(),
		agentSendersCommand(),
		agentPauseCommand("pause", "Keep agents from sending, and hold their wakes", true),
		agentPauseCommand("resume", "Let paused agents go on", false),
		agentKeyCommand(),
		agentConnectionsCommand(),
		agentDisconnectCommand(),
		agentRemoveCommand(),
		ownerCommand(listAgents, &cobra.Command{
			Use:   "list",
			Short: "List the agents and how each is woken",
			Args:  cobra.NoArgs,
		}),
	)
}

func listAgents(cmd *cobra.Command, _ []string, person owner) error {
	agents, err := person.liveAgents(cmd.Context())
	if err != nil {
		return err
	}
	var (
		rows   [][]string
		paused []string
	)
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		rows = append(rows, agentRow(agents[name]))
		if agents[name].Paused {
			paused = append(paused, name)
		}
	}
	header := []string{"NAME", "WOKEN BY", "TARGET", "WATCHER", "ID", "POOLS"}
	if err := printTable(cmd.OutOrStdout(), header, rows); err != nil {
		return err
	}
	// Scripts read the columns, so this goes beside them.
	if len(paused) > 0 {
		logTo(cmd.ErrOrStderr())("paused: %s", strings.Join(paused, ", "))
	}
	return nil
}

func agentRow(agent api.ListedAgent) []string {
	delivery := agent.Delivery
	return []string{
		agent.Name,
		wokenBy(delivery),
		cmp.Or(delivery.Target, delivery.URL),
		watcherPresence(agent),
		agent.ID,
		strings.Join(agent.Pools, ","),
	}
}

// wokenBy names a delivery by its driver, or else by its mode.
func wokenBy(delivery api.Delivery) string { return cmp.Or(delivery.Driver, delivery.Mode) }

// watcherPresence says whether the agent's watcher is online. It is "" for an agent that no watcher wakes.
func watcherPresence(agent api.ListedAgent) string {
	switch {
	case agent.Delivery.Mode != "local":
		return ""
	case agent.WatcherOnline:
		return "online"
	}
	return "offline"
}

// liveAgents returns the workspace's agents that are not revoked, by name.
func (o owner) liveAgents(ctx context.Context) (map[string]api.ListedAgent, error) {
	reply, err := client.Call(ctx, o.Client, api.ListAgentsOp, api.ListAgentsInput{})
	if err != nil {
		return nil, err
	}
	agents := map[string]api.ListedAgent{}
	for _, agent := range reply.Agents {
		if agent.RevokedAt == "" {
			agents[agent.Name] = agent
		}
	}
	return agents, nil
}

// findAgents returns the live agents of these names, at least one. It fails for all if it lacks any.
func (o owner) findAgents(ctx context.Context, names ...string) ([]api.ListedAgent, error) {
	if len(names) == 0 {
		return nil, errors.New("name an agent; replyslip agent list shows them")
	}
	live, err := o.liveAgents(ctx)
	if err != nil {
		return nil, err
	}
	var agents []api.ListedAgent
	for _, name := range names {
		agent, found := live[strings.TrimSpace(name)]
		if !found {
			return nil, fmt.Errorf("there is no agent named %q; replyslip agent list shows them", name)
		}
		agents = append(agents, agent)
	}
	return agents, nil
}
