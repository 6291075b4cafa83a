package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

// doctorTimeout bounds the checks of one agent.
const doctorTimeout = 15 * time.Second

func doctorCommand() *cobra.Command {
	var url string
	cmd := &cobra.Command{
		Use:   "doctor [NAME...]",
		Short: "Check why an agent is not woken, and say how to mend it",
		Long: "Check the URL, key, hook, delivery, watcher and driver of the named agents, " +
			"or of all on this machine.\nIt wakes nobody. Exit status 1 means a fault.",
		ValidArgsFunction: completeLocalAgents,
		RunE: func(cmd *cobra.Command, names []string) error {
			doctor := &checkup{out: cmd.OutOrStdout(), url: url}
			return doctor.run(cmd.Context(), names)
		},
	}
	addURLFlag(cmd, &url)
	return cmd
}

// checkup is one run of replyslip doctor. It prints findings, and counts the faults among them.
type checkup struct {
	out    io.Writer
	url    string
	faults int
}

func (c *checkup) ok(subject, format string, args ...any) {
	c.printFinding("ok", subject, format, args...)
}

func (c *checkup) note(subject, format string, args ...any) {
	c.printFinding("note", subject, format, args...)
}

func (c *checkup) fault(subject, format string, args ...any) {
	c.faults++
	c.printFinding("FAULT", subject, format, args...)
}

func (c *checkup) printFinding(verdict, subject, format string, args ...any) {
	fmt.Fprintf(c.out, "  %-5s %-9s %s\n", verdict, subject, screen.Line(fmt.Sprintf(format, args...)))
}

// run checks the named agents, or all on this machine. Any fault makes the exit status 1.
func (c *checkup) run(ctx context.Context, names []string) (err error) {
	if len(names) == 0 && keyIsInForce() {
		names = []string{""} // This stands for the agent whose key that is.
	}
	if len(names) == 0 {
		names, err = home.AgentNames()
		if err != nil {
			return err
		}
	}
	if len(names) == 0 {
		c.checkDefaultRelay(ctx)
		c.checkAgent(ctx, "") // This fails with the advice on getting a key.
	}
	for _, name := range names {
		c.checkAgent(ctx, name)
	}
	if c.faults > 0 {
		return exitStatusError(1)
	}
	return nil
}

// checkDefaultRelay checks the relay that a command would call on a machine with no agent.
func (c *checkup) checkDefaultRelay(ctx context.Context) {
	origin, err := chooseOrigin(c.url, "")
	if err != nil {
		c.fault("url", "%v", err)
		return
	}
	c.checkRelay(ctx, &client.Client{Origin: origin})
}

// checkRelay reports whether the relay can serve.
func (c *checkup) checkRelay(ctx context.Context, relay *client.Client) bool {
	err := relay.Ready(ctx)
	switch {
	case err == nil:
		c.ok("url", "%s", relay.Origin)
	case client.StatusOf(err) == 0:
		c.fault("url", "%v. Start it with replyslip serve, or pass the right --url.", err)
	case client.Refused(err, "unavailable"):
		c.fault("url", "%v The relay's log says why.", err)
	default:
		c.fault("url", "%v", err)
	}
	return err == nil
}

// checkAgent checks an agent's key file, relay and key. If those work, it goes on to how the agent is woken.
func (c *checkup) checkAgent(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(ctx, doctorTimeout)
	defer cancel()
	if name != "" {
		fmt.Fprintln(c.out, screen.Line(name))
	}
	agent, err := findAgent(name)
	if err != nil {
		c.fault("key", "%v", err)
		return
	}
	relay, err := connect.OwnRelay(agent, namedURL(c.url))
	if err != nil {
		c.fault("url", "%v", err)
		return
	}
	isReady := c.checkRelay(ctx, relay)
	if !isReady {
		return
	}
	checked := checkedAgent{name: agent.Name, origin: relay.Origin}
	checked.self, err = relay.Whoami(ctx)
	if client.Refused(err, "invalid_token") {
		c.fault("key", "It was revoked, or the relay has lost its data. The owner replaces it with: %s --force",
			checked.addCommand())
		return
	}
	if err != nil {
		c.fault("key", "%v", err)
		return
	}
	c.ok("key", "%s in %s", checked.self.Name, checked.self.WorkspaceName)
	c.checkKeyIsPrivate(agent.Name)
	c.checkClients(ctx, checked)
	c.noteWork(checked.self.Work)
	c.checkDelivery(ctx, checked)
	c.checkLastWake(ctx, checked)
}

// noteWork shows what is waiting for the agent, if anything is. An older relay does not count it.
func (c *checkup) noteWork(work *api.Work) {
	if work != nil && *work != (api.Work{}) {
		c.note("work", "Unfinished tasks: %d received, %d sent. Unread: %d.", work.Received, work.Sent, work.Unread)
	}
}

func (c *checkup) checkKeyIsPrivate(agent string) {
	path, err := home.AgentPath(agent)
	if err == nil && home.Exposed(path) {
		c.fault("key", "Other users can read it. Run: chmod 600 %s", path)
	}
}

// checkedAgent is the agent that the doctor is looking at.
type checkedAgent struct {
	// name is that of its key file, and origin its relay.
	name, origin string
	// self is what the relay says of it.
	self api.Self
}

// addCommand returns the start of the command with which the owner changes the agent.
func (a checkedAgent) addCommand() string {
	return fmt.Sprintf("replyslip agent add %s --url %s", a.name, a.origin)
}
