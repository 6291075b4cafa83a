package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/pkg/ids"
)

// identity is the flags that say which agent a command acts as.
type identity struct{ name, url string }

func (i *identity) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&i.name, "as", "",
		"the agent to act as (default: "+home.AgentVariable+", that of "+keyVariable+
			", or the only one on this machine)")
	cmd.Flags().StringVar(&i.url, "url", "", "refuse unless this is the agent's relay")
	completeFlag(cmd, "as", completeLocalAgents)
}

// asAgent returns the agent, and a client that acts with its key.
func (i *identity) asAgent() (home.Agent, *client.Client, error) {
	return loadAgent(i.name, namedURL(i.url))
}

// asPersonOrAgent returns a client for the agent that was named or whose key is given, else for the API token or the
// signed-in person, else for the only agent on this machine.
func (i *identity) asPersonOrAgent() (*client.Client, error) {
	agentIsNamed := i.name != "" || os.Getenv(home.AgentVariable) != "" || keyIsInForce()
	if !agentIsNamed {
		person, err := actingPerson(i.url)
		if err == nil {
			return person.Client, nil
		}
		// Whoever gives a token means to act with nothing else.
		if givenToken() != "" {
			return nil, err
		}
	}
	_, relay, err := i.asAgent()
	if err != nil {
		return nil, err
	}
	return relay, nil
}

// forTask checks the task id that was typed, and returns it with the client of asPersonOrAgent.
func (i *identity) forTask(typed string) (relay *client.Client, id string, err error) {
	id, ok := ids.Parse(typed)
	if !ok {
		return nil, "", fmt.Errorf("%q is not a task's id; replyslip tasks lists them", typed)
	}
	relay, err = i.asPersonOrAgent()
	if err != nil {
		return nil, "", err
	}
	return relay, id, nil
}

// loadAgent returns an agent, and a client for the one relay that may see its key.
// url, if given, has to be that relay.
func loadAgent(name, url string) (home.Agent, *client.Client, error) {
	agent, err := findAgent(name)
	if err != nil {
		return home.Agent{}, nil, err
	}
	relay, err := connect.OwnRelay(agent, url)
	if err != nil {
		return home.Agent{}, nil, err
	}
	return agent, relay, nil
}

// loadClientsAgent is loadAgent for a command that an MCP client starts.
// The agent is the one that replyslip run chose for that client, or else fallback.
func loadClientsAgent(fallback string) (home.Agent, *client.Client, error) {
	name := strings.TrimSpace(os.Getenv(home.AgentVariable))
	// Some clients pass on the reference to a variable that is not set.
	if name == "" || strings.HasPrefix(name, "$") {
		name = fallback
	}
	return loadAgent(name, "")
}

// whoamiTimeout is short because a person is waiting, and the command goes on without the answer.
const whoamiTimeout = 5 * time.Second

// quickWhoami returns what the agent's own relay knows of it.
func quickWhoami(ctx context.Context, agent home.Agent) (api.Self, error) {
	relay, err := connect.OwnRelay(agent, "")
	if err != nil {
		return api.Self{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, whoamiTimeout)
	defer cancel()
	return relay.Whoami(ctx)
}
