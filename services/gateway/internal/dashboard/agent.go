package dashboard

import (
	"context"
	"slices"
	"time"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// wakesTimeout bounds the wait for the dispatcher. An agent's page can do without its wakes.
const wakesTimeout = 2 * time.Second

// agentPage has only the agent for a visitor who does not manage it.
type agentPage struct {
	Agent       listedAgent
	Keys        []view.Key
	Connections []view.Connection
	WatcherKeys []view.WatcherKey
	Profile     agentProfileForm
	// Wakes has the newest first.
	Wakes []view.Wake
	// WakesUnknown says that the dispatcher did not answer.
	WakesUnknown bool
}

// Drivers has the agent's own too, which may be one that only its watcher knows.
func (p agentPage) Drivers() []string {
	drivers := []string{"tmux", "herdr", "orca", "command"}
	own := plain(p.Agent.Delivery.Driver)
	if own != "" && !slices.Contains(drivers, own) {
		drivers = append(drivers, own)
	}
	return drivers
}

func loadAgent(v *visit) (any, error) {
	id, err := v.pathID()
	if err != nil {
		return nil, err
	}
	shown, err := v.agentPage(id)
	if err != nil {
		return nil, err
	}
	v.loadTeam()
	v.Title = shown.Agent.Name
	return shown, nil
}

func (v *visit) agentPage(id string) (agentPage, error) {
	found, err := ask(v, operation.GetAgent, &authv1.GetAgentRequest{Id: id})
	if err != nil {
		return agentPage{}, err
	}
	shown := agentPage{Agent: listedAgent{view.ListedAgent{AgentDetail: found.Agent}}}
	if !v.Manages(found.Agent.Member) {
		return shown, nil
	}

	keys, err := ask(v, operation.ListKeys, &authv1.ListKeysRequest{Id: id})
	if err != nil {
		return agentPage{}, err
	}
	connections, err := ask(v, operation.ListConnections, &authv1.ListConnectionsRequest{Id: id})
	if err != nil {
		return agentPage{}, err
	}
	watchers, err := ask(v, operation.ListWatcherKeys, &authv1.ListWatcherKeysRequest{})
	if err != nil {
		return agentPage{}, err
	}
	wakes, known := v.wakesOf(id)
	shown.Keys = keys.Keys
	shown.Connections = connections.Connections
	shown.WatcherKeys = watchers.WatcherKeys
	shown.Profile = v.agentProfileForm(shown.Agent)
	shown.Wakes = wakes
	shown.WakesUnknown = !known
	return shown, nil
}

// wakesOf returns an agent's wakes, and whether the dispatcher has answered in time.
func (v *visit) wakesOf(agentID string) (wakes []view.Wake, known bool) {
	ctx, cancel := context.WithTimeout(v.r.Context(), wakesTimeout)
	defer cancel()
	impatient := *v
	impatient.r = v.r.WithContext(ctx)
	reply, err := ask(&impatient, operation.ListWakes, &wakesv1.ListWakesRequest{Id: agentID})
	return reply.Wakes, err == nil
}
