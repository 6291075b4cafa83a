// Package agents implements AgentService: how agents join a workspace, their keys, and their settings.
package agents

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/delivery"
	"github.com/replyslip-go/replyslip/services/auth/internal/mail"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// Server implements AgentService.
type Server struct {
	authv1.UnimplementedAgentServiceServer
	service.Host
	Alerts
	Store    *store.Store
	Changes  change.Runner
	Delivery delivery.Rules
	Mail     *mail.Mailer
}

// workspaceAgent returns an agent of the caller's workspace, revoked or not.
func (s *Server) workspaceAgent(ctx context.Context, id string) (store.AuthAgent, error) {
	return getAgent(ctx, s.Store.Queries, principal.From(ctx).GetWorkspaceId(), id)
}

// GetManaged returns an agent that the caller may manage, revoked or not.
func GetManaged(ctx context.Context, db *store.Queries, id string) (store.AuthAgent, error) {
	agent, err := getAgent(ctx, db, principal.From(ctx).GetWorkspaceId(), id)
	if err != nil {
		return store.AuthAgent{}, err
	}
	if err := requireManager(ctx, agent); err != nil {
		return store.AuthAgent{}, err
	}
	return agent, nil
}

// requireManager refuses a caller who is neither the agent's member nor an admin.
func requireManager(ctx context.Context, agent store.AuthAgent) error {
	if err := permission.RequireOwnOrAdmin(principal.From(ctx), agent.MemberID, "agent"); err != nil {
		return fmt.Errorf("check whose agent it is: %w", err)
	}
	return nil
}

// targetOf names an agent in the audit log.
func targetOf(agent store.AuthAgent) audit.Target {
	return audit.Target{ID: agent.ID, Name: agent.Name}
}

// getAgent refuses an agent of another workspace as it does an unknown one.
func getAgent(ctx context.Context, db *store.Queries, workspaceID, id string) (store.AuthAgent, error) {
	agent, err := db.GetAgent(ctx, store.GetAgentParams{ID: id, WorkspaceID: workspaceID})
	if err != nil {
		return store.AuthAgent{}, fmt.Errorf("read agent %s: %w", id, postgres.OrMissing(err, "agent"))
	}
	return agent, nil
}

// lockManagedAgent returns an agent that the actor may manage, which nobody else can change until the change ends.
func lockManagedAgent(ctx context.Context, tx *change.Tx, id string) (store.AuthAgent, error) {
	agent, err := tx.LockAgent(ctx, store.LockAgentParams{ID: id, WorkspaceID: tx.Actor.WorkspaceID})
	if err != nil {
		return store.AuthAgent{}, fmt.Errorf("lock the agent: %w", postgres.OrMissing(err, "agent"))
	}
	if err := requireManager(ctx, agent); err != nil {
		return store.AuthAgent{}, err
	}
	return agent, nil
}

// lockLiveAgent is lockManagedAgent for an agent that must not be revoked.
func lockLiveAgent(ctx context.Context, tx *change.Tx, id string) (store.AuthAgent, error) {
	agent, err := lockManagedAgent(ctx, tx, id)
	if err != nil {
		return store.AuthAgent{}, err
	}
	if agent.RevokedAt != nil {
		return store.AuthAgent{}, directory.ErrAgentRevoked
	}
	return agent, nil
}

// settingsEdit saves new settings for a locked agent, and returns the agent as it then is.
type settingsEdit func(tx *change.Tx, agent store.AuthAgent) (store.AuthAgent, error)

// editSettings runs edit on an unrevoked agent. It returns once no service can act on the old settings.
func (s *Server) editSettings(ctx context.Context, id string, edit settingsEdit) (*authv1.Agent, error) {
	edited, err := change.Returning(ctx, s.Changes, func(tx *change.Tx) (store.AuthAgent, error) {
		tx.OutlastCaches()
		agent, err := lockLiveAgent(ctx, tx, id)
		if err != nil {
			return store.AuthAgent{}, err
		}
		return edit(tx, agent)
	})
	if err != nil {
		return nil, fmt.Errorf("change the settings of agent %s: %w", id, err)
	}
	return s.describeAgent(ctx, s.Store.Queries, edited)
}

// addEvent leaves word for the tasks service of a change to an agent.
func addEvent(ctx context.Context, tx *change.Tx, kind authv1.EventKind, agent store.AuthAgent) error {
	err := tx.AddEvent(ctx, store.AddEventParams{
		ID:           ids.New(),
		Kind:         kind.String(),
		WorkspaceID:  agent.WorkspaceID,
		AgentIds:     []string{agent.ID},
		SharingEpoch: agent.SharingEpoch,
	})
	if err != nil {
		return fmt.Errorf("add the event %s: %w", kind, err)
	}
	return nil
}
