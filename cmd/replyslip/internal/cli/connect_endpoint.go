package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
)

// chooseEndpoint goes by the flags, then by an earlier entry, and then by what the agent's relay has.
func (f *connectFlags) chooseEndpoint(ctx context.Context, target connect.Client, agent home.Agent) connect.Endpoint {
	if f.full {
		return connect.Full
	}
	path, _ := configPath(target, f.config) // planEdits reports the same failure.
	earlier := target.EntryIn(path).Endpoint
	if earlier != "" && !f.compact {
		return earlier
	}
	relay, err := connect.OwnRelay(agent, "")
	if err == nil && connect.LacksCompact(ctx, relay.Origin) {
		return connect.Full
	}
	return connect.Compact
}

// reportEndpoint says which tools the client gets, and how to get the others.
func (f *connectFlags) reportEndpoint(out io.Writer, endpoint connect.Endpoint) {
	switch {
	case endpoint == connect.Compact:
		fmt.Fprintf(out, "It gets the everyday tools, from %s. --full lists them all.\n", endpoint)
	case f.compact:
		fmt.Fprintf(out, "It gets all the tools, from %s, since this relay has no compact endpoint.\n", endpoint)
	default:
		fmt.Fprintf(out, "It gets all the tools, from %s.\n", endpoint)
	}
}

// checkClients names the endpoint of each client whose user-wide entry is for the agent.
func (c *checkup) checkClients(ctx context.Context, agent checkedAgent) {
	for _, target := range connect.Clients {
		path, err := target.ConfigPath()
		if err != nil {
			continue
		}
		entry := target.EntryIn(path)
		if entry.Agent == "" || entry.Agent != agent.name {
			continue
		}
		if entry.Endpoint == connect.Compact && connect.LacksCompact(ctx, agent.origin) {
			c.note("client", "%s uses %s, since this relay has no compact endpoint.", target.Title, connect.Full)
			continue
		}
		c.ok("client", "%s uses %s", target.Title, entry.Endpoint)
	}
}
