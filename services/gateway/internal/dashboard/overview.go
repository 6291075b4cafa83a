package dashboard

import (
	"cmp"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// maxConcerns is how many of each kind the overview shows.
const maxConcerns = 5

type overviewPage struct {
	Loops    []loopWarning
	Concerns []concern
	// More links to the rest of each kind that has too many.
	More     []concern
	Activity view.Activity
	Outcomes barChart
	Times    barChart
	Flow     flowChart
}

// loopWarning is a loop under Needs attention.
type loopWarning struct{ view.Loop }

// Running reports whether any of the workspace's agents in the loop can still send.
func (l loopWarning) Running() bool {
	return slices.ContainsFunc(l.Agents, func(agent view.LoopAgent) bool { return !agent.Paused })
}

func loadOverview(v *visit) (any, error) {
	agents, err := v.agents()
	if err != nil {
		return nil, err
	}
	if len(agents) == 0 && v.may(operation.CreateJoinCode.Operation) && v.countInbox() == 0 {
		return nil, redirectError(withQuery("/dashboard/setup", "done", v.r.URL.Query().Get("done")))
	}
	read, err := v.readOverview()
	if err != nil {
		return nil, err
	}

	shown := overviewPage{
		Loops:    rpc.Map(read.loops.Loops, func(noticed view.Loop) loopWarning { return loopWarning{noticed} }),
		Activity: read.activity,
		Outcomes: outcomeChart(read.activity),
		Times:    timeChart(read.activity),
		Flow:     flowChartOf(read.activity),
	}
	shown.Concerns = fullInbox(v.countInbox())
	shown.add("stalled tasks", "/dashboard/tasks?status=stalled", rpc.Map(read.stalled.Tasks, stalledTask))
	shown.add("agents whose wakes fail", "/dashboard/agents", failingWakes(agents))
	shown.add("schedules in trouble", schedulesPath, troubledSchedules(read.schedules.Schedules))
	shown.add("questions", "/dashboard/tasks?status=needs_info", rpc.Map(read.questions.Tasks, openQuestion))
	shown.add("offline agents", "/dashboard/agents", v.offlineAgents(agents))
	shown.add("capped agents", "/dashboard/agents", cappedAgents(agents))
	shown.add("guests to approve", "/dashboard/sharing", approvals(read.pending.Shares, agents))
	return shown, nil
}

// add shows the newest concerns of a kind, and a link to morePath if there are others.
func (o *overviewPage) add(kind, morePath string, concerns []concern) {
	slices.SortStableFunc(concerns, func(a, b concern) int { return cmp.Compare(plain(b.Since), plain(a.Since)) })
	o.Concerns = append(o.Concerns, firstOf(concerns, maxConcerns)...)
	if len(concerns) > maxConcerns {
		o.More = append(o.More, concern{Kind: kind, Path: morePath})
	}
}

// overviewReplies is what the overview reads beside the agents.
type overviewReplies struct {
	stalled   operation.TasksReply
	questions operation.TasksReply
	pending   operation.SharesReply
	loops     operation.LoopsReply
	schedules operation.SchedulesReply
	activity  view.Activity
}

// readOverview asks for all the replies at once.
func (v *visit) readOverview() (overviewReplies, error) {
	// One task more than is shown tells whether there are others.
	limit := strconv.Itoa(maxConcerns + 1)
	// The tasks service of 0.1.0 knows no concern, and goes by the status.
	stalled := &tasksv1.ListWorkspaceTasksRequest{
		Concern: "stall",
		Status:  "open",
		Stalled: true,
		Brief:   true,
		Limit:   limit,
	}
	questions := &tasksv1.ListWorkspaceTasksRequest{
		Concern: "question",
		Status:  "needs_info",
		Brief:   true,
		Limit:   limit,
	}

	var read overviewReplies
	var reads errgroup.Group
	reads.Go(askInto(&read.stalled, v, operation.ListWorkspaceTasks, stalled))
	reads.Go(askInto(&read.questions, v, operation.ListWorkspaceTasks, questions))
	if v.may(operation.ListPendingShares.Operation) {
		reads.Go(askInto(&read.pending, v, operation.ListPendingShares, &tasksv1.ListPendingSharesRequest{}))
	}
	reads.Go(askInto(&read.loops, v, operation.ListLoops, &authv1.ListLoopsRequest{}))
	reads.Go(askInto(&read.activity, v, operation.GetActivity, &tasksv1.GetActivityRequest{Range: v.Query("range")}))
	// The page does without the schedules, which the tasks service of 0.1.0 does not know.
	read.schedules, _ = ask(v, operation.ListSchedules, &tasksv1.ListSchedulesRequest{})
	if err := reads.Wait(); err != nil {
		return overviewReplies{}, err
	}
	return read, nil
}

// askInto returns a function that asks, and stores the reply.
func askInto[Request proto.Message, Reply any](
	reply *Reply,
	v *visit,
	op operation.Typed[Request, Reply],
	req Request,
) func() error {
	return func() (err error) {
		*reply, err = ask(v, op, req)
		return err
	}
}
