package operation

import (
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var agentOperations = list(GetSelf, ListPeers, CreateAgent, ListAgents, GetAgent, SetBrakes, SetPools, RevokeAgent)

var GetSelf = declare(Operation{
	Method: authv1.AgentService_GetSelf_FullMethodName,
	Tool: Tool{
		Name: "whoami",
		Description: "Your name, pools, plan, counts of unfinished and unread tasks, and how you are woken. " +
			"With delivery mode none you never are, so call wait.",
		ReadOnly: true,
	},
}, func(ctx context.Context, call *Call, req *authv1.GetSelfRequest) (view.Self, error) {
	res, err := call.Agents.GetSelf(ctx, req)
	if err != nil {
		return view.Self{}, err
	}
	call.markFailing(ctx, res.GetAgent())
	usage, err := call.Ledger.GetUsage(ctx, &tasksv1.GetUsageRequest{})
	if err != nil {
		return view.Self{}, fmt.Errorf("read the usage: %w", err)
	}
	return view.SelfOf(res.GetAgent(), res.GetWorkspace(), usage), nil
})

type AgentReply struct {
	Agent view.Agent `json:"agent"`
}

func (c *Call) showAgent(ctx context.Context, agent *authv1.Agent) AgentReply {
	c.hideDeletedTemplates(ctx, agent)
	return AgentReply{Agent: view.AgentOf(agent)}
}

var CreateAgent = forward[*authv1.CreateAgentRequest](Operation{
	Method: authv1.AgentService_CreateAgent_FullMethodName,
	Route: Route{
		Pattern:     "POST /agents",
		Notes:       "A name is 1-64 letters, digits, _ or -, and starts with a letter. No key is issued.",
		Creates:     true,
		PlanLimited: true,
	},
	Inputs: []field.Input{
		field.Text("name").Required(),
		field.Text("description"),
	},
}, func(res *authv1.CreateAgentResponse) AgentReply {
	return AgentReply{Agent: view.AgentOf(res.GetAgent())}
})

type AgentsReply struct {
	Agents     []view.ListedAgent `json:"agents"`
	NextCursor *string            `json:"next_cursor"`
}

var ListAgents = declare(Operation{
	Method: authv1.AgentService_ListAgents_FullMethodName,
	Route: Route{
		Pattern: "GET /agents",
		Notes: "Revoked ones too, each with its reachability and its last delivered and failed wake. " +
			"Newest first. limit is 1-500; without it, the list is whole.",
	},
	Inputs: []field.Input{field.Integer("limit"), cursor},
}, func(ctx context.Context, call *Call, req *authv1.ListAgentsRequest) (AgentsReply, error) {
	res, err := call.Agents.ListAgents(ctx, req)
	if err != nil {
		return AgentsReply{}, err
	}
	// The two questions share one timeout, so that a dispatcher that is down delays the list only once.
	asking, cancel := context.WithTimeout(ctx, sideCallTimeout)
	defer cancel()
	call.markFailing(asking, res.GetAgents()...)
	wakesByAgent := call.summarizeWakes(asking, res.GetAgents())
	cappedUntil := call.findCapped(ctx, res.GetAgents()...)
	call.hideDeletedTemplates(ctx, res.GetAgents()...)
	listed := rpc.Map(res.GetAgents(), func(agent *authv1.Agent) view.ListedAgent {
		shown := view.ListedAgentOf(agent, wakesByAgent[agent.GetId()])
		shown.CappedUntil = cappedUntil[agent.GetId()]
		return shown
	})
	return AgentsReply{Agents: listed, NextCursor: res.NextCursor}, nil
})

// summarizeWakes returns each agent's latest wakes by its id, or nothing when the dispatcher does not answer.
func (c *Call) summarizeWakes(ctx context.Context, agents []*authv1.Agent) map[string]*wakesv1.WakeSummary {
	req := &wakesv1.SummarizeWakesRequest{AgentIds: rpc.Map(agents, (*authv1.Agent).GetId)}
	res, err := c.Wakes.SummarizeWakes(ctx, req)
	if err != nil {
		c.Log.WarnContext(ctx, "listing agents without their last wakes", "error", err)
		return nil
	}
	return res.GetByAgentId()
}

type AgentDetailReply struct {
	Agent view.AgentDetail `json:"agent"`
}

var GetAgent = declare(Operation{
	Method: authv1.AgentService_GetAgent_FullMethodName,
	Route:  Route{Pattern: "GET /agents/{id}"},
	Inputs: []field.Input{id},
}, func(ctx context.Context, call *Call, req *authv1.GetAgentRequest) (AgentDetailReply, error) {
	res, err := call.Agents.GetAgent(ctx, req)
	if err != nil {
		return AgentDetailReply{}, err
	}
	call.markFailing(ctx, res.GetAgent())
	call.hideDeletedTemplates(ctx, res.GetAgent())
	shown := view.AgentDetailOf(res.GetAgent())
	shown.CappedUntil = call.findCapped(ctx, res.GetAgent())[shown.ID]
	return AgentDetailReply{Agent: shown}, nil
})

var SetBrakes = declare(Operation{
	Method: authv1.AgentService_SetBrakes_FullMethodName,
	Route: Route{
		Pattern: "PATCH /agents/{id}",
		Notes: "A paused agent cannot send, and its wakes are held. The cap is 1-10000; null clears it. " +
			"accepts_from lists up to 50 senders: agents' names, pool:NAME and person:NAME. " +
			"null is anyone in the workspace, and [] nobody. " +
			"templates names up to 20 of the workspace's templates, as the kinds of task that the agent does.",
	},
	Inputs: []field.Input{
		id,
		field.Boolean("paused"),
		field.Integer("daily_send_cap").OrNull(),
		field.TextList("accepts_from").OrNull(),
		field.Text("description").OrBlank().OrNull(),
		field.TextList("templates"),
	},
}, func(ctx context.Context, call *Call, req *authv1.SetBrakesRequest) (AgentReply, error) {
	if err := call.requireTemplates(ctx, req.GetTemplates()); err != nil {
		return AgentReply{}, err
	}
	res, err := call.Agents.SetBrakes(ctx, req)
	if err != nil {
		return AgentReply{}, err
	}
	call.rerouteWakes(ctx, &wakesv1.RerouteWakesRequest{AgentId: res.GetAgent().GetId()})
	return call.showAgent(ctx, res.GetAgent()), nil
})

var SetPools = declare(Operation{
	Method: authv1.AgentService_SetPools_FullMethodName,
	Route: Route{
		Pattern: "PUT /agents/{id}/pools",
		Notes:   "Replaces its pools, at most 20. Their names are like agents' names, and are lower-cased.",
	},
	Inputs: []field.Input{id, field.TextList("pools").Required()},
}, func(ctx context.Context, call *Call, req *authv1.SetPoolsRequest) (AgentReply, error) {
	res, err := call.Agents.SetPools(ctx, req)
	if err != nil {
		return AgentReply{}, err
	}
	return call.showAgent(ctx, res.GetAgent()), nil
})

var RevokeAgent = declare(Operation{
	Method: authv1.AgentService_RevokeAgent_FullMethodName,
	Route: Route{
		Pattern: "POST /agents/{id}/revoke",
		Notes:   "Revokes its keys, fails its unfinished tasks, wakes their other parties and frees its name.",
	},
	Inputs: []field.Input{id},
}, func(ctx context.Context, call *Call, req *authv1.RevokeAgentRequest) (AgentReply, error) {
	res, err := call.Agents.RevokeAgent(ctx, req)
	if err != nil {
		return AgentReply{}, err
	}
	if err := call.awaitRevocation(ctx); err != nil {
		return AgentReply{}, err
	}
	call.rerouteWakes(ctx, &wakesv1.RerouteWakesRequest{AgentId: res.GetAgent().GetId()})
	return call.showAgent(ctx, res.GetAgent()), nil
})

const revocationTimeout = 10 * time.Second

var errRevocationUnfinished = fault.Unavailable.New("unavailable",
	"The change is saved and in force, but its unfinished tasks have not been failed yet. "+
		"That follows by itself; repeat the call to be sure.")

// awaitRevocation follows a revocation in auth, and returns once the tasks that it ends have failed.
func (c *Call) awaitRevocation(ctx context.Context) error {
	req := &tasksv1.CatchUpRequest{WorkspaceId: principal.From(ctx).GetWorkspaceId()}
	ctx, cancel := context.WithTimeout(principal.AsService(ctx), revocationTimeout)
	defer cancel()
	if _, err := c.Ledger.CatchUp(ctx, req); err != nil {
		return errRevocationUnfinished
	}
	return nil
}
