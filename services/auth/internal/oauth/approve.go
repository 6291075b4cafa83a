package oauth

import (
	"context"
	"fmt"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// maxConnections is for each agent.
const maxConnections = 100

var (
	errOthersAgent = fault.Forbidden.New("forbidden",
		"That agent belongs to another member. Pick one of your own, or name a new one.")
	errTooManyConnections = fault.Conflict.New("too_many_connections",
		"This agent has %d connections, which is the limit. Disconnect one on its page, or pick another agent.",
		maxConnections)
)

// ApproveAuthorization makes a code for the client. A new agent is made with it, or not at all.
func (s *Server) ApproveAuthorization(
	ctx context.Context, req *authv1.ApproveAuthorizationRequest,
) (*authv1.ApproveAuthorizationResponse, error) {
	asked, err := s.readRequest(ctx, req.GetOrigin(), req.GetQuery())
	if err != nil {
		return nil, err
	}
	if problem := asked.problem(); problem != nil {
		return nil, fault.Invalid.New("invalid_request", "%s", problem.Description)
	}
	code := credential.AuthorizationCode.NewSecret()
	redirect, err := asked.urlOf(response{Code: code.Text})
	if err != nil {
		return nil, err
	}

	agent, err := change.Returning(ctx, s.Changes, func(tx *change.Tx) (audit.Target, error) {
		agent, err := s.chosenAgent(ctx, tx, req)
		if err != nil {
			return agent, err
		}
		return agent, addConnection(ctx, tx, agent, asked, code.Hash)
	})
	if err != nil {
		return nil, fmt.Errorf("approve a client: %w", err)
	}
	s.count(approved)
	return &authv1.ApproveAuthorizationResponse{RedirectUrl: redirect, AgentId: agent.ID, AgentName: agent.Name}, nil
}

// chosenAgent makes the agent that the member has named, or locks the one that she has picked.
func (s *Server) chosenAgent(
	ctx context.Context, tx *change.Tx, req *authv1.ApproveAuthorizationRequest,
) (audit.Target, error) {
	isPicked := req.GetAgentId() != ""
	isNamed := strings.TrimSpace(req.GetName()) != ""
	switch {
	case isPicked && isNamed:
		return audit.Target{}, input.Refuse("name", "must be empty when you pick one of your agents")
	case isPicked:
		return lockOwnAgent(ctx, tx, req.GetAgentId())
	case !isNamed:
		return audit.Target{}, input.Refuse("name", "is required, unless you pick one of your agents")
	}
	agent, err := s.Agents.Add(ctx, tx, req.GetName())
	if err != nil {
		return audit.Target{}, fmt.Errorf("make the agent: %w", err)
	}
	return audit.Target{ID: agent.GetId(), Name: agent.GetName()}, nil
}

// lockOwnAgent refuses another member's agent even to an admin, who may have been led to the page by a stranger.
func lockOwnAgent(ctx context.Context, tx *change.Tx, text string) (audit.Target, error) {
	id, ok := ids.Parse(text)
	if !ok {
		return audit.Target{}, fault.Missing("agent")
	}
	agent, err := tx.LockAgent(ctx, store.LockAgentParams{ID: id, WorkspaceID: tx.Actor.WorkspaceID})
	switch {
	case err != nil:
		return audit.Target{}, fmt.Errorf("lock the agent: %w", postgres.OrMissing(err, "agent"))
	case agent.MemberID != tx.Actor.ID:
		return audit.Target{}, errOthersAgent
	case agent.RevokedAt != nil:
		return audit.Target{}, directory.ErrAgentRevoked
	}
	return audit.Target{ID: agent.ID, Name: agent.Name}, nil
}

// addConnection needs the agent to be locked or new, which makes the count of its connections exact.
func addConnection(ctx context.Context, tx *change.Tx, agent audit.Target, asked request, codeHash []byte) error {
	now := tx.Now()
	live, err := tx.CountConnections(ctx, store.CountConnectionsParams{AgentID: agent.ID, Now: now})
	if err != nil {
		return fmt.Errorf("count the agent's connections: %w", err)
	}
	if live >= maxConnections {
		return errTooManyConnections
	}
	connection, err := tx.CreateConnection(ctx, store.CreateConnectionParams{
		ID:            ids.New(),
		AgentID:       agent.ID,
		MemberID:      tx.Actor.ID,
		ClientID:      asked.client.ID,
		ClientName:    asked.client.Name,
		RedirectUri:   asked.redirectURI(),
		Origin:        asked.origin,
		CodeHash:      codeHash,
		CodeChallenge: asked.challenge(),
		Now:           now,
		ExpiresAt:     now.Add(codeLifetime),
	})
	if err != nil {
		return fmt.Errorf("store the connection: %w", err)
	}
	if err := keepClient(ctx, tx, asked.client.ID, tx.Actor.ID); err != nil {
		return err
	}
	err = tx.DeleteSurplusApprovedClients(ctx, store.DeleteSurplusApprovedClientsParams{
		MemberID: tx.Actor.ID,
		Keep:     maxIdleClients,
	})
	if err != nil {
		return fmt.Errorf("delete her oldest idle clients: %w", err)
	}
	tx.Record(audit.ConnectionApproved, agent, detailsOf(connection))
	return nil
}
