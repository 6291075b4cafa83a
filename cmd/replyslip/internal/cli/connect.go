package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/hook"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

// connectFlags is the flags of replyslip connect.
type connectFlags struct {
	registration
	config           string
	hook, removeHook bool
	full, compact    bool
}

func connectCommand() *cobra.Command {
	var flags connectFlags
	cmd := &cobra.Command{
		Use:   "connect " + strings.Join(connect.Names(), "|"),
		Short: "Add the relay to an MCP client, as a new or an existing agent",
		Long: "Add the relay to an MCP client's config, which keeps everything else and gets no key.\n" +
			"With a join code, the agent is registered first. Without one, it needs a key on this machine.",
		Example: "  replyslip connect claude --name reviewer --join-code rjc_... --url https://relay.example.com\n" +
			"  replyslip connect codex --name builder\n" +
			"  replyslip connect claude --hook",
		ValidArgs: connect.Names(),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("say which client to connect: " + strings.Join(connect.Names(), ", "))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			// The words are joined, so that Claude Code and VS Code need no quotes.
			target, err := connect.Find(strings.Join(args, " "))
			if err != nil {
				return err
			}
			if (flags.hook || flags.removeHook) && target.Name != connect.ClaudeCode {
				return fmt.Errorf("the hook is for Claude Code; %s is woken by replyslip watch", target.Title)
			}
			if flags.removeHook {
				return removeHook(cmd.OutOrStdout())
			}
			return flags.connect(cmd, target)
		},
	}
	flags.addFlags(cmd)
	cmd.Flags().StringVar(&flags.config, "config", "", "the file to edit (default: the client's user-wide one)")
	cmd.Flags().BoolVar(&flags.hook, "hook", false,
		"have Claude Code woken by a hook in its user-wide settings, with no watcher")
	cmd.Flags().BoolVar(&flags.removeHook, "remove-hook", false, "take that hook out, and do nothing else")
	cmd.Flags().BoolVar(&flags.full, "full", false, "list all the tools, and give their replies whole")
	cmd.Flags().BoolVar(&flags.compact, "compact", false, "move an existing entry to the compact tools")
	cmd.MarkFlagsMutuallyExclusive("full", "compact", "remove-hook")
	cmd.MarkFlagsMutuallyExclusive("hook", "remove-hook", "config")
	cmd.MarkFlagsMutuallyExclusive("remove-hook", "join-code")
	completeFlag(cmd, "name", completeLocalAgents)
	return cmd
}

// connect registers the agent if need be, puts the relay in the client's config, and says what to do next.
func (f *connectFlags) connect(cmd *cobra.Command, target connect.Client) (err error) {
	out := cmd.OutOrStdout()
	registers := f.shouldRegister()
	agent := home.Agent{Name: strings.TrimSpace(f.name)}
	if !registers {
		agent, err = f.existingAgent()
		if err != nil {
			return err
		}
	}
	program, err := connect.FindProgram()
	if err != nil {
		return err
	}
	// A join code works once, so whatever else can fail is tried first.
	if _, err := f.planEdits(target, program.Path, agent.Name, connect.Compact); err != nil {
		return err
	}
	if err := program.Install(); err != nil {
		return err
	}
	if registers {
		agent, err = f.register(cmd.Context(), out)
		if err != nil {
			return err
		}
	}
	endpoint := f.chooseEndpoint(cmd.Context(), target, agent)
	edits, err := f.saveEdits(target, program.Path, agent.Name, endpoint)
	if err != nil {
		return fmt.Errorf("%w\n%s has its key, so connect again without a join code", err, agent.Name)
	}

	reportEntry(out, target, edits.entry, agent.Name)
	f.reportEndpoint(out, endpoint)
	if edits.hook != nil {
		reportHook(out, edits.hook, agent.Name)
	}
	self, err := quickWhoami(cmd.Context(), agent)
	if err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "replyslip: the entry is in place, but %s's key could not be checked: %s\n",
			agent.Name, screen.Line(err.Error()))
	}
	reportNextSteps(out, target, program.Typed, agent.Name, self.Delivery.Driver == tmuxDriver)
	return nil
}

// shouldRegister reports whether there is a join code to spend.
// One that was left in the environment is ignored once the agent has a key, so a second client can be connected.
func (f *connectFlags) shouldRegister() bool {
	if f.code() == "" {
		return false
	}
	if f.joinCode != "" || f.force {
		return true
	}
	_, err := home.LoadAgent(f.name)
	return err != nil
}

