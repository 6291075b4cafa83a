package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/watcher"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

const (
	// noDriver is the --driver of an agent that is never woken.
	noDriver = "none"
	// anyWatcher is the --watcher-key that lifts an agent's tie to one watcher.
	anyWatcher = "any"
	// agentsAtOnce is how many are set up side by side. Each delivery change takes the relay a quarter of a second.
	agentsAtOnce = 16
	// maxRunExamples is for how many agents the next steps show a command.
	maxRunExamples = 4
)

// agentAddFlags is the flags of replyslip agent add.
type agentAddFlags struct {
	driver, target, description, watcherKey string
	thisMachine, force                      bool
	// pools is nil to leave them as they are.
	pools []string

	webhookFlags webhookFlags
	// webhook is what webhookFlags ask for, or nil.
	webhook *api.SetDeliveryInput
}

func agentAddCommand() *cobra.Command {
	var flags agentAddFlags
	cmd := ownerCommand(flags.addAgents, &cobra.Command{
		Use:   "add NAME...",
		Short: "Create agents, save their keys here, and set how they are woken",
		Long: "Create agents, save their keys here, and set how they are woken.\n" +
			"For an agent that exists, it only sets the description, delivery and pools that you name.\n" +
			"A driver also gets this machine a watcher key.",
		Example: "  replyslip agent add Planner Coder --driver tmux\n" +
			"  replyslip agent add Oncall --webhook @slack-url.txt --webhook-format slack\n" +
			"  replyslip agent add Tester1 Tester2 --pool testers",
		Args: cobra.MinimumNArgs(1),
	})
	cmd.Flags().StringVar(&flags.driver, "driver", "",
		"how a watcher wakes them: "+strings.Join(driverChoices(), ", "))
	cmd.Flags().StringVar(&flags.target, "target", "", "the driver's target (default: the agent's name)")
	cmd.Flags().StringVar(&flags.description, "description", "", "what they are for, as other agents will read it")
	cmd.Flags().StringArrayVar(&flags.pools, "pool", nil,
		"a pool to take tasks from; repeat it to name all of their pools, or give '' for none")
	cmd.Flags().BoolVar(&flags.thisMachine, "this-machine", false,
		"let only this machine's watcher wake them, in a workspace that spans machines")
	cmd.Flags().BoolVar(&flags.force, "force", false,
		"save a new key here, for an agent that exists or over a key file that does")
	cmd.Flags().StringVar(&flags.watcherKey, "watcher-key", "",
		`let only the watcher with this key's id wake them; "any" lifts that`)
	flags.webhookFlags.addFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("this-machine", "watcher-key")
	completeFlag(cmd, "driver", oneOf(driverChoices()...))
	return cmd
}

func driverChoices() []string {
	drivers := slices.Sorted(maps.Keys(watcher.Drivers()))
	return append(drivers, noDriver)
}

// addAgents sets up every named agent, and prints a row for each that succeeded.
func (f *agentAddFlags) addAgents(cmd *cobra.Command, args []string, person owner) (err error) {
	ctx := cmd.Context()
	names := splitNames(args)
	f.normalize()
	if err := f.check(names); err != nil {
		return err
	}
	f.webhook, err = f.webhookFlags.delivery(cmd)
	if err != nil {
		return err
	}
	existing, err := person.liveAgents(ctx)
	if err != nil {
		return err
	}
	if err := f.requireRoomForKeys(names, existing); err != nil {
		return err
	}
	if f.needsWatcher() {
		ownKey, err := person.ensureWatcherKey(ctx)
		if err != nil {
			return err
		}
		if f.thisMachine {
			f.watcherKey = ownKey.ID
		}
	}

	added, addErr := f.setUpAll(ctx, person, names, existing)
	printErr := printTable(cmd.OutOrStdout(), []string{"NAME", "WOKEN BY", "KEY"}, rpc.Map(added, addedAgent.row))
	if addErr != nil || printErr != nil {
		return errors.Join(printErr, addErr)
	}
	f.printNextSteps(cmd.ErrOrStderr(), added, person.Origin)
	return nil
}

// splitNames takes names apart at commas and spaces. It never returns nil.
func splitNames(typed []string) []string {
	names := []string{}
	for _, word := range typed {
		names = append(names, strings.Fields(strings.ReplaceAll(word, ",", " "))...)
	}
	return names
}

// normalize brings the driver and the pools from how people type them to how the relay takes them.
func (f *agentAddFlags) normalize() {
	f.driver = strings.ToLower(strings.TrimSpace(f.driver))
	if f.pools != nil {
		f.pools = poolNames(f.pools)
	}
}

// poolNames is splitNames for pools, which people also write as addresses.
func poolNames(typed []string) []string {
	withoutPrefix := func(pool string) string { return strings.TrimPrefix(pool, directory.PoolPrefix) }
	return rpc.Map(splitNames(typed), withoutPrefix)
}

// needsWatcher reports whether the agents are to be woken by a driver.
func (f *agentAddFlags) needsWatcher() bool { return f.driver != "" && f.driver != noDriver }

// check refuses names and flags that do not go together.
func (f *agentAddFlags) check(names []string) error {
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	switch {
	case len(names) == 0 || len(distinct) < len(names):
		return errors.New("name each agent once")
	case f.driver != "" && !slices.Contains(driverChoices(), f.driver):
		return fmt.Errorf("--driver must be one of: %s", strings.Join(driverChoices(), ", "))
	case !f.needsWatcher() && (f.target != "" || f.thisMachine || f.watcherKey != ""):
		return errors.New("--target, --this-machine and --watcher-key need a --driver")
	case f.target != "" && len(names) > 1:
		return errors.New("--target is for one agent; add them one at a time")
	case f.driver == "orca" && f.target == "":
		return errors.New("the orca driver needs --target with the pane's $ORCA_PANE_KEY")
	}
	return nil
}

// requireRoomForKeys makes sure that a key could be saved for each agent that is to get one.
func (f *agentAddFlags) requireRoomForKeys(names []string, existing map[string]api.ListedAgent) error {
	for _, name := range names {
		_, exists := existing[name]
		if exists && !f.force {
			continue
		}
		if err := requireRoomForKey(name, f.force); err != nil {
			return err
		}
	}
	return nil
}

// printNextSteps says how to start the agents whose keys are on this machine, if there are any.
func (f *agentAddFlags) printNextSteps(out io.Writer, added []addedAgent, origin string) {
	var names []string
	for _, agent := range added {
		if agent.keyPath != "" {
			names = append(names, agent.name)
		}
	}
	if len(names) == 0 {
		return
	}
	fmt.Fprintln(out, "\nNext, give your client the tools (claude, codex, cursor, opencode, gemini or vscode):")
	fmt.Fprintf(out, "  replyslip connect claude --name %s --url %s\n", names[0], origin)
	if !f.needsWatcher() {
		fmt.Fprintln(out, "Add --hook to have Claude Code woken with no watcher. Or let a program answer:")
		fmt.Fprintf(out, "  replyslip work --as %s --url %s -- COMMAND\n", names[0], origin)
		return
	}
	fmt.Fprintln(out, "Then run each of these in a window of its own:")
	fmt.Fprintf(out, "  replyslip watch --url %s\n", origin)
	for _, name := range names[:min(len(names), maxRunExamples)] {
		fmt.Fprintf(out, "  replyslip run %s --url %s -- claude\n", name, origin)
	}
}
