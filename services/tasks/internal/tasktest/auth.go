package tasktest

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// auth stands in for the auth service. It knows the agents and people that a test has added.
type auth struct {
	authv1.UnimplementedDirectoryServiceServer
	mu     sync.Mutex
	agents []*directory.Agent
	// outage, if set, is the answer to each question about a sender.
	outage error
}

// startAuth serves gRPC until the test ends, and returns a client of that.
func startAuth(t *testing.T, standIn *auth) *directory.Client {
	t.Helper()
	listener, err := service.Listen(t.Context(), "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	authv1.RegisterDirectoryServiceServer(server, standIn)
	go func() { _ = server.Serve(listener) }() // It ends at Stop.
	t.Cleanup(server.Stop)

	conn, err := rpc.Dial(listener.Addr().String(), service.Common{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return directory.New(conn)
}

func (a *auth) add(agent *directory.Agent) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.agents = append(a.agents, agent)
}

func (a *auth) remove(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.agents = slices.DeleteFunc(a.agents, func(agent *directory.Agent) bool { return agent.GetId() == id })
}

func (a *auth) filter(wanted func(*directory.Agent) bool) []*directory.Agent {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.agents), func(agent *directory.Agent) bool { return !wanted(agent) })
}

func (a *auth) Resolve(_ context.Context, req *authv1.ResolveRequest) (*authv1.ResolveResponse, error) {
	return &authv1.ResolveResponse{Resolutions: rpc.Map(req.GetQuestions(), a.resolve)}, nil
}

// resolve finds an agent by id or by name. It goes by the name alone, so names must differ between workspaces too.
func (a *auth) resolve(question *authv1.Question) *authv1.Resolution {
	found := a.filter(func(agent *directory.Agent) bool {
		isMeant := agent.GetId() == question.GetId().GetId() || agent.GetName() == question.GetName().GetName()
		return isMeant && !agent.GetPerson()
	})
	if len(found) == 0 {
		return &authv1.Resolution{}
	}
	return &authv1.Resolution{Agent: found[0]}
}

// FindAgent is asked only for a name that Resolve has not found.
func (a *auth) FindAgent(context.Context, *authv1.FindAgentRequest) (*authv1.FindAgentResponse, error) {
	return nil, fault.NotFound.New("agent_not_found", "No such agent.")
}

// FindSharedAgent takes every agent for shared, under any handle.
func (a *auth) FindSharedAgent(
	_ context.Context, req *authv1.FindSharedAgentRequest,
) (*authv1.FindSharedAgentResponse, error) {
	found := a.filter(func(agent *directory.Agent) bool { return agent.GetName() == req.GetName() })
	if len(found) == 0 {
		return nil, directory.ErrNotShared
	}
	return &authv1.FindSharedAgentResponse{Agent: found[0]}, nil
}

// LookUpAgent is asked only for an id that Resolve has not found.
func (a *auth) LookUpAgent(context.Context, *authv1.LookUpAgentRequest) (*authv1.LookUpAgentResponse, error) {
	return nil, fault.Missing("agent")
}

func (a *auth) FindPool(_ context.Context, req *authv1.FindPoolRequest) (*authv1.FindPoolResponse, error) {
	members := a.filter(func(agent *directory.Agent) bool { return slices.Contains(agent.GetPools(), req.GetName()) })
	if len(members) == 0 {
		return nil, fault.NotFound.New("agent_not_found", "No such pool.")
	}
	return &authv1.FindPoolResponse{Members: members}, nil
}

func (a *auth) FindPerson(_ context.Context, req *authv1.FindPersonRequest) (*authv1.FindPersonResponse, error) {
	address := directory.PersonPrefix + req.GetName()
	found := a.filter(func(entry *directory.Agent) bool { return entry.GetName() == address })
	if len(found) == 0 {
		return nil, fault.NotFound.New("agent_not_found", "No such member.")
	}
	return &authv1.FindPersonResponse{Person: found[0]}, nil
}

func (a *auth) LookUpPerson(_ context.Context, req *authv1.LookUpPersonRequest) (*authv1.LookUpPersonResponse, error) {
	found := a.filter(func(entry *directory.Agent) bool { return entry.GetId() == req.GetId() })
	if len(found) == 0 {
		return nil, fault.Missing("member")
	}
	return &authv1.LookUpPersonResponse{Person: found[0]}, nil
}

func (a *auth) LookUpSender(_ context.Context, req *authv1.LookUpSenderRequest) (*authv1.LookUpSenderResponse, error) {
	found := a.filter(func(entry *directory.Agent) bool { return entry.GetId() == req.GetMemberId() })
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.outage != nil {
		return nil, a.outage
	}
	if len(found) == 0 {
		return nil, fault.Missing("member")
	}
	return &authv1.LookUpSenderResponse{Sender: callerOf(found[0])}, nil
}

func (a *auth) ListPeople(context.Context, *authv1.ListPeopleRequest) (*authv1.ListPeopleResponse, error) {
	return &authv1.ListPeopleResponse{People: a.filter((*directory.Agent).GetPerson)}, nil
}