// existingAgent returns the key file of the agent to connect, and checks that it is for the relay of --url.
func (f *connectFlags) existingAgent() (home.Agent, error) {
	names, _ := home.AgentNames() // LoadAgent reports the same failure.
	isNamed := f.name != "" || os.Getenv(home.AgentVariable) != ""
	if len(names) > 1 && !isNamed {
		return home.Agent{}, errors.New("say which agent to connect, with --name: " + strings.Join(names, ", "))
	}
	agent, err := home.LoadAgent(f.name)
	if err != nil {
		return home.Agent{}, fmt.Errorf("%w\nto register a new agent now, give --name and --join-code", err)
	}
	if _, err := connect.OwnRelay(agent, f.url); err != nil {
		return home.Agent{}, err
	}
	return agent, nil
}

// clientEdits is the changes to a client's files.
type clientEdits struct {
	entry *connect.Edit
	// hook is nil if Claude Code's settings are not to be touched.
	hook *hook.Settings
}

// planEdits works out the entry, and the hook if there is to be one. It checks that both could be saved.
func (f *connectFlags) planEdits(
	target connect.Client, program, agent string, endpoint connect.Endpoint,
) (clientEdits, error) {
	path, err := configPath(target, f.config)
	if err != nil {
		return clientEdits{}, err
	}
	entry, err := target.Plan(path, program, agent, endpoint)
	if err != nil {
		return clientEdits{}, err
	}
	settings, err := f.planHook(target, program, agent)
	if err != nil {
		return clientEdits{}, err
	}
	return clientEdits{entry: entry, hook: settings}, nil
}

// saveEdits plans the edits afresh, since a running client may have written its files meanwhile, and saves them.
func (f *connectFlags) saveEdits(
	target connect.Client, program, agent string, endpoint connect.Endpoint,
) (clientEdits, error) {
	edits, err := f.planEdits(target, program, agent, endpoint)
	if err != nil {
		return clientEdits{}, err
	}
	if err := edits.entry.Save(); err != nil {
		return clientEdits{}, err
	}
	if edits.hook != nil {
		if err := edits.hook.Save(); err != nil {
			return clientEdits{}, err
		}
	}
	return edits, nil
}

// configPath returns the file of --config, or else the client's user-wide one.
func configPath(target connect.Client, configFlag string) (string, error) {
	if configFlag != "" {
		return configFlag, nil
	}
	return target.ConfigPath()
}

// reportEntry says where the entry is, what became of an earlier one, and what would keep it from working.
func reportEntry(out io.Writer, target connect.Client, edit *connect.Edit, agent string) {
	verb := "is now"
	if !edit.Changed() {
		verb = "was already"
	}
	fmt.Fprintf(out, "%s %s connected as %s, by the entry %q in %s. The entry holds no key.\n",
		target.Title, verb, agent, connect.EntryName, edit.Path)
	if len(edit.Removed) > 0 {
		fmt.Fprintf(out, "These settings of the earlier entry no longer apply and were removed: %s.\n",
			strings.Join(edit.Removed, ", "))
	}
	if edit.Previous != "" && edit.Previous != agent {
		fmt.Fprintf(out, "It was connected as %[1]s, which replyslip run %[1]s still selects.\n",
			screen.Line(edit.Previous))
	}
	for _, folder := range edit.OverriddenIn {
		fmt.Fprintf(out, "In %s, another entry of that name wins. Run there: claude mcp remove --scope local %s\n",
			screen.Line(folder), connect.EntryName)
	}
	if edit.Disabled {
		fmt.Fprintln(out, "The entry is switched off, and was left so. Switch it on to use it.")
	}
}

// reportNextSteps says how to start the client. replyslip is what the user types to start this program.
func reportNextSteps(out io.Writer, target connect.Client, replyslip, agent string, wokenInTmux bool) {
	switch {
	case target.Command == "":
		fmt.Fprintf(out, "\nNext, restart %s and ask it to call whoami.\n", target.Title)
	case wokenInTmux:
		fmt.Fprintf(out, "\nNext, start it in a tmux pane, and keep %s watch running to wake it:\n", replyslip)
	default:
		fmt.Fprintln(out, "\nNext, start it and ask it to call whoami:")
	}
	if target.Command != "" {
		fmt.Fprintf(out, "  %s run %s -- %s\n", replyslip, agent, target.Command)
	}
	if target.Advice != "" {
		fmt.Fprintln(out, target.Advice)
	}
}
