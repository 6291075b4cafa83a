package home

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

// AgentVariable names the agent that commands act as. replyslip run sets it.
const AgentVariable = "REPLYSLIP_AGENT"

// Agent is an agent's key file.
type Agent struct {
	Name      string `json:"name"`
	AgentID   string `json:"agent_id"`
	APIKey    string `json:"api_key"`
	MCPURL    string `json:"mcp_url"`
	RelayURL  string `json:"relay_url"`
	CreatedAt string `json:"created_at"`
	// FromEnvironment marks an agent that has no file, since its key and its relay were given in variables.
	FromEnvironment bool `json:"-"`
}

// NamedAgent returns name, or else the agent in REPLYSLIP_AGENT, or "".
func NamedAgent(name string) string { return strings.TrimSpace(cmp.Or(name, os.Getenv(AgentVariable))) }

// AgentPath returns where the agent's key file is, or would be.
func AgentPath(name string) (string, error) {
	if !directory.NamePattern.MatchString(name) {
		return "", fmt.Errorf("%q is not an agent's name: use 1-64 letters, digits, '_' or '-', "+
			"starting with a letter", name)
	}
	return Path("agents", name+".json")
}

// Save writes the key file and returns its path.
func (a Agent) Save() (string, error) {
	path, err := AgentPath(a.Name)
	if err != nil {
		return "", err
	}
	if err := WriteJSON(path, a); err != nil {
		return "", err
	}
	return path, nil
}

// AgentNames lists the agents that have a key file.
func AgentNames() ([]string, error) { return JSONFiles("agents") }

// LoadAgent reads a key file. An empty name means the agent in REPLYSLIP_AGENT, or else the only one there is.
func LoadAgent(name string) (Agent, error) {
	name, err := chooseAgent(name)
	if err != nil {
		return Agent{}, err
	}
	path, err := AgentPath(name)
	if err != nil {
		return Agent{}, err
	}
	var agent Agent
	if err := ReadJSON(path, &agent); err != nil {
		return Agent{}, err
	}
	agent.Name = name
	agent.APIKey = strings.TrimSpace(agent.APIKey)
	if !strings.HasPrefix(agent.APIKey, principal.AgentKeyMark) {
		return Agent{}, fmt.Errorf("%s has no api_key that starts with rsk_", path)
	}
	return agent, nil
}

// chooseAgent returns the name of an agent that has a key file, or an error that lists the choices.
func chooseAgent(name string) (string, error) {
	names, err := AgentNames()
	if err != nil {
		return "", err
	}
	name = NamedAgent(name)
	choices := strings.Join(names, ", ")
	switch {
	case len(names) == 0:
		return "", errors.New("no agent has a key on this machine: " +
			"run replyslip agent add NAME, or replyslip register with a join code")
	case name == "" && len(names) > 1:
		return "", fmt.Errorf("say which agent to act as, with --as or %s: %s", AgentVariable, choices)
	case name == "":
		return names[0], nil
	case !slices.Contains(names, name):
		return "", fmt.Errorf("%q has no key on this machine; these do (names are case-sensitive): %s", name, choices)
	}
	return name, nil
}
