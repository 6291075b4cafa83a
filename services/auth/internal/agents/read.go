package agents

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/replyslip-go/replyslip/pkg/accept"
	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/presence"
	"github.com/replyslip-go/replyslip/services/auth/internal/senders"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
	"github.com/replyslip-go/replyslip/services/auth/internal/workspaces"
)

const maxAgentsPerPage = 500

// ListAgents returns the agents of the caller's workspace, newest first, the revoked ones too.
// Without a limit it returns them all, since callers of release 0.1.0 ask for no second page.
func (s *Server) ListAgents(ctx context.Context, req *authv1.ListAgentsRequest) (*authv1.ListAgentsResponse, error) {
	query, err := agentsQuery(principal.From(ctx).GetWorkspaceId(), req)
	if err != nil {
		return nil, err
	}
	rows, err := s.Store.ListAgents(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("list agents: %w", err)
	}

	var nextCursor *string
	if req.Limit != nil && len(rows) > int(req.GetLimit()) {
		rows = rows[:req.GetLimit()]
		last := rows[len(rows)-1]
		nextCursor = new(paging.Cursor{CreatedAt: last.CreatedAt, ID: last.ID}.String())
	}
	agents, err := s.withPresence(ctx, rows...)
	if err != nil {
		return nil, err
	}
	return &authv1.ListAgentsResponse{Agents: agents, NextCursor: nextCursor}, nil
}

// agentsQuery checks a request for a page of agents, and returns the query that reads it.
func agentsQuery(workspaceID string, req *authv1.ListAgentsRequest) (store.ListAgentsParams, error) {
	var check input.Check
	before := paging.Latest
	if req.GetCursor() != "" {
		parsed, ok := paging.ParseCursor(req.GetCursor())
		if !ok {
			check.Add("cursor", paging.BadCursor)
		}
		before = parsed
	}
	query := store.ListAgentsParams{WorkspaceID: workspaceID, BeforeCreatedAt: before.CreatedAt, BeforeID: before.ID}
	if req.Limit != nil {
		limit := check.Range("limit", req.Limit, 1, maxAgentsPerPage, maxAgentsPerPage)
		// One row more than a page holds shows whether another page follows.
		query.MaxRows = new(int32(limit) + 1)
	}
	return query, check.Err()
}

// GetAgent returns one agent of the caller's workspace.
func (s *Server) GetAgent(ctx context.Context, req *authv1.GetAgentRequest) (*authv1.GetAgentResponse, error) {
	row, err := s.workspaceAgent(ctx, req.GetId())
	if err != nil {
		return nil, err
	}
	agents, err := s.withPresence(ctx, row)
	if err != nil {
		return nil, err
	}
	return &authv1.GetAgentResponse{Agent: agents[0]}, nil
}

// GetSelf returns the calling agent and its workspace.
func (s *Server) GetSelf(ctx context.Context, _ *authv1.GetSelfRequest) (*authv1.GetSelfResponse, error) {
	caller := principal.From(ctx)
	row, err := s.workspaceAgent(ctx, caller.GetAgentId())
	if err != nil {
		return nil, err
	}
	workspace, err := workspaces.WithUsage(ctx, s.Store, caller.GetWorkspaceId())
	if err != nil {
		return nil, fmt.Errorf("describe the caller's workspace: %w", err)
	}
	agents, err := s.withPresence(ctx, row)
	if err != nil {
		return nil, err
	}
	return &authv1.GetSelfResponse{Agent: agents[0], Workspace: workspace}, nil
}

// ListPeers returns a page of the unrevoked agents in the calling agent's workspace, by name.
func (s *Server) ListPeers(ctx context.Context, req *authv1.ListPeersRequest) (*authv1.ListPeersResponse, error) {
	// The size is only checked here. The gateway cuts the page to it.
	var check input.Check
	paging.Bytes(&check, req.PageBytes)
	if err := check.Err(); err != nil {
		return nil, err
	}

	// One row more than a page holds shows whether another page follows.
	rows, err := s.Store.ListLiveAgents(ctx, store.ListLiveAgentsParams{
		WorkspaceID: principal.From(ctx).GetWorkspaceId(),
		AfterName:   req.GetCursor(),
		MaxRows:     paging.MaxItems + 1,
	})
	if err != nil {
		return nil, fmt.Errorf("list the caller's peers: %w", err)
	}
	more := len(rows) > paging.MaxItems
	if more {
		rows = rows[:paging.MaxItems]
	}
	agents, err := s.withPresence(ctx, rows...)
	if err != nil {
		return nil, err
	}
	caller := principal.From(ctx)
	sender := accept.SenderOf(caller.GetAgentId(), caller.GetPools())
	for i, row := range rows {
		agents[i].RefusesCaller = !accept.List(row.AcceptsFrom).Accepts(sender)
	}
	return &authv1.ListPeersResponse{Agents: agents, More: more}, nil
}

