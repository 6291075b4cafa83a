package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

// keyVariable holds an agent's key. It stays in the environment, since the programs that work and run start act as
// that agent too, and an MCP client's config may refer to it.
const keyVariable = "REPLYSLIP_API_KEY"

var keyPattern = regexp.MustCompile(`^` + principal.AgentKeyMark + `[\w-]+$`)

var errKeyNeedsURL = errors.New(keyVariable + " needs the relay that made it: set REPLYSLIP_URL")

func givenKey() string { return strings.TrimSpace(os.Getenv(keyVariable)) }

// keyIsInForce reports whether the environment has a key together with its relay.
// A key alone may be there for another program, and does not say where it can safely go.
func keyIsInForce() bool { return givenKey() != "" && namedURL("") != "" }

// findAgent returns the agent of that name, or with no name the one that commands act as by default.
// The environment's key comes before the key files, unless the name is that of another agent, which has one.
func findAgent(name string) (home.Agent, error) {
	if !keyIsInForce() {
		return savedAgent(name)
	}
	name = home.NamedAgent(name)
	agent, err := agentOfGivenKey()
	if err == nil && (name == "" || name == agent.Name) {
		return agent, nil
	}
	saved, _ := home.AgentNames() // A machine with no home folder has none.
	if slices.Contains(saved, name) {
		return home.LoadAgent(name)
	}
	if err != nil {
		return home.Agent{}, err
	}
	return home.Agent{}, fmt.Errorf("%s is the key of %s, and %q has no key on this machine",
		keyVariable, agent.Name, name)
}

// savedAgent reads a key file. On a machine with none, it points out a key that only lacks its relay.
func savedAgent(name string) (home.Agent, error) {
	saved, _ := home.AgentNames() // LoadAgent reports the same failure.
	if len(saved) == 0 && givenKey() != "" {
		return home.Agent{}, errKeyNeedsURL
	}
	return home.LoadAgent(name)
}

// agentOfGivenKey asks the relay in REPLYSLIP_URL whose key the environment holds.
func agentOfGivenKey() (home.Agent, error) {
	if !keyPattern.MatchString(givenKey()) {
		return home.Agent{}, errors.New(keyVariable + " must hold one agent's key (rsk_...) and nothing else; " +
			"replyslip agent key NAME makes one, and an API token goes in " + tokenVariable)
	}
	origin, err := client.ParseOrigin(namedURL(""))
	if err != nil {
		return home.Agent{}, fmt.Errorf("REPLYSLIP_URL: %w", err)
	}
	agent := home.Agent{APIKey: givenKey(), RelayURL: origin, FromEnvironment: true}
	relay, err := connect.OwnRelay(agent, "")
	if err != nil {
		return home.Agent{}, err
	}
	self, err := relay.Whoami(context.Background())
	if client.Refused(err, "invalid_token") {
		return home.Agent{}, fmt.Errorf("the key in %s is revoked, or is unknown to %s", keyVariable, origin)
	}
	if err != nil {
		return home.Agent{}, err
	}
	agent.Name = self.Name
	agent.AgentID = self.ID
	return agent, nil
}
