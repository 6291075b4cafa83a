package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// dialOwner connects to the service that serves a method. Every service has the export's, and auth stands for them.
func dialOwner(t *testing.T, relay *rt.Relay, method string) *grpc.ClientConn {
	t.Helper()
	setting := "REPLYSLIP_AUTH_ADDR"
	switch {
	case strings.HasPrefix(method, "/replyslip.tasks."):
		setting = "REPLYSLIP_TASKS_ADDR"
	case strings.HasPrefix(method, "/replyslip.wakes."):
		setting = "REPLYSLIP_DISPATCHER_ADDR"
	}
	conn, err := grpc.NewClient(relay.Settings[setting],
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return conn
}

func shownBy(t *testing.T, secret string, caller *principal.Principal) metadata.MD {
	t.Helper()
	identity, err := proto.Marshal(caller)
	require.NoError(t, err)
	return metadata.Pairs("replyslip-secret", secret, "replyslip-principal-bin", string(identity))
}

// everyKindOfCaller returns a principal for each credential, and for people and agents one of each role.
func everyKindOfCaller(workspaceID, agentID string) []*principal.Principal {
	callers := []*principal.Principal{
		{Kind: principal.Visitor},
		{Kind: principal.Watcher, WorkspaceId: workspaceID},
		{Kind: principal.Operator},
		{Kind: principal.Service},
	}
	const roleOfALaterRelease = 99
	for _, role := range append(permission.Roles(), roleOfALaterRelease) {
		callers = append(callers,
			&principal.Principal{Kind: principal.Agent, Role: role, WorkspaceId: workspaceID, AgentId: agentID})
		for _, via := range []string{principal.ViaBrowser, principal.ViaCLI, principal.ViaToken} {
			callers = append(callers,
				&principal.Principal{Kind: principal.Person, Role: role, WorkspaceId: workspaceID, Via: via})
		}
	}
	return callers
}

// The gateway refuses such calls first, so the access test never sees a service do it.
func TestEachServiceRefusesWhomTheTableLeavesOut(t *testing.T) {
	t.Parallel()
	relay, owner, _, coder := pair(t)
	secret := relay.Settings["REPLYSLIP_INTERNAL_SECRET"]
	callers := everyKindOfCaller(owner.WorkspaceID, coder.ID)
	for method := range permission.All() {
		conn := dialOwner(t, relay, method)
		codeFor := func(shown metadata.MD) codes.Code {
			ctx := metadata.NewOutgoingContext(t.Context(), shown)
			return status.Code(conn.Invoke(ctx, method, &emptypb.Empty{}, &emptypb.Empty{}))
		}
		require.Equal(t, codes.Unauthenticated, codeFor(metadata.MD{}), method)
		require.Equal(t, codes.Unauthenticated, codeFor(metadata.Pairs("replyslip-secret", secret)), method)
		for _, caller := range callers {
			refusal := permission.Check(caller, method)
			switch {
			case refusal == nil:
				require.Equal(t, codes.Unauthenticated, codeFor(shownBy(t, "a guess", caller)), method)
			case fault.Is(refusal, "forbidden"):
				require.Equal(t, codes.PermissionDenied, codeFor(shownBy(t, secret, caller)), "%s: %v", method, caller)
			default:
				require.Equal(t, codes.Unauthenticated, codeFor(shownBy(t, secret, caller)), "%s: %v", method, caller)
			}
		}
	}

	// The same way of calling lets a listed caller in.
	const listed = authv1.AgentService_ListAgents_FullMethodName
	reader := &principal.Principal{Kind: principal.Person, Role: permission.Viewer, WorkspaceId: owner.WorkspaceID}
	ctx := metadata.NewOutgoingContext(t.Context(), shownBy(t, secret, reader))
	require.NoError(t, dialOwner(t, relay, listed).Invoke(ctx, listed, &emptypb.Empty{}, &emptypb.Empty{}))
}

// The access test cannot reach these methods, since they have no route and no tool.
func TestWhoMayCallWhatHasNoRoute(t *testing.T) {
	t.Parallel()
	inBrowser := permission.Rule{Credentials: permission.Browser, Role: permission.Viewer}
	require.Equal(t, inBrowser, permission.For(authv1.SignInService_FindTerminalSignIn_FullMethodName))
	require.Equal(t, inBrowser, permission.For(authv1.SignInService_DecideTerminalSignIn_FullMethodName))

	internal := regexp.MustCompile(`\.(Directory|Operator|Export)Service/|/(Seal|Open)PushTarget$|` +
		`/(ReportLoop|CatchUp|CountActivity|AttemptDueWakes|ForgetWorkspace|UntieAccount|LookUpWays|MailMember)$`)
	for method, rule := range permission.All() {
		isForOutsiders := rule.Credentials&^(permission.Service|permission.Operator) != 0
		require.Equal(t, internal.MatchString(method), !isForOutsiders, method)
	}
}

func TestASendAsksAuthOneQuestion(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder := pair(t, withPrivatePort)
	questions := func() float64 {
		var sum float64
		for _, method := range []string{"Resolve", "Authenticate", "FindAgent", "LookUpAgent"} {
			sum += metric(t, relay, "replyslip_calls_total", `name="DirectoryService/`+method+`"`)
		}
		return sum
	}
	before := questions()
	planner.Send(coder, anyObject)
	require.Equal(t, before+1, questions())
}