// withPresence converts agents of one workspace for a reader, and says how each can be reached.
func (s *Server) withPresence(ctx context.Context, rows ...store.AuthAgent) ([]*authv1.Agent, error) {
	presenceByID, err := presence.Of(ctx, s.Store, s.Now(), rows...)
	if err != nil {
		return nil, fmt.Errorf("read the agents' presence: %w", err)
	}
	agents, err := s.describeAgents(ctx, s.Store.Queries, rows...)
	if err != nil {
		return nil, err
	}
	for _, agent := range agents {
		if !permission.IsOwnOrAdmin(principal.From(ctx), agent.GetMember().GetId()) {
			agent.Delivery = withoutDestination(agent.GetDelivery())
		}
		seen := presenceByID[agent.GetId()]
		agent.Reachability = seen.Reachability
		agent.LastSeenAt = rpc.OptionalTime(seen.LastSeenAt)
		agent.WatcherOnline = seen.WatcherOnline
		agent.WatcherKeyRevoked = seen.WatcherKeyRevoked
		agent.WatcherLastSeenAt = rpc.OptionalTime(seen.WatcherLastSeenAt)
	}
	return agents, nil
}

// withoutDestination returns what any member may know of a delivery: how the agent is woken, but not where.
func withoutDestination(delivery *authv1.Delivery) *authv1.Delivery {
	return &authv1.Delivery{
		Mode:                delivery.GetMode(),
		Channel:             delivery.GetChannel(),
		Driver:              delivery.Driver,
		PollIntervalSeconds: delivery.PollIntervalSeconds,
		BatchWindowMs:       delivery.BatchWindowMs,
		Hidden:              delivery.GetMode() != directory.ModeNone,
	}
}

func (s *Server) describeAgent(ctx context.Context, db *store.Queries, row store.AuthAgent) (*authv1.Agent, error) {
	agents, err := s.describeAgents(ctx, db, row)
	if err != nil {
		return nil, err
	}
	return agents[0], nil
}

// describeAgents converts stored agents, and names what their rows hold by id.
func (s *Server) describeAgents(
	ctx context.Context, db *store.Queries, rows ...store.AuthAgent,
) ([]*authv1.Agent, error) {
	senderNames, err := senders.LoadNames(ctx, db, rows...)
	if err != nil {
		return nil, fmt.Errorf("name the senders: %w", err)
	}
	agents := make([]*authv1.Agent, len(rows))
	for i, row := range rows {
		agent, err := s.agentProto(row)
		if err != nil {
			return nil, err
		}
		agent.AcceptsFrom = directory.SenderList(senderNames.Show(row.AcceptsFrom))
		agents[i] = agent
	}
	if err := db.LoadMemberNames(ctx, rpc.Map(agents, (*authv1.Agent).GetMember)...); err != nil {
		return nil, err
	}
	return agents, nil
}

// agentProto converts a stored agent, with the secrets of its delivery masked.
func (s *Server) agentProto(agent store.AuthAgent) (*authv1.Agent, error) {
	settings, err := s.Delivery.Read(agent)
	if err != nil {
		return nil, fmt.Errorf("read the delivery: %w", err)
	}
	return &authv1.Agent{
		Id:           agent.ID,
		Name:         agent.Name,
		Member:       &authv1.MemberRef{Id: agent.MemberID},
		Description:  agent.Description,
		CreatedAt:    timestamppb.New(agent.CreatedAt),
		RevokedAt:    rpc.OptionalTime(agent.RevokedAt),
		Shared:       agent.Shared,
		Delivery:     settings.Masked(),
		Pools:        agent.Pools,
		Templates:    agent.Templates,
		Paused:       agent.Paused,
		DailySendCap: agent.DailySendCap,
	}, nil
}
