// Package headless knows how to run Claude Code, Codex and opencode for one task, with nobody at a terminal.
package headless

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// Client is one of the agents' command lines. Each reads its prompt on stdin, and prints JSON about its run.
type Client struct {
	// Name is also the name of its program.
	Name string
	// Variables matches the environment variables with which it finds its settings and its model.
	Variables []string

	// args make it run headless.
	args []string
	// ownFlags are those that args or forRun set, and that cannot be given twice.
	ownFlags []string
	forRun   func(Run) (Launch, error)
}

// Run is one run of a client for a task. Its folders are private, and are removed afterwards.
type Run struct {
	Schema []byte
	// Dir holds the other two, and whatever else the client needs on disk.
	Dir, InputDir, OutputDir string
}

// Launch is what a Run adds to the client's arguments and to its environment.
type Launch struct{ Args, Env []string }

var clients = []*Client{&claude, &codex, &opencode}

// Names lists the clients.
func Names() []string { return rpc.Map(clients, func(c *Client) string { return c.Name }) }

// Find returns the client that a person has named.
func Find(typed string) (*Client, error) {
	index := slices.Index(Names(), strings.ToLower(strings.TrimSpace(typed)))
	if index < 0 {
		return nil, fmt.Errorf("%q is not a client that work can run; choose one of %s",
			typed, strings.Join(Names(), ", "))
	}
	return clients[index], nil
}

// skipsPermissions matches the arguments with which one of the clients stops asking, or leaves its sandbox.
var skipsPermissions = regexp.MustCompile(
	`(?i)^--(allow-)?dangerously|^--(yolo|auto|full-auto|approve-for-me)(=|$)|bypassPermissions|danger-full-access`)

// Command returns the client's command line, with the user's own arguments at its end.
func (c *Client) Command(extra []string) ([]string, error) {
	if len(extra) > 0 && !strings.HasPrefix(extra[0], "-") {
		return nil, fmt.Errorf("with --client, only flags for %s may follow --, and %q is none", c.Name, extra[0])
	}
	for _, arg := range extra {
		if skipsPermissions.MatchString(arg) {
			return nil, fmt.Errorf("--client never runs %s with %s, since any task could then do anything here; "+
				"allow what the work needs in the settings of %[1]s", c.Name, arg)
		}
		flag, _, _ := strings.Cut(arg, "=")
		if slices.Contains(c.ownFlags, flag) {
			return nil, fmt.Errorf("leave out %s, which --client %s sets itself", flag, c.Name)
		}
		if arg == "--" {
			return nil, fmt.Errorf("with --client, only flags for %s may follow --, and a second -- is none", c.Name)
		}
	}
	if _, err := exec.LookPath(c.Name); err != nil {
		return nil, fmt.Errorf("--client %s needs that program installed and signed in: %w", c.Name, err)
	}
	return slices.Concat([]string{c.Name}, c.args, extra), nil
}

// Prepare returns what to add to Command for one run. Of a task, only the shape of its schema can be in that.
func (c *Client) Prepare(run Run) (Launch, error) { return c.forRun(run) }

// busy matches how the clients word a rate limit, a plan that is used up for now, and an overloaded model.
var busy = regexp.MustCompile(`(?i)\b(429|529)\b|rate.?limit|too many requests|usage limit|` +
	`hit your [\w -]*limit|overloaded|at capacity|high demand`)

// IsBusy reports whether a client's own report of a failure says to come back later.
func IsBusy(failure string) bool { return busy.MatchString(failure) }
