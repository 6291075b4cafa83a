package api

import (
	"context"
	"errors"
	"strconv"
	"strings"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/services/tasks/internal/read"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

const defaultRESTLimit = 50

// ListTasks gives an agent a page of its own tasks.
func (s *Server) ListTasks(ctx context.Context, req *tasksv1.ListTasksRequest) (*tasksv1.ListTasksResponse, error) {
	var check input.Check
	var filter read.AgentFilter
	filter.Statuses = checkStatuses(&check, req.GetStatus())
	filter.Before = checkCursor(&check, req.GetCursor(), paging.Latest)
	role := check.OneOf("role", req.GetRole(), "", "sent", "received", "any")
	filter.Sent = role != "received"
	filter.Received = role != "sent"
	filter.UpdatedSince = check.Time("updated_since", req.GetUpdatedSince())
	pageBytes := paging.Bytes(&check, req.PageBytes)
	if err := check.Err(); err != nil {
		return nil, err
	}

	agent := actorOf(ctx)
	tasks, more, err := s.read.AgentTasks(ctx, agent, filter)
	if err != nil {
		return nil, err
	}
	shown, cut := paging.Fit(listedProtos(tasks, agent, paging.MaxFieldBytes), paging.MaxItems, pageBytes, encodedSize)
	return &tasksv1.ListTasksResponse{Tasks: shown, More: more || cut}, nil
}

// ListWorkspaceTasks gives a person a page of her workspace's tasks.
func (s *Server) ListWorkspaceTasks(
	ctx context.Context, req *tasksv1.ListWorkspaceTasksRequest,
) (*tasksv1.ListWorkspaceTasksResponse, error) {
	var check input.Check
	filter := read.WorkspaceFilter{
		Statuses:      checkStatuses(&check, req.GetStatus()),
		Before:        checkCursor(&check, req.GetCursor(), paging.Latest),
		AgentID:       checkOptionalID(&check, "agent_id", req.GetAgentId()),
		Search:        check.Optional("q", strings.TrimSpace(req.GetQ()), input.MaxTitleLength),
		StalledOnly:   req.GetStalled(),
		Concern:       checkConcern(&check, req),
		MaxItems:      clampLimit(req.GetLimit()),
		MaxBytes:      restPageBytes,
		MaxFieldBytes: restPageBytes,
	}
	if req.GetBrief() {
		filter.MaxFieldBytes = paging.MaxFieldBytes
	}
	if err := check.Err(); err != nil {
		return nil, err
	}

	viewer := actorOf(ctx)
	page, err := s.read.WorkspaceTasks(ctx, viewer.WorkspaceID, filter)
	if err != nil {
		return nil, err
	}
	shown := listedProtos(page.Tasks, viewer, filter.MaxFieldBytes)
	for i := range shown {
		shown[i].Report = listedReport(&page.Tasks[i])
	}
	shown, cut := paging.Fit(shown, filter.MaxItems, filter.MaxBytes, encodedSize)
	res := &tasksv1.ListWorkspaceTasksResponse{Tasks: shown}
	switch {
	case (page.More || cut) && len(shown) > 0:
		res.NextCursor = new(filter.Concern.CursorOf(&page.Tasks[len(shown)-1]).String())
	case page.SearchedTo != nil:
		res.NextCursor = new(page.SearchedTo.String())
	}
	return res, nil
}

// listedReport is nil for a task that has closed, or has no report.
func listedReport(listed *task.Task) *tasksv1.Report {
	if listed.Closed() || listed.Report.Note == "" {
		return nil
	}
	return &tasksv1.Report{Note: listed.Report.Note, Percent: listed.Report.Percent}
}

// checkConcern refuses a concern beside a filter that would narrow it further.
func checkConcern(check *input.Check, req *tasksv1.ListWorkspaceTasksRequest) read.Concern {
	concern := read.Concern(check.OneOf("concern", req.GetConcern(), "", string(read.Question), string(read.Stall)))
	otherStatus := req.GetStatus() != "" && !strings.EqualFold(req.GetStatus(), concern.Status())
	onlyStalled := req.GetStalled() && concern != read.Stall
	if concern != "" && (otherStatus || onlyStalled || req.GetQ() != "" || req.GetAgentId() != "") {
		check.Add("concern", "cannot be combined with another filter")
	}
	return concern
}

// clampLimit refuses no limit. One that is out of range becomes the nearest that is not, and other text the default.
func clampLimit(text string) int {
	// For a number that does not fit an int, Atoi gives the nearest that does.
	limit, err := strconv.Atoi(strings.TrimSpace(text))
	if errors.Is(err, strconv.ErrSyntax) {
		return defaultRESTLimit
	}
	return min(max(limit, 1), paging.MaxItems)
}
