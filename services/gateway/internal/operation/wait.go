package operation

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const (
	// waitMargin is the time that the tasks service has to answer once a wait is over.
	waitMargin = 8 * time.Second

	// pendingIDBytes is an upper bound for the JSON of one pending id.
	pendingIDBytes = 40
)

// WaitReply has the news, or for a peek only its marks.
type WaitReply struct {
	TimedOut bool `json:"timed_out"`
	*News
	*Peek
}

// News is a page of what an agent has not read.
type News struct {
	Group      *view.Group    `json:"group,omitempty"`
	Tasks      []view.Task    `json:"tasks"`
	Messages   []view.Message `json:"messages"`
	Pending    []string       `json:"pending"`
	NextCursor *string        `json:"next_cursor"`
}

// Peek says whether there is news, and reads none of it.
type Peek struct {
	// Marks has an entry for each unread thing, which changes when there is more news of it.
	Marks     []string `json:"marks"`
	Untrusted bool     `json:"untrusted"`
}

var Wait = declare(Operation{
	Method: tasksv1.TaskService_Wait_FullMethodName,
	Tool: Tool{
		Name: "wait",
		Description: "Wait for something unread: a new task, result, question, stall or message. " +
			"Closed tasks that it returns count as read; " +
			"for the others, or what is omitted, call get_task, and list_messages for messages. " +
			"pending lists the tasks still unfinished. If timed_out, call it again.",
		ReadOnly: true,
	},
	Inputs: []field.Input{
		field.TextList("task_ids").Means("Only these. A closed one returns at once."),
		field.Text("group_id").Means("Only this group: its questions, then its results."),
		field.Integer("timeout_seconds").Between(0, input.MaxWaitSeconds).Means("Default 50."),
		cursor,
		pageBytes,
		// replyslip work and the hook send these two.
		field.Boolean("peek").Hidden(),
		field.TextList("known").Hidden(),
	},
}, wait)

func wait(ctx context.Context, call *Call, req *tasksv1.WaitRequest) (WaitReply, error) {
	res, err := call.awaitPage(ctx, req)
	if err != nil {
		return WaitReply{}, err
	}
	if req.GetPeek() {
		peek := &Peek{Marks: view.List(res.GetMarks()), Untrusted: res.GetUntrusted()}
		return WaitReply{TimedOut: res.GetTimedOut(), Peek: peek}, nil
	}
	news, revisions := newsPage(res, call.pageSize(req.PageBytes))
	if len(revisions) > 0 {
		// If this fails the agent hears of them again, which does less harm than not hearing.
		_, _ = call.Tasks.MarkRead(ctx, &tasksv1.MarkReadRequest{Revisions: revisions, Call: call.cancellable()})
	}
	return WaitReply{TimedOut: res.GetTimedOut(), News: news}, nil
}

// awaitPage is awaitNews for any size of page. A held call has no room for a large page, so it waits for a small one,
// and asks again if there is more.
func (c *Call) awaitPage(ctx context.Context, req *tasksv1.WaitRequest) (*tasksv1.WaitResponse, error) {
	isLarge := req.GetPageBytes() > paging.DefaultBytes && req.GetPageBytes() <= paging.MaxBytes
	if !isLarge {
		return c.awaitNews(ctx, req)
	}
	small := proto.CloneOf(req)
	small.PageBytes = nil
	res, err := c.awaitNews(ctx, small)
	if err != nil {
		return nil, err
	}
	if !res.GetMore() {
		return res, nil
	}
	if err := room.ForCall(ctx, room.Ordinary); err != nil {
		return nil, fmt.Errorf("wait for room for a large page: %w", err)
	}
	return c.newsNow(ctx, req)
}

