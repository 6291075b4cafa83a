package agents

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
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/delivery"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

const maxDescriptionLength = 2000

var errInvalidName = fault.Invalid.New("invalid_name",
	"An agent's name is 1-64 letters, digits, '_' or '-', and starts with a letter.")

// newAgent is an agent that is about to be created.
type newAgent struct {
	name        string
	description string
	delivery    delivery.Settings
}

// CreateAgent adds an agent that has no key yet and gets no wakes.
func (s *Server) CreateAgent(ctx context.Context, req *authv1.CreateAgentRequest) (*authv1.CreateAgentResponse, error) {
	var check input.Check
	wanted := checkNewAgent(&check, req.Name, req.GetDescription())
	if err := check.Err(); err != nil {
		return nil, err
	}

	agent, err := change.Returning(ctx, s.Changes, func(tx *change.Tx) (*authv1.Agent, error) {
		return s.createAgent(ctx, tx, wanted)
	})
	if err != nil {
		return nil, fmt.Errorf("create an agent: %w", err)
	}
	return &authv1.CreateAgentResponse{Agent: agent}, nil
}

// Add is CreateAgent as one step of another service's change.
func (s *Server) Add(ctx context.Context, tx *change.Tx, name string) (*authv1.Agent, error) {
	return s.createAgent(ctx, tx, newAgent{
		name:     strings.TrimSpace(name),
		delivery: delivery.Settings{Mode: directory.ModeNone},
	})
}

func (s *Server) createAgent(ctx context.Context, tx *change.Tx, wanted newAgent) (*authv1.Agent, error) {
	if !directory.NamePattern.MatchString(wanted.name) {
		return nil, errInvalidName
	}
	agent, err := s.addAgent(ctx, tx, wanted)
	if err != nil {
		return nil, err
	}
	tx.Record(audit.AgentCreated, audit.Target{ID: agent.GetId(), Name: agent.GetName()}, nil)
	return agent, nil
}

// checkNewAgent leaves the form of the name to its caller, because errInvalidName is a refusal of its own.
func checkNewAgent(check *input.Check, name *string, description string) newAgent {
	if name == nil {
		check.Add("name", "is required")
		return newAgent{}
	}
	return newAgent{
		name:        strings.TrimSpace(*name),
		description: check.Optional("description", strings.TrimSpace(description), maxDescriptionLength),
		delivery:    delivery.Settings{Mode: directory.ModeNone},
	}
}

// addAgent adds an agent to the workspace of the acting member, if the plan has room for it.
func (s *Server) addAgent(ctx context.Context, tx *change.Tx, wanted newAgent) (*authv1.Agent, error) {
	// The lock makes the count of agents exact, and only one agent the first.
	workspace, err := tx.LockWorkspace(ctx, tx.Actor.WorkspaceID)
	if err != nil {
		return nil, fmt.Errorf("lock the workspace: %w", err)
	}
	if err := requireRoomForAgent(ctx, tx, workspace); err != nil {
		return nil, err
	}
	agent, err := s.insertAgent(ctx, tx, wanted)
	if err != nil {
		return nil, err
	}
	if workspace.FirstAgentAt == nil {
		if err := s.recordFirstAgent(ctx, tx, workspace, agent); err != nil {
			return nil, err
		}
	}
	return s.describeAgent(ctx, tx.Queries, agent)
}

func requireRoomForAgent(ctx context.Context, tx *change.Tx, workspace store.AuthWorkspace) error {
	allowed := plan.Of(workspace.Plan).Agents
	isUnlimited := allowed == 0
	if isUnlimited {
		return nil
	}
	live, err := tx.CountLiveAgents(ctx, workspace.ID)
	if err != nil {
		return fmt.Errorf("count the workspace's agents: %w", err)
	}
	if live < int64(allowed) {
		return nil
	}
	reached := plan.Reached{Limit: "agents", Max: allowed, Used: live}
	return fmt.Errorf("check the plan: %w", reached.Refuse("Revoke one"))
}

// insertAgent stores the agent as the acting member's.
func (s *Server) insertAgent(ctx context.Context, tx *change.Tx, wanted newAgent) (store.AuthAgent, error) {
	id := ids.New()
	sealed, err := s.Delivery.Seal(id, wanted.delivery)
	if err != nil {
		return store.AuthAgent{}, fmt.Errorf("seal the delivery: %w", err)
	}
	agent, err := tx.CreateAgent(ctx, store.CreateAgentParams{
		ID:            id,
		WorkspaceID:   tx.Actor.WorkspaceID,
		MemberID:      tx.Actor.ID,
		Name:          wanted.name,
		Description:   rpc.OptionalText(wanted.description),
		DeliveryMode:  wanted.delivery.ModeName(),
		SealedWebhook: sealed,
		Now:           tx.Now(),
	})
	if postgres.Violates(err, "agents_live_name") {
		return store.AuthAgent{}, fault.Conflict.New("name_taken",
			"This workspace already has an agent named %s. Choose another name.", wanted.name)
	}
	if err != nil {
		return store.AuthAgent{}, fmt.Errorf("store the agent: %w", err)
	}
	return agent, nil
}
