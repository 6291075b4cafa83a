package agents

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

const maxWaitSeconds = 300

// SetWaiting records until when the calling agent is held in a wait, which shows in its presence.
func (s *Server) SetWaiting(ctx context.Context, req *authv1.SetWaitingRequest) (*authv1.SetWaitingResponse, error) {
	var check input.Check
	seconds := check.Range("seconds", &req.Seconds, 0, maxWaitSeconds, 0)
	if err := check.Err(); err != nil {
		return nil, err
	}
	params := store.SetWaitParams{
		AgentID: principal.From(ctx).GetAgentId(),
		EndsAt:  s.Now().Add(time.Duration(seconds) * time.Second),
		Ended:   seconds == 0,
	}
	if req.GetOnlyIfEndsAt() != nil {
		params.OnlyIfEndsAt = new(req.GetOnlyIfEndsAt().AsTime())
	}
	_, err := s.Store.Presence.SetWait(ctx, params)
	// There is no row if the agent has just been deleted.
	if err != nil && !postgres.NoRows(err) {
		return nil, fmt.Errorf("record a wait: %w", err)
	}
	return &authv1.SetWaitingResponse{EndsAt: timestamppb.New(params.EndsAt)}, nil
}
