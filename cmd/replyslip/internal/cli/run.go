package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/driver/tmux"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

const tmuxDriver = "tmux"

// runFlags is the flags of replyslip run.
type runFlags struct {
	anyScreen bool
	url       string
}

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run NAME -- COMMAND...",
		Short: "Start a client as one agent, and bind its tmux pane for wakes",
		Long: "Start a client as one agent, whichever agent it was connected as.\n" +
			"Inside tmux, this also binds the pane, so that the agent's wakes are typed into it.",
		Example:           "  replyslip run reviewer -- claude\n  replyslip run builder -- codex resume --last",
		Args:              requireNameAndCommand,
		ValidArgsFunction: completeAgentThen(cobra.ShellCompDirectiveDefault),
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1:]) },
	}
	cmd.Flags().BoolVar(&flags.anyScreen, "any-screen", false,
		"have wakes typed into the pane even if its screen is not recognised")
	cmd.Flags().StringVar(&flags.url, "url", "", "refuse to start unless this is the agent's relay")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; put -- before the command, as in: replyslip run reviewer -- claude --continue", err)
	})
	return cmd
}

// requireNameAndCommand accepts NAME COMMAND..., with or without -- between them.
func requireNameAndCommand(cmd *cobra.Command, args []string) error {
	beforeDash := cmd.ArgsLenAtDash() // It is -1 if there is no dash.
	dashIsMisplaced := beforeDash == 0 || beforeDash > 1
	if len(args) < 2 || dashIsMisplaced || strings.TrimSpace(args[0]) == "" {
		return errors.New("give one agent's name and a command, as in: replyslip run reviewer -- claude")
	}
	return nil
}

// run binds the tmux pane, if this is one, and then becomes the command, acting as the named agent.
func (f runFlags) run(cmd *cobra.Command, name string, command []string) error {
	ctx := cmd.Context()
	agent, _, err := loadAgent(name, f.url)
	if err != nil {
		return err
	}
	// This comes first, so that a typo does not take the binding from the pane where the agent runs.
	program, err := exec.LookPath(command[0])
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", command[0], errors.Unwrap(err))
	}
	pane := os.Getenv("TMUX_PANE")
	if pane != "" {
		f.bindPaneOrWarn(ctx, agent, pane, cmd.ErrOrStderr())
	}
	command = connect.Arguments(ctx, program, command)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return become(program, command, connect.Environment(agent))
}

// bindPaneOrWarn binds the pane to the agent's tmux target, or else to its name.
// A failure is only a warning, since the client is of use without wakes.
func (f runFlags) bindPaneOrWarn(ctx context.Context, agent home.Agent, pane string, warnings io.Writer) {
	binding := tmux.Binding{Label: agent.Name, Pane: pane, AnyScreen: f.anyScreen}
	self, err := quickWhoami(ctx, agent)
	if err != nil {
		fmt.Fprintf(warnings, "replyslip: %s; binding this pane to the name %s\n", screen.Line(err.Error()), agent.Name)
	} else if self.Delivery.Driver == tmuxDriver && self.Delivery.Target != "" {
		binding.Label = self.Delivery.Target
	}
	if err := tmux.Bind(ctx, binding); err != nil {
		fmt.Fprintf(warnings, "replyslip: this pane is not bound and will get no wakes: %s\n", screen.Line(err.Error()))
		return
	}
	if err := tmux.CheckSize(ctx, binding.Label); err != nil {
		fmt.Fprintf(warnings, "replyslip: wakes will wait: %v\n", err)
	}
}
