package cli

import (
	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect/bridge"
)

func bridgeCommand() *cobra.Command {
	var fallback string
	var compact bool
	cmd := &cobra.Command{
		Use:   "bridge",
		Short: "Serve the relay's tools on stdin and stdout, for an MCP client to start",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			agent, relay, err := loadClientsAgent(fallback)
			if err != nil {
				return err
			}
			server := &bridge.Bridge{
				Origin: relay.Origin,
				Key:    agent.APIKey,
				Agent:  agent.Name,
				Out:    cmd.OutOrStdout(),
			}
			if compact {
				server.PreferredPath = string(connect.Compact)
			}
			return server.Serve(cmd.Context(), cmd.InOrStdin())
		},
	}
	cmd.Flags().StringVar(&fallback, "default", "", "the agent to act as, unless replyslip run has chosen one")
	cmd.Flags().BoolVar(&compact, "compact", false, "serve the compact tools, if the relay has them")
	completeFlag(cmd, "default", completeLocalAgents)
	return cmd
}
