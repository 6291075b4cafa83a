package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// addedAgent is an agent that replyslip agent add has set up.
type addedAgent struct {
	name     string
	delivery api.Delivery
	// keyPath is "" if its key is not on this machine.
	keyPath string
}

func (a addedAgent) row() []string {
	return []string{a.name, wokenBy(a.delivery), cmp.Or(a.keyPath, "elsewhere; --force saves a new one here")}
}

// setUpAll sets the agents up side by side. One failure stops no other.
// It returns those that succeeded, in the order of names, with the first failure.
func (f *agentAddFlags) setUpAll(
	ctx context.Context, person owner, names []string, existing map[string]api.ListedAgent,
) ([]addedAgent, error) {
	var adding errgroup.Group
	adding.SetLimit(agentsAtOnce)
	added := make([]addedAgent, len(names))
	for i, name := range names {
		adding.Go(func() error {
			agent, err := f.setUp(ctx, person, name, existing[name])
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			added[i] = agent
			return nil
		})
	}
	firstFailure := adding.Wait()
	succeeded := slices.DeleteFunc(added, func(agent addedAgent) bool { return agent.name == "" })
	return succeeded, firstFailure
}

// setUp creates one agent with a key if it is new, and sets what else the flags name.
// existing is the zero value for a new agent.
func (f *agentAddFlags) setUp(
	ctx context.Context, person owner, name string, existing api.ListedAgent,
) (_ addedAgent, err error) {
	id := existing.ID
	isNew := id == ""
	if isNew {
		id, err = person.createAgent(ctx, name, f.description)
		if err != nil {
			return addedAgent{}, err
		}
	}
	if !isNew && f.description != "" && f.description != existing.Description {
		_, err := person.changeAgent(ctx, api.SetBrakesInput{ID: id, Description: &f.description})
		if err != nil {
			return addedAgent{}, err
		}
	}
	if isNew || f.force {
		if err := person.saveNewKey(ctx, name, id); err != nil {
			return addedAgent{}, err
		}
	}
	if f.pools != nil {
		_, err := client.Call(ctx, person.Client, api.SetPoolsOp, api.SetPoolsInput{ID: id, Pools: f.pools})
		if err != nil {
			return addedAgent{}, err
		}
	}
	var delivery api.Delivery
	if f.driver == "" && f.webhook == nil {
		delivery, err = person.getDelivery(ctx, id)
	} else {
		delivery, err = person.setDelivery(ctx, f.deliveryFor(id, name, existing.Delivery.WatcherKeyID))
	}
	if err != nil {
		return addedAgent{}, err
	}
	return addedAgent{name: name, delivery: delivery, keyPath: keyPathOf(name, id)}, nil
}

// deliveryFor returns the delivery that the flags give an agent.
// The agent stays tied to the watcher key tiedTo, unless the flags name another or lift the tie.
func (f *agentAddFlags) deliveryFor(id, name, tiedTo string) api.SetDeliveryInput {
	if f.webhook != nil {
		delivery := *f.webhook
		delivery.ID = id
		return delivery
	}
	if !f.needsWatcher() {
		return api.SetDeliveryInput{ID: id, Mode: "none"}
	}
	delivery := api.SetDeliveryInput{ID: id, Mode: "local", Driver: f.driver, Target: cmp.Or(f.target, name)}
	if f.watcherKey != anyWatcher {
		delivery.WatcherKeyID = cmp.Or(f.watcherKey, tiedTo)
	}
	return delivery
}

// setDelivery changes how an agent is woken, and returns the delivery as the relay has stored it.
func (o owner) setDelivery(ctx context.Context, delivery api.SetDeliveryInput) (api.Delivery, error) {
	reply, err := client.Call(ctx, o.Client, api.SetDeliveryOp, delivery)
	if err != nil {
		return api.Delivery{}, err
	}
	return reply.Agent.Delivery, nil
}

func (o owner) getDelivery(ctx context.Context, agentID string) (api.Delivery, error) {
	reply, err := client.Call(ctx, o.Client, api.GetAgentOp, api.GetAgentInput{ID: agentID})
	if err != nil {
		return api.Delivery{}, err
	}
	return reply.Agent.Delivery, nil
}

// createAgent returns the id of a new agent, which has no key yet.
func (o owner) createAgent(ctx context.Context, name, description string) (string, error) {
	request := api.CreateAgentInput{Name: name, Description: description}
	reply, err := client.Call(ctx, o.Client, api.CreateAgentOp, request)
	if err != nil {
		return "", err
	}
	return reply.Agent.ID, nil
}

// saveNewKey has the relay issue a key for the agent, and writes its key file.
func (o owner) saveNewKey(ctx context.Context, name, id string) error {
	reply, err := client.Call(ctx, o.Client, api.CreateKeyOp, api.CreateKeyInput{ID: id})
	if err != nil {
		return err
	}
	agent := home.Agent{
		Name:      name,
		AgentID:   id,
		APIKey:    reply.Key.Secret,
		MCPURL:    o.Origin + client.MCPPath,
		RelayURL:  o.Origin,
		CreatedAt: rpc.FormatTime(time.Now()),
	}
	_, err = agent.Save()
	return err
}

// keyPathOf returns the path of the agent's key file. It is "" if there is none, or if that is a namesake's.
func keyPathOf(name, id string) string {
	saved, err := home.LoadAgent(name)
	if err != nil || saved.AgentID != id {
		return ""
	}
	path, _ := home.AgentPath(name) // The file has just been read from there.
	return path
}