// awaitNews holds the call until there is news, and then checks that the caller's credential and role still stand.
func (c *Call) awaitNews(ctx context.Context, req *tasksv1.WaitRequest) (*tasksv1.WaitResponse, error) {
	res, err := c.hold(ctx, req)
	if err != nil && c.Running.Err() != nil {
		// The gateway is stopping. The agent gets a true list of what is pending, and waits again at another.
		res, err = c.newsNow(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	caller, err := c.Reidentify(ctx)
	if err != nil {
		return nil, fmt.Errorf("check the credential again: %w", err)
	}
	if err := permission.Check(caller, tasksv1.TaskService_Wait_FullMethodName); err != nil {
		return nil, fmt.Errorf("check the role again: %w", err)
	}
	// A paused agent is not woken, and it may have been paused since the wait began.
	if req.GetPeek() && caller.GetPaused() {
		return &tasksv1.WaitResponse{TimedOut: true, Marks: req.GetKnown()}, nil
	}
	return res, nil
}

// hold waits at the tasks service. Meanwhile the call has no room, and the agent shows as waiting.
func (c *Call) hold(ctx context.Context, req *tasksv1.WaitRequest) (*tasksv1.WaitResponse, error) {
	seconds := secondsToWait(req)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second+waitMargin)
	defer cancel()
	ctx, stop := c.endsWithGateway(ctx)
	defer stop()

	req.Call = c.cancellable()
	if seconds == 0 {
		return c.Tasks.Wait(ctx, req)
	}
	if err := room.Rest(ctx); err != nil {
		return nil, fmt.Errorf("give back the call's room: %w", err)
	}
	over := c.showAsWaiting(ctx, seconds)
	res, err := c.Tasks.Wait(ctx, req)
	over(res.GetTimedOut() && !res.GetCancelled())
	return res, err
}

// secondsToWait keeps a timeout within its limits. The tasks service refuses one that is outside them.
func secondsToWait(req *tasksv1.WaitRequest) int32 {
	if req.TimeoutSeconds == nil {
		return input.MaxWaitSeconds
	}
	return min(max(req.GetTimeoutSeconds(), 0), input.MaxWaitSeconds)
}

// newsNow asks for the news without waiting.
func (c *Call) newsNow(ctx context.Context, req *tasksv1.WaitRequest) (*tasksv1.WaitResponse, error) {
	req.TimeoutSeconds = new(int32(0))
	req.Call = c.cancellable()
	return c.Tasks.Wait(ctx, req)
}

// newsPage returns the news that fits maxBytes. It also returns the unread revisions of the closed tasks on that page,
// by their ids, which are to be marked read.
func newsPage(res *tasksv1.WaitResponse, maxBytes int) (*News, map[string]int32) {
	itemBytes := maxBytes - pendingIDBytes*len(res.GetPending()) - view.GroupBytes(res.GetGroup())
	items, next := view.Page(res.GetNews(), res.GetMore(), itemBytes, viewOfNews, cursorOfNews)
	news := &News{
		Group:      view.GroupOf(res.GetGroup()),
		Tasks:      []view.Task{},
		Messages:   []view.Message{},
		Pending:    view.List(res.GetPending()),
		NextCursor: next,
	}
	revisions := map[string]int32{}
	for i, item := range items {
		switch item := item.(type) {
		case view.Message:
			news.Messages = append(news.Messages, item)
		case view.Task:
			news.Tasks = append(news.Tasks, item)
			revision := res.GetNews()[i].GetTask().GetUnreadRevision()
			if item.CompletedAt != nil && revision > 0 {
				revisions[item.ID] = revision
			}
		}
	}
	return news, revisions
}

// viewOfNews returns a view.Task or a view.Message.
func viewOfNews(news *tasksv1.News) any {
	if task := news.GetTask(); task != nil {
		return view.TaskOf(task)
	}
	return view.MessageOf(news.GetMessage())
}

func cursorOfNews(news *tasksv1.News) string {
	if task := news.GetTask(); task != nil {
		return task.GetCursor()
	}
	return news.GetMessage().GetCursor()
}
