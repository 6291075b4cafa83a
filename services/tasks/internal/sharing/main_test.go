package sharing

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/hint/notify"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/schema"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

var (
	hostID   = ids.New()
	guestID  = ids.New()
	reviewer = &directory.Agent{Id: ids.New(), WorkspaceId: hostID, Name: "Reviewer"}

	anyObject = []byte(`{"type":"object"}`)
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// auth knows one agent, @host/Reviewer, and one other workspace, whose handle is "guest" and once was "former".
type auth struct {
	authv1.UnimplementedDirectoryServiceServer
}

func (auth) Resolve(_ context.Context, req *authv1.ResolveRequest) (*authv1.ResolveResponse, error) {
	found := func(*authv1.Question) *authv1.Resolution { return &authv1.Resolution{Agent: reviewer} }
	return &authv1.ResolveResponse{Resolutions: rpc.Map(req.GetQuestions(), found)}, nil
}

func (auth) FindHandles(context.Context, *authv1.FindHandlesRequest) (*authv1.FindHandlesResponse, error) {
	return &authv1.FindHandlesResponse{ByWorkspaceId: map[string]string{guestID: "guest"}}, nil
}

func (auth) FindHandleOwner(
	_ context.Context, req *authv1.FindHandleOwnerRequest,
) (*authv1.FindHandleOwnerResponse, error) {
	owners := map[string]string{"host": hostID, "guest": guestID, "former": guestID}
	return &authv1.FindHandleOwnerResponse{
		WorkspaceId: owners[req.GetHandle()],
		Current:     req.GetHandle() == "host" || req.GetHandle() == "guest",
	}, nil
}

func startAuth(t *testing.T) *directory.Client {
	t.Helper()
	server := grpc.NewServer()
	authv1.RegisterDirectoryServiceServer(server, auth{})
	listener, err := service.Listen(t.Context(), "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }() // It ends at Stop.
	t.Cleanup(server.Stop)
	conn, err := rpc.Dial(listener.Addr().String(), service.Common{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return directory.New(conn)
}

// rig is the service, with the guest approved for the offer "review" and not for "private".
type rig struct {
	*Server
	t *testing.T
	// person and agent make calls for the host's workspace.
	person, agent context.Context
	reviewID      string
	shareID       string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	pool := pgtest.Open(t, migrations.Tasks, migrations.Wakes)
	host := service.Host{Log: slog.New(slog.DiscardHandler), Now: time.Now, Board: hint.NewBoard(false)}
	memory := jsonvalue.NewMemory(1 << 20)
	writer := &commit.Writer{
		Host:      host,
		Store:     store.Open(pool),
		Directory: startAuth(t),
		Hints:     notify.NewPublisher(pool, host),
	}
	validator := validation.Validator{Schemas: schema.NewChecker(memory), Memory: memory}
	r := &rig{
		Server: &Server{Writer: writer, Validator: validator},
		t:      t,
		person: principal.With(t.Context(), &principal.Principal{Kind: principal.Person, WorkspaceId: hostID}),
		agent:  principal.With(t.Context(), &principal.Principal{Kind: principal.Agent, WorkspaceId: hostID}),
	}
	r.reviewID = r.upsert("review", "About").GetOffer().GetId()
	r.upsert("private", "About")
	invited, err := r.invite("guest", "review")
	require.NoError(t, err)
	r.shareID = invited.GetShare().GetId()
	require.NoError(t, r.approve(""))
	return r
}

func (r *rig) upsert(name, description string) *tasksv1.UpsertOfferResponse {
	r.t.Helper()
	res, err := r.UpsertOffer(r.agent, &tasksv1.UpsertOfferRequest{
		Agent:        reviewer.GetName(),
		Name:         name,
		Description:  description,
		ResultSchema: anyObject,
	})
	require.NoError(r.t, err)
	return res
}

func (r *rig) invite(handle string, offers ...string) (*tasksv1.InviteGuestResponse, error) {
	req := &tasksv1.InviteGuestRequest{Agent: reviewer.GetName(), GuestHandle: handle, Offers: offers}
	return r.InviteGuest(r.agent, req)
}

func (r *rig) approve(updatedAt string) error {
	req := &tasksv1.ApproveShareRequest{Id: reviewer.GetId(), ShareId: r.shareID, UpdatedAt: updatedAt}
	_, err := r.ApproveShare(r.person, req)
	return err
}

// share returns the guest's share as a person sees it.
func (r *rig) share() *tasksv1.Share {
	r.t.Helper()
	res, err := r.ListShares(r.person, &tasksv1.ListSharesRequest{Id: reviewer.GetId()})
	require.NoError(r.t, err)
	require.Len(r.t, res.GetShares(), 1)
	return res.GetShares()[0]
}

// order returns how a task from the guest for that offer would be refused, or nil.
func (r *rig) order(offerName string) error {
	r.t.Helper()
	_, preview := OfferFor(r.t.Context(), r.Store.Queries, reviewer, guestID, offerName, r.Now())
	_, _, err := Admit(r.t.Context(), r.Store.Queries, reviewer, guestID, offerName, r.Now)
	require.Equal(r.t, err, preview)
	return err
}

func requireRefusal(t *testing.T, code string, err error) {
	t.Helper()
	require.True(t, fault.Is(err, code), "want %s, got %v", code, err)
}
