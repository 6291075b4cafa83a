package agents

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/audit"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// RevokeAgent ends an agent, its keys and its connections for good, and frees its name. Repeating it changes nothing.
func (s *Server) RevokeAgent(ctx context.Context, req *authv1.RevokeAgentRequest) (*authv1.RevokeAgentResponse, error) {
	agent, err := change.Returning(ctx, s.Changes, func(tx *change.Tx) (*authv1.Agent, error) {
		tx.OutlastCaches()
		return s.revokeAgent(ctx, tx, req.GetId())
	})
	if err != nil {
		return nil, fmt.Errorf("revoke agent %s: %w", req.GetId(), err)
	}
	return &authv1.RevokeAgentResponse{Agent: agent}, nil
}

func (s *Server) revokeAgent(ctx context.Context, tx *change.Tx, id string) (*authv1.Agent, error) {
	before, err := lockManagedAgent(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	now := tx.Now()
	agent, err := tx.RevokeAgent(ctx, store.RevokeAgentParams{ID: id, WorkspaceID: tx.Actor.WorkspaceID, Now: now})
	if err != nil {
		return nil, fmt.Errorf("mark it as revoked: %w", err)
	}
	if err := tx.RevokeAllKeys(ctx, store.RevokeAllKeysParams{AgentID: agent.ID, Now: now}); err != nil {
		return nil, fmt.Errorf("revoke its keys: %w", err)
	}
	if err := tx.DeleteAgentsConnections(ctx, agent.ID); err != nil {
		return nil, fmt.Errorf("end its connections: %w", err)
	}
	if err := addEvent(ctx, tx, authv1.EventKind_EVENT_KIND_AGENT_REVOKED, agent); err != nil {
		return nil, err
	}
	if before.RevokedAt == nil {
		tx.Record(audit.AgentRevoked, targetOf(agent), nil)
	}
	return s.describeAgent(ctx, tx.Queries, agent)
}
