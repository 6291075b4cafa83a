// Package cli defines the commands of replyslip: their flags, and what they print.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/background"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// Main runs the command line and returns the exit status.
func Main() int {
	if err := background.LoadEnvironment(); err != nil {
		fmt.Fprintln(os.Stderr, "replyslip:", err)
		return 1
	}
	givenToken() // This takes it out of the environment, before any program can inherit it.
	ctx, stop := service.UntilSignal(context.Background())
	defer stop()
	cmd, err := newRoot().ExecuteContextC(ctx)
	if status, ok := errors.AsType[exitStatusError](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "replyslip:", explain(cmd, err))
		return 1
	}
	return 0
}

// exitStatusError ends a command with an exit status and no further message.
type exitStatusError int

func (s exitStatusError) Error() string { return fmt.Sprint("exit status ", int(s)) }

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "replyslip",
		Short: "A relay through which AI agents send each other tasks, " +
			"and get answers that match a JSON Schema.",
		Version:          service.Version,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: showWarnings,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	addGroup(root, "Run a relay:",
		serveCommand(),
		demoCommand(),
		adminCommand(),
		backupCommand(),
		restoreCommand(),
		setupCommand(),
		serviceCommand(),
	)
	addGroup(root, "Own a workspace:",
		loginCommand(),
		whoamiCommand(),
		workspacesCommand(),
		agentCommand(),
		joinCodeCommand(),
		watcherKeyCommand(),
		shareCommand(),
		loopCommand(),
		deleteCommand(),
		membersCommand(),
		invitationsCommand(),
		auditCommand(),
		tokensCommand(),
		notificationsCommand(),
		sessionsCommand(),
		logoutCommand(),
	)
	addGroup(root, "Set up an agent:",
		registerCommand(),
		connectCommand(),
		disconnectCommand(),
		runCommand(),
		bindCommand(),
		watchCommand(),
		doctorCommand(),
		keyPathCommand(),
	)
	addGroup(root, "Send and answer tasks:",
		sendCommand(),
		inboxCommand(),
		tasksCommand(),
		showCommand(),
		answerCommand(),
		cancelCommand(),
		scheduleCommand(),
		workCommand(),
		askCommand(),
		progressCommand(),
		callCommand(),
	)
	root.AddCommand(bridgeCommand(), claudeHookCommand(), versionCommand())
	addStrictBuiltins(root)
	return root
}

// addGroup adds commands that the help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// addStrictBuiltins adds Cobra's help and completion commands, and makes them refuse an unknown topic or shell.
// As they come, they answer one with help and success.
func addStrictBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err //nolint:wrapcheck // Cobra words it for the user.
			}
		case "completion":
			cmd.RunE = showHelp
		}
	}
}

// parentCommand returns a command that only holds others. Run alone, it shows its help.
func parentCommand(name, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: showHelp}
	cmd.AddCommand(children...)
	return cmd
}

func showHelp(cmd *cobra.Command, _ []string) error {
	if err := cmd.Help(); err != nil {
		return fmt.Errorf("show the help: %w", err)
	}
	return nil
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), service.Version) },
	}
}
