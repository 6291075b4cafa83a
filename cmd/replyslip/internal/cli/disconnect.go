package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/hook"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

func disconnectCommand() *cobra.Command {
	var config string
	cmd := &cobra.Command{
		Use:   "disconnect " + strings.Join(connect.Names(), "|"),
		Short: "Take the relay out of an MCP client again",
		Long: "Take out what connect has put in an MCP client's config, and Claude Code's hook.\n" +
			"The rest of each file stays, and so do the agent and its key.",
		ValidArgs: connect.Names(),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("say which client to disconnect: " + strings.Join(connect.Names(), ", "))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			target, err := connect.Find(strings.Join(args, " "))
			if err != nil {
				return err
			}
			return disconnect(cmd.OutOrStdout(), target, config)
		},
	}
	cmd.Flags().StringVar(&config, "config", "", "the file to edit (default: the client's user-wide one)")
	ignoreURLFlag(cmd)
	return cmd
}

// disconnect removes the entry from config, or else the user-wide entry and the hook.
func disconnect(out io.Writer, target connect.Client, config string) error {
	path, err := configPath(target, config)
	if err != nil {
		return err
	}
	removal, err := target.PlanRemoval(path)
	if err != nil {
		return err
	}
	if err := removal.Save(); err != nil {
		return err
	}
	reportRemoval(out, target, removal)
	if target.Name != connect.ClaudeCode || config != "" {
		return nil
	}
	settings, err := hook.OpenSettings()
	if err != nil {
		return fmt.Errorf("look for the hook: %w", err)
	}
	_, hookedAgent := settings.Installed()
	if hookedAgent == "" {
		return nil
	}
	return removeHook(out)
}

func reportRemoval(out io.Writer, target connect.Client, removal *connect.Removal) {
	if removal.IsForeign {
		fmt.Fprintf(out, "The entry %q in %s is not one that connect wrote, so it was left alone.\n",
			connect.EntryName, removal.Path)
		return
	}
	if !removal.Changed() {
		fmt.Fprintf(out, "%s has no entry %q.\n", removal.Path, connect.EntryName)
		return
	}
	fmt.Fprintf(out, "The entry %q is gone from %s. Restart %s to drop the tools.\n",
		connect.EntryName, removal.Path, target.Title)
	if len(removal.OwnSettings) > 0 {
		fmt.Fprintf(out, "Your own settings in that entry went with it: %s.\n",
			screen.Line(strings.Join(removal.OwnSettings, ", ")))
	}
	fmt.Fprintf(out, "The agent %[1]s and its key stay. replyslip agent remove %[1]s ends them.\n",
		screen.Line(removal.Agent))
}
