package lookup

import (
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// Resolve answers any number of questions with one query for each kind of credential, which also reads the holders'
// agents and their recipients. One more query finds any other agents. A malformed question finds nothing, and spoils
// no other.
func (s *Server) Resolve(ctx context.Context, req *authv1.ResolveRequest) (*authv1.ResolveResponse, error) {
	began := time.Now()
	questions := req.GetQuestions()
	read := agentsByRef{}
	// A question that has no key gives an empty one, which has no holder.
	holders, err := s.Credentials.Holders(ctx, credential.Shown{
		As:         principal.Agent,
		Secrets:    rpc.Map(questions, (*authv1.Question).GetAgentKey),
		Renewal:    req.GetRenewal(),
		Recipients: rpc.Map(questions, recipientOf),
		SawAgent:   read.add,
	})
	if err != nil {
		return nil, fmt.Errorf("check the keys: %w", err)
	}

	resolutions := make([]*authv1.Resolution, len(questions))
	wanted := make([]agentRef, len(questions))
	for i, question := range questions {
		resolutions[i] = &authv1.Resolution{Principal: holders[i]}
		ref := agentAskedAbout(question, holders[i])
		agent, age, isRecent := s.recent.Peek(ref.id)
		if isRecent && req.GetKnowsAge() {
			resolutions[i].Agent = s.resolvedEntry(agent, question.GetId().GetWithWebhook())
			resolutions[i].AgeNanoseconds = age.Nanoseconds()
		} else {
			wanted[i] = ref
		}
	}

	if err := s.readMissing(ctx, read, wanted); err != nil {
		return nil, err
	}
	for i, question := range questions {
		agent, found := read[wanted[i]]
		if found {
			resolutions[i].Agent = s.resolvedEntry(agent, question.GetId().GetWithWebhook())
		}
	}
	// Whoever has an answer renewed is busy, and so are the other services that ask about it.
	if !req.GetRenewal() {
		s.remember(read, began)
	}
	return &authv1.ResolveResponse{Resolutions: resolutions}, nil
}

// recipientOf returns the name that goes with a question's key. It is empty if it can name no agent.
func recipientOf(question *authv1.Question) string {
	return refByName("", question.GetRecipientName()).name
}

// remember keeps agents that were read no earlier than readAt.
func (s *Server) remember(read agentsByRef, readAt time.Time) {
	for ref, agent := range read {
		if ref.id != "" {
			s.recent.Put(ref.id, agent, readAt)
		}
	}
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

// agentsByRef holds each agent under every reference that names it.
type agentsByRef map[agentRef]*store.AuthAgent

func (agents agentsByRef) add(agent *store.AuthAgent) {
	agents[agentRef{id: agent.ID}] = agent
	// A revoked agent's name may have passed to another.
	if agent.RevokedAt == nil {
		agents[agentRef{workspaceID: agent.WorkspaceID, name: agent.Name}] = agent
	}
}

// readMissing adds to read those of the wanted agents that it lacks, if they exist.
func (s *Server) readMissing(ctx context.Context, read agentsByRef, wanted []agentRef) error {
	var params store.FindAgentsParams
	for _, ref := range wanted {
		switch {
		case read[ref] != nil:
		case ref.id != "":
			params.Ids = append(params.Ids, ref.id)
		case ref.name != "":
			params.WorkspaceIds = append(params.WorkspaceIds, ref.workspaceID)
			params.Names = append(params.Names, ref.name)
		}
	}
	if len(params.Ids) == 0 && len(params.Names) == 0 {
		return nil
	}

	rows, err := s.Store.ByIndex.FindAgents(ctx, params)
	if err != nil {
		return fmt.Errorf("find agents: %w", err)
	}
	for i := range rows {
		read.add(&rows[i])
	}
	return nil
}

// resolvedEntry returns nil if the secrets are wanted and do not open. The caller then asks LookUpAgent,
// which reports the failure to that caller alone.
func (s *Server) resolvedEntry(agent *store.AuthAgent, withSecrets bool) *authv1.AgentEntry {
	entry := agentEntry(*agent)
	if !withSecrets {
		return entry
	}
	settings, err := s.Delivery.Read(*agent)
	if err != nil {
		return nil
	}
	settings.RevealIn(entry)
	return entry
}
