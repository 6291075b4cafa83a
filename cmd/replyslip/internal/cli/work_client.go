package cli

import (
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/headless"
)

// addClientFlag adds --client to a command that has --raw.
func (f *workFlags) addClientFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.client, "client", "",
		"run one of "+strings.Join(headless.Names(), ", ")+" headless, with any flags that follow --")
	completeFlag(cmd, "client", oneOf(headless.Names()...))
	cmd.MarkFlagsMutuallyExclusive("client", "raw")
}

// program returns the command that does the work, and the client that it is, if any. It has to be installed.
func (f *workFlags) program(args []string) ([]string, *headless.Client, error) {
	if f.client == "" {
		if len(args) == 0 {
			return nil, nil, errors.New("name the program after --, or choose a client with --client")
		}
		_, err := exec.LookPath(args[0])
		return args, nil, err //nolint:wrapcheck // It names the step and the program.
	}
	chosen, err := headless.Find(f.client)
	if err != nil {
		return nil, nil, err
	}
	argv, err := chosen.Command(args)
	return argv, chosen, err
}

// clientVariables matches the environment variables that the chosen client reads.
func (f *workFlags) clientVariables() []string {
	chosen, err := headless.Find(f.client)
	if err != nil {
		return nil
	}
	return slices.Clone(chosen.Variables)
}
