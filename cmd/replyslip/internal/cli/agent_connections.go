package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

func agentConnectionsCommand() *cobra.Command {
	return ownerCommand(listConnections, &cobra.Command{
		Use:               "connections AGENT",
		Short:             "List the apps that act as an agent through OAuth",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeAgentThen(cobra.ShellCompDirectiveNoFileComp),
	})
}

func agentDisconnectCommand() *cobra.Command {
	return ownerCommand(endConnection, &cobra.Command{
		Use:   "disconnect AGENT ID",
		Short: "End one of an agent's OAuth connections",
		Long: "End one of an agent's OAuth connections, at once. The agent and its keys stay.\n" +
			"replyslip agent connections AGENT shows the ids.",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeAgentThen(cobra.ShellCompDirectiveNoFileComp),
	})
}

func listConnections(cmd *cobra.Command, args []string, person owner) error {
	found, err := person.findAgents(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	listing := api.ListConnectionsInput{ID: found[0].ID}
	reply, err := client.Call(cmd.Context(), person.Client, api.ListConnectionsOp, listing)
	if err != nil {
		return err
	}
	header := []string{"ID", "CALLS ITSELF", "PUBLISHED BY", "APPROVED FOR", "MADE", "LAST USED"}
	return printTable(cmd.OutOrStdout(), header, rpc.Map(reply.Connections, connectionRow))
}

func connectionRow(connection api.Connection) []string {
	lastUsed := "never"
	if connection.LastUsedAt != "" {
		lastUsed = age(parseTime(connection.LastUsedAt))
	}
	return []string{
		connection.ID,
		connection.Client.Name,
		cmp.Or(connection.Client.Publisher, "unknown"),
		connection.Destination,
		localDate(connection.CreatedAt),
		lastUsed,
	}
}

func endConnection(cmd *cobra.Command, args []string, person owner) error {
	found, err := person.findAgents(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	agent := found[0]
	id, ok := ids.Parse(args[1])
	if !ok {
		return fmt.Errorf("%q is not a connection's id; replyslip agent connections %s shows them", args[1], agent.Name)
	}
	ending := api.DisconnectInput{ID: agent.ID, ConnectionID: id}
	reply, err := client.Call(cmd.Context(), person.Client, api.DisconnectOp, ending)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Disconnected %s from %s.\n",
		screen.Line(reply.Connection.Client.Name), screen.Line(agent.Name))
	return nil
}
