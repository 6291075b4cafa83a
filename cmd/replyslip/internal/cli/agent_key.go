package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// agentKeyFlags is the flags of replyslip agent key.
type agentKeyFlags struct {
	list   bool
	revoke string
}

func agentKeyCommand() *cobra.Command {
	var flags agentKeyFlags
	cmd := ownerCommand(flags.run, &cobra.Command{
		Use:   "key AGENT",
		Short: "Make another key for an agent and print it this once, or list or revoke its keys",
		Long: "Make another key for an agent, and print it this once, for " + keyVariable + ". " +
			"Its other keys go on working.\nTo save a new key on this machine instead, run agent add NAME --force.",
		Example: "  replyslip agent key CI | gh secret set " + keyVariable + "\n" +
			"  replyslip agent key CI --list",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeAgentThen(cobra.ShellCompDirectiveNoFileComp),
	})
	cmd.Flags().BoolVar(&flags.list, "list", false, "list its keys, and make none")
	cmd.Flags().StringVar(&flags.revoke, "revoke", "", "end the key with this `ID`, and make none")
	cmd.MarkFlagsMutuallyExclusive("list", "revoke")
	return cmd
}

func (f *agentKeyFlags) run(cmd *cobra.Command, args []string, person owner) error {
	found, err := person.findAgents(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	switch {
	case f.list:
		return listKeys(cmd, person, found[0])
	case cmd.Flags().Changed("revoke"):
		return revokeKey(cmd, person, found[0], f.revoke)
	}
	return createKey(cmd, person, found[0])
}

// createKey prints only the secret on stdout, so that a script can capture it.
func createKey(cmd *cobra.Command, person owner, agent api.ListedAgent) error {
	reply, err := client.Call(cmd.Context(), person.Client, api.CreateKeyOp, api.CreateKeyInput{ID: agent.ID})
	if err != nil {
		return err
	}
	key := reply.Key
	if err := printText(cmd.OutOrStdout(), screen.Line(key.Secret)+"\n"); err != nil {
		return fmt.Errorf("the key %s is made, but its secret is lost, so revoke it: %w", key.ID, err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "This new key is not shown again. Give it to the script as %s, "+
		"with REPLYSLIP_URL=%s.\nTo end it:\n  replyslip agent key %s --revoke %s\n",
		keyVariable, person.Origin, screen.Line(agent.Name), screen.Line(key.ID))
	return nil
}

func listKeys(cmd *cobra.Command, person owner, agent api.ListedAgent) error {
	reply, err := client.Call(cmd.Context(), person.Client, api.ListKeysOp, api.ListKeysInput{ID: agent.ID})
	if err != nil {
		return err
	}
	header := []string{"ID", "STARTS WITH", "STATUS", "MADE", "LAST USED"}
	return printTable(cmd.OutOrStdout(), header, rpc.Map(reply.Keys, keyRow))
}

func keyRow(key api.Key) []string {
	status := "active"
	if key.RevokedAt != "" {
		status = "revoked"
	}
	lastUsed := "never"
	if key.LastUsedAt != "" {
		lastUsed = age(parseTime(key.LastUsedAt))
	}
	return []string{key.ID, key.Prefix, status, localDate(key.CreatedAt), lastUsed}
}

func revokeKey(cmd *cobra.Command, person owner, agent api.ListedAgent, typed string) error {
	id, ok := ids.Parse(typed)
	if !ok {
		return fmt.Errorf("%q is not a key's id; replyslip agent key %s --list shows them", typed, agent.Name)
	}
	revocation := api.RevokeKeyInput{ID: agent.ID, KeyID: id}
	reply, err := client.Call(cmd.Context(), person.Client, api.RevokeKeyOp, revocation)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Revoked the key that starts with %s.\n", screen.Line(reply.Key.Prefix))
	return nil
}
