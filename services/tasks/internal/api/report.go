package api

import (
	"context"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
)

// ReportProgress stores the recipient's note, and says how the task stands.
func (s *Server) ReportProgress(
	ctx context.Context, req *tasksv1.ReportProgressRequest,
) (*tasksv1.ReportProgressResponse, error) {
	var check input.Check
	note := check.Trimmed("note", req.GetNote(), input.MaxReportLength)
	check.Range("percent", req.Percent, 0, 100, 0)
	call := checkStepCall(ctx, &check, req.GetId(), req.GetLeaseId())
	if err := check.Err(); err != nil {
		return nil, err
	}
	reported, err := s.steps.ReportProgress(ctx, call, note, req.Percent)
	if err != nil {
		return nil, err
	}
	whole := taskProto(&reported, call.Actor)
	standing := &tasksv1.Task{
		Id:             whole.GetId(),
		Status:         whole.GetStatus(),
		FailCode:       whole.FailCode,
		FailReason:     whole.FailReason,
		LeaseExpiresAt: whole.GetLeaseExpiresAt(),
	}
	return &tasksv1.ReportProgressResponse{Task: standing}, nil
}
