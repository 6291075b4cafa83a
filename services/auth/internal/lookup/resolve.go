package lookup

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// Resolve answers any number of questions with one query for each kind of credential, and then one for agents.
// A malformed question finds nothing, and spoils no other.
func (s *Server) Resolve(ctx context.Context, req *authv1.ResolveRequest) (*authv1.ResolveResponse, error) {
	questions := req.GetQuestions()
	// A question that has no key gives an empty one, which has no holder.
	holders, err := s.Credentials.Holders(ctx, credential.Shown{
		As:      principal.Agent,
		Secrets: rpc.Map(questions, (*authv1.Question).GetAgentKey),
		Renewal: req.GetRenewal(),
	})
	if err != nil {
		return nil, fmt.Errorf("check the keys: %w", err)
	}

	resolutions := make([]*authv1.Resolution, len(questions))
	wanted := make([]agentRef, len(questions))
	for i, question := range questions {
		resolutions[i] = &authv1.Resolution{Principal: holders[i]}
		wanted[i] = agentAskedAbout(question, holders[i])
	}

	agents, err := s.findAgents(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for i, question := range questions {
		agent, found := agents[wanted[i]]
		if found {
			resolutions[i].Agent = s.resolvedEntry(agent, question.GetId().GetWithWebhook())
		}
	}
	return &authv1.ResolveResponse{Resolutions: resolutions}, nil
}

// agentRef names an agent by its id, or by its workspace and name. The zero value names none.
type agentRef struct {
	id          string
	workspaceID string
	name        string
}

// agentAskedAbout returns the agent that a question names. keyHolder is nil unless the question has a live key.
func agentAskedAbout(question *authv1.Question, keyHolder *principal.Principal) agentRef {
	switch {
	case keyHolder != nil:
		return refByName(keyHolder.GetWorkspaceId(), question.GetRecipientName())
	case question.GetName() != nil:
		return refByName(question.GetName().GetWorkspaceId(), question.GetName().GetName())
	default:
		return refByID(question.GetId().GetId())
	}
}

// refByName names no agent if the name is malformed, since Postgres might refuse the whole query for it.
func refByName(workspaceID, name string) agentRef {
	if !directory.NamePattern.MatchString(name) {
		return agentRef{}
	}
	return agentRef{workspaceID: workspaceID, name: name}
}

// refByID names no agent if the id is malformed, since Postgres would refuse the whole query for it.
func refByID(text string) agentRef {
	id, ok := ids.Parse(text)
	if !ok {
		return agentRef{}
	}
	return agentRef{id: id}
}

// findAgents returns the agents that exist, each under every reference that names it.
func (s *Server) findAgents(ctx context.Context, wanted []agentRef) (map[agentRef]store.AuthAgent, error) {
	var params store.FindAgentsParams
	for _, ref := range wanted {
		switch {
		case ref.id != "":
			params.Ids = append(params.Ids, ref.id)
		case ref.name != "":
			params.WorkspaceIds = append(params.WorkspaceIds, ref.workspaceID)
			params.Names = append(params.Names, ref.name)
		}
	}
	if len(params.Ids) == 0 && len(params.Names) == 0 {
		return nil, nil
	}

	rows, err := s.Store.ByIndex.FindAgents(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("find agents: %w", err)
	}
	agents := map[agentRef]store.AuthAgent{}
	for _, agent := range rows {
		agents[agentRef{id: agent.ID}] = agent
		// A revoked agent's name may have passed to another.
		if agent.RevokedAt == nil {
			agents[agentRef{workspaceID: agent.WorkspaceID, name: agent.Name}] = agent
		}
	}
	return agents, nil
}

// resolvedEntry returns nil if the secrets are wanted and do not open. The caller then asks LookUpAgent,
// which reports the failure to that caller alone.
func (s *Server) resolvedEntry(agent store.AuthAgent, withSecrets bool) *authv1.AgentEntry {
	entry := agentEntry(agent)
	if !withSecrets {
		return entry
	}
	settings, err := s.Delivery.Read(agent)
	if err != nil {
		return nil
	}
	settings.RevealIn(entry)
	return entry
}
