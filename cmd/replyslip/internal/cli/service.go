package cli

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/background"
)

// notRunningStatus is what systemctl status exits with, too.
const notRunningStatus = 3

func serviceCommand() *cobra.Command {
	return parentCommand("service", "Keep serve, watch or work running, with systemd or launchd",
		serviceInstallCommand(),
		&cobra.Command{
			Use:               "status [NAME]",
			Short:             "Show whether the services run, and exit with 3 if one does not",
			Args:              cobra.MaximumNArgs(1),
			ValidArgsFunction: completeServices,
			RunE:              printServices,
		},
		serviceLogsCommand(),
		&cobra.Command{
			Use:               "uninstall NAME",
			Short:             "Stop a service once its jobs have finished, and remove it",
			Args:              cobra.ExactArgs(1),
			ValidArgsFunction: completeServices,
			RunE:              uninstallService,
		},
	)
}

func completeServices(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	names, _ := background.Names() // A shell has no place for an error.
	return names, cobra.ShellCompDirectiveNoFileComp
}

// chooseServices returns the installed service that args names, or with no args all of them.
func chooseServices(args []string) ([]string, error) {
	names, err := background.Names()
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("no service is installed; replyslip service install makes one")
	}
	if len(args) == 0 {
		return names, nil
	}
	name, err := background.ParseName(args[0])
	if err != nil {
		return nil, err
	}
	if !slices.Contains(names, name) {
		return nil, fmt.Errorf("no service is named %s; these are installed: %s", name, strings.Join(names, ", "))
	}
	return []string{name}, nil
}

// openService returns the manager and the one service that args names. The name may be left out if there is no other.
func openService(cmd *cobra.Command, args []string) (background.Manager, string, error) {
	names, err := chooseServices(args)
	if err != nil {
		return background.Manager{}, "", err
	}
	if len(names) > 1 {
		return background.Manager{}, "", fmt.Errorf("say which service: %s", strings.Join(names, ", "))
	}
	manager, err := background.Open(cmd.Context())
	return manager, names[0], err
}

// printServices prints each service's state and command.
func printServices(cmd *cobra.Command, args []string) error {
	names, err := chooseServices(args)
	if err != nil {
		return err
	}
	manager, err := background.Open(cmd.Context())
	if err != nil {
		return err
	}
	var rows [][]string
	allRun := true
	for _, name := range names {
		state, err := manager.State(cmd.Context(), name)
		if err != nil {
			return err
		}
		command, err := background.Args(name)
		if err != nil {
			return err
		}
		rows = append(rows, []string{name, state.Text, strings.Join(command, " ")})
		allRun = allRun && state.Running
	}
	if err := printTable(cmd.OutOrStdout(), []string{"NAME", "STATE", "COMMAND"}, rows); err != nil {
		return err
	}
	if !allRun {
		return exitStatusError(notRunningStatus)
	}
	return nil
}

func serviceLogsCommand() *cobra.Command {
	var lines int
	var follow bool
	cmd := &cobra.Command{
		Use:               "logs [NAME]",
		Short:             "Print the end of a service's log",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeServices,
		RunE: func(cmd *cobra.Command, args []string) error {
			return printServiceLog(cmd, args, lines, follow)
		},
	}
	cmd.Flags().IntVarP(&lines, "lines", "n", 100, "how many lines to print")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing new lines, until Ctrl-C")
	return cmd
}

func printServiceLog(cmd *cobra.Command, args []string, lines int, follow bool) error {
	if lines < 0 {
		return errors.New("--lines must be 0 or more")
	}
	manager, name, err := openService(cmd, args)
	if err != nil {
		return err
	}
	argv := manager.LogCommand(name, lines, follow)
	reader := exec.CommandContext(cmd.Context(), argv[0], argv[1:]...)
	reader.Stdout = cmd.OutOrStdout()
	reader.Stderr = cmd.ErrOrStderr()
	err = reader.Run()
	if err != nil && cmd.Context().Err() == nil {
		return fmt.Errorf("read the log with %s: %w", argv[0], err)
	}
	return nil
}

func uninstallService(cmd *cobra.Command, args []string) error {
	manager, name, err := openService(cmd, args)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Stopping %s, which first finishes what it has begun.\n", name)
	if err := manager.Uninstall(cmd.Context(), name); err != nil {
		return fmt.Errorf("%s is not removed yet; run this again: %w", name, err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Removed %s. Its data, keys and log are kept.\n", name)
	return nil
}
