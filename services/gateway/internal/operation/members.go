package operation

import (
	"context"
	"slices"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var memberOperations = list(ListMembers, ListHoldings, UpdateMember, RemoveMember)

// fateOfAgents says what becomes of the agents of a member who goes, or who becomes a viewer.
var fateOfAgents = field.Text("agents").OneOf("revoke", "keep").InQuery()

type MembersReply struct {
	Members []view.Teammate `json:"members"`
}

var ListMembers = forward[*authv1.ListMembersRequest](Operation{
	Method: authv1.MemberService_ListMembers_FullMethodName,
	Route:  Route{Pattern: "GET /members"},
}, func(res *authv1.ListMembersResponse) MembersReply {
	return MembersReply{Members: rpc.Map(res.GetMembers(), view.TeammateOf)}
})

type HoldingsReply struct {
	Holdings []view.Holding `json:"holdings"`
}

var ListHoldings = declare(Operation{
	Method: authv1.MemberService_ListHoldings_FullMethodName,
	Route: Route{
		Pattern: "GET /members/{id}/holdings",
		Notes: "What the member would lose by going or by becoming a viewer, with up to 20 names of each kind. " +
			"For herself, and for those who may remove her.",
	},
	Inputs: []field.Input{id},
}, func(ctx context.Context, call *Call, req *authv1.ListHoldingsRequest) (HoldingsReply, error) {
	res, err := call.Members.ListHoldings(ctx, req)
	if err != nil {
		return HoldingsReply{}, err
	}
	held := slices.Concat(res.GetHoldings(), call.heldTasks(ctx, req.GetId()), call.heldSchedules(ctx, req.GetId()))
	return HoldingsReply{Holdings: rpc.Map(held, view.HoldingOf)}, nil
})

// heldTasks returns a member's unfinished tasks as one more holding, if she has any. It does not fail if the tasks
// service does, since she must be removable even then.
func (c *Call) heldTasks(ctx context.Context, memberID string) []*authv1.Holding {
	asking, cancel := context.WithTimeout(ctx, sideCallTimeout)
	defer cancel()
	res, err := c.Tasks.CountMemberTasks(asking, &tasksv1.CountMemberTasksRequest{MemberId: memberID})
	if err != nil {
		warning.Add(ctx, "This member's unfinished tasks could not be listed. They would fail too.")
		return nil
	}
	if res.GetCount() == 0 {
		return nil
	}
	return []*authv1.Holding{{
		Kind:   "tasks",
		Title:  "Unfinished tasks, sent and received",
		Effect: "They fail, and their other parties are told.",
		Count:  res.GetCount(),
		Names:  res.GetTitles(),
	}}
}

// heldSchedules is heldTasks for the active schedules that she is the sender of.
func (c *Call) heldSchedules(ctx context.Context, memberID string) []*authv1.Holding {
	const maxNames = 20
	asking, cancel := context.WithTimeout(ctx, sideCallTimeout)
	defer cancel()
	res, err := c.Schedules.ListSchedules(asking, &tasksv1.ListSchedulesRequest{})
	if err != nil && !IsFromOlderService(err) {
		warning.Add(ctx, "This member's schedules could not be listed. They would stop too.")
	}
	var names []string
	for _, schedule := range res.GetSchedules() {
		if schedule.GetMemberId() == memberID && schedule.GetStatus() == "active" {
			names = append(names, schedule.GetName())
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []*authv1.Holding{{
		Kind:   "schedules",
		Title:  "Schedules",
		Effect: "They stop, until another member resumes or changes them.",
		Count:  int32(len(names)),
		Names:  names[:min(len(names), maxNames)],
	}}
}

type MemberReply struct {
	Member view.Teammate `json:"member"`
}

var UpdateMember = declare(Operation{
	Method: authv1.MemberService_UpdateMember_FullMethodName,
	Route: Route{
		Pattern: "PATCH /members/{id}",
		Notes: "Anyone may change her own name and description. All else needs an admin, or an owner where it " +
			"concerns an owner. Becoming a viewer ends her holdings as a removal does.",
	},
	Inputs: []field.Input{id, memberRole, field.Text("name"), field.Text("description").OrNull(), fateOfAgents},
}, func(ctx context.Context, call *Call, req *authv1.UpdateMemberRequest) (MemberReply, error) {
	res, err := call.Members.UpdateMember(ctx, req)
	if err != nil {
		return MemberReply{}, err
	}
	if req.Role != nil {
		call.followMember(ctx, res.GetStoppedAgentIds())
	}
	return MemberReply{Member: view.TeammateOf(res.GetMember())}, nil
})

var RemoveMember = declare(Operation{
	Method: authv1.MemberService_RemoveMember_FullMethodName,
	Route: Route{
		Pattern: "DELETE /members/{id}",
		Notes: "Anyone may leave, but the last owner. Removing another needs an admin, or an owner for an owner. " +
			"It ends her holdings. agents=keep hands her agents to the caller, without the keys that she made.",
	},
	Inputs: []field.Input{id, fateOfAgents},
}, func(ctx context.Context, call *Call, req *authv1.RemoveMemberRequest) (OKReply, error) {
	res, err := call.Members.RemoveMember(ctx, req)
	if err != nil {
		return OKReply{}, err
	}
	call.followMember(ctx, res.GetStoppedAgentIds())
	return OKReply{OK: true}, nil
})

// followMember has the other services follow a member's going or her new role, and the agents that this has revoked
// or left without a delivery. It does not fail for that, since a removal that is in force cannot be repeated.
func (c *Call) followMember(ctx context.Context, agentIDs []string) {
	if err := c.awaitRevocation(ctx); err != nil {
		warning.Add(ctx, "The change is in force. The tasks that it concerns will follow shortly.")
	}

	ctx, cancel := context.WithTimeout(ctx, sideCallTimeout)
	defer cancel()
	for _, agentID := range agentIDs {
		// The wakes of the other agents follow when they next fall due.
		if ctx.Err() != nil {
			return
		}
		c.rerouteWakes(ctx, &wakesv1.RerouteWakesRequest{AgentId: agentID})
	}
}
