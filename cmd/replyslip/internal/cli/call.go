package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"
)

func callCommand() *cobra.Command {
	var who identity
	cmd := &cobra.Command{
		Use:   "call TOOL [ARGUMENTS]",
		Short: "Call any MCP tool as an agent, and print its JSON",
		Long: "Call any MCP tool as an agent, and print its JSON. " +
			"ARGUMENTS is a JSON object, @FILE, or - for stdin.",
		Example: `  replyslip call list_tasks --as Coder '{"status":"open"}'`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, relay, err := who.asAgent()
			if err != nil {
				return err
			}
			arguments, err := readJSONArgument(cmd, "ARGUMENTS", argumentOr(args, 1, "{}"))
			if err != nil {
				return err
			}
			var reply json.RawMessage
			if err := relay.Tool(cmd.Context(), args[0], arguments, &reply); err != nil {
				return err
			}
			return printJSON(cmd.OutOrStdout(), reply)
		},
	}
	who.addFlags(cmd)
	return cmd
}
