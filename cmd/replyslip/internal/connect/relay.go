package connect

import (
	"cmp"
	"fmt"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
)

// OwnRelay returns a client for the relay that issued the agent's key. url, if given, has to be that relay.
func OwnRelay(agent home.Agent, url string) (*client.Client, error) {
	source, err := sourceOfOrigin(agent)
	if err != nil {
		return nil, err
	}
	origin, err := client.ParseOrigin(cmp.Or(agent.RelayURL, agent.MCPURL))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	wanted, err := client.ParseOrigin(cmp.Or(url, origin))
	if err != nil {
		return nil, err
	}
	if !client.SameRelay(wanted, origin) {
		return nil, fmt.Errorf("%s's key is for %s, not %s; if the relay has moved, change %s",
			agent.Name, origin, wanted, source)
	}
	return &client.Client{Origin: origin, Bearer: agent.APIKey}, nil
}

// sourceOfOrigin names the setting that says which relay is the agent's.
func sourceOfOrigin(agent home.Agent) (string, error) {
	if agent.FromEnvironment {
		return "REPLYSLIP_URL", nil
	}
	path, err := home.AgentPath(agent.Name)
	if err != nil {
		return "", err
	}
	return "relay_url in " + path, nil
}
