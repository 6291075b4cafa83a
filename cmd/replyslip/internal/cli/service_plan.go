package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/serve"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/watchlock"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// stopMargin is the time that any service gets for its last calls, and serve also for stopping Postgres.
const stopMargin = 3 * time.Minute

// servicePlan is what one command needs in order to run as a service.
type servicePlan struct {
	// name is the service's, unless the user gives another.
	name string
	args []string
	// variables matches those that the command reads.
	variables   []string
	stopTimeout time.Duration
	// caveat is what may keep a new service from running.
	caveat string
}

// planService refuses a command that would fail at every start, as far as that can be told without a relay.
func planService(command string, args []string) (servicePlan, error) {
	switch command {
	case "serve":
		return planServe(args)
	case "watch":
		return planWatch(args)
	case "work":
		return planWork(args)
	}
	return servicePlan{}, fmt.Errorf("a service runs serve, watch or work, and not %q", command)
}

// parseForService reads args as cmd would, and refuses the flags that make no sense for a service.
func parseForService(cmd *cobra.Command, args []string, refused ...string) error {
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(args); err != nil {
		return fmt.Errorf("%w; see replyslip %s --help, and put --name and --env before %[2]s", err, cmd.Name())
	}
	if cmd.Flags().Changed("help") {
		return fmt.Errorf("see replyslip %s --help, and replyslip service install --help", cmd.Name())
	}
	for _, flag := range refused {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("leave out --%s, which is not for a %s that keeps running", flag, cmd.Name())
		}
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateFlagGroups())
}

func planServe(args []string) (servicePlan, error) {
	if err := parseForService(serveCommand(), args); err != nil {
		return servicePlan{}, err
	}
	settings, err := service.Environment()
	if err != nil {
		return servicePlan{}, err
	}
	process, err := service.Load[service.Process](settings)
	if err != nil {
		return servicePlan{}, err
	}
	return servicePlan{
		name:        "serve",
		args:        append([]string{"serve"}, args...),
		variables:   append(serve.SettingNames(), "OTEL_*"),
		stopTimeout: process.DrainDelay + stopMargin,
	}, nil
}

func planWatch(args []string) (servicePlan, error) {
	var flags watchFlags
	if err := parseForService(watchCommandFor(&flags), args, "once", "status", "force"); err != nil {
		return servicePlan{}, err
	}
	if flags.key != "" {
		return servicePlan{}, errors.New("other users could read --key in the unit; " +
			"use --key-file or " + watcherKeyVariable)
	}
	if _, err := flags.parseInterval(); err != nil {
		return servicePlan{}, err
	}
	ignoreWarnings := func(string, ...any) {} // The service will log them.
	if _, err := flags.watcherClient(ignoreWarnings); err != nil {
		return servicePlan{}, err
	}
	plan := servicePlan{
		name: "watch",
		args: append([]string{"watch"}, args...),
		variables: []string{
			"REPLYSLIP_URL", watcherKeyVariable, "REPLYSLIP_POLL_INTERVAL_MS", "REPLYSLIP_ORCA_BIN",
			"TMUX", "TMUX_TMPDIR", "HERDR_SOCKET_PATH", "HERDR_SESSION",
		},
		stopTimeout: stopMargin,
	}
	if flags.workspace != "" {
		plan.name += "-" + strings.TrimSpace(flags.workspace)
	}
	running, _ := watchlock.Live() // It only decides a hint.
	if len(running) > 0 {
		plan.caveat = "A watcher runs here already. If it is for the same workspace, the service ends at once: " +
			"stop that watcher, and install again."
	}
	return plan, nil
}

func planWork(args []string) (servicePlan, error) {
	var flags workFlags
	cmd := workCommandFor(&flags)
	if err := parseForService(cmd, args, "once"); err != nil {
		return servicePlan{}, err
	}
	if err := flags.check(cmd.Flags().Args()); err != nil {
		return servicePlan{}, err
	}
	agent, _, err := flags.asAgent()
	if err != nil {
		return servicePlan{}, err
	}
	added := []string{"work"}
	if !cmd.Flags().Changed("keep-going") {
		added = append(added, "--keep-going")
	}
	// The only agent of today may not be the only one at the next start.
	if flags.name == "" && !agent.FromEnvironment {
		added = append(added, "--as", agent.Name)
	}
	variables := append(flags.clientVariables(), "REPLYSLIP_URL")
	if agent.FromEnvironment {
		variables = append(variables, keyVariable)
	}
	return servicePlan{
		name:        "work-" + agent.Name,
		args:        slices.Concat(added, args),
		variables:   variables,
		stopTimeout: time.Duration(flags.tries)*flags.timeout + stopMargin,
	}, nil
}
