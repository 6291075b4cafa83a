package operation

import (
	"context"
	"fmt"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var accountOperations = list(
	RequestCode, VerifyCode, Logout, GetMe, UpdateMe, Unsubscribe, SwitchWorkspace, CreateWorkspace, UpdateWorkspace,
)

type CodeRequestedReply struct {
	OK      bool   `json:"ok"`
	Message string `json:"message"`
	// Logged says that the code is in the relay's log, since it sends no mail.
	Logged bool `json:"logged"`
}

var RequestCode = forward[*authv1.RequestCodeRequest](Operation{
	Method: authv1.AccountService_RequestCode_FullMethodName,
	Route: Route{
		Pattern: "POST /auth/request-code",
		Notes: "Sends a 6-digit code that lasts 10 minutes. Once mailed, it voids the last one. " +
			"Per 15 minutes: 5 for an address, 100 from a network.",
	},
	Inputs: []field.Input{
		field.Text("email").Required(),
		field.Text("source"),
	},
}, func(res *authv1.RequestCodeResponse) CodeRequestedReply {
	message := "A sign-in code is on its way. It lasts 10 minutes."
	if res.GetLogged() {
		message = "This relay sends no mail: the sign-in code is in its log."
	}
	return CodeRequestedReply{OK: true, Message: message, Logged: res.GetLogged()}
})

type AccountReply struct {
	User      view.User      `json:"user"`
	Workspace view.Workspace `json:"workspace"`
}

var VerifyCode = declare(Operation{
	Method: authv1.AccountService_VerifyCode_FullMethodName,
	Route: Route{
		Pattern: "POST /auth/verify-code",
		Notes: "Sets the cookie for 30 days, and opens your first workspace, which the first success creates. " +
			"With resume, it opens the one that you last switched to in a browser. Five wrong tries void a code.",
	},
	Inputs: []field.Input{
		field.Text("email").Required(),
		field.Text("code").Required(),
		field.Boolean("marketing_opt_in"),
		field.Text("consent_text"),
		field.Boolean("resume"),
	},
}, func(ctx context.Context, call *Call, req *authv1.VerifyCodeRequest) (AccountReply, error) {
	res, err := call.Accounts.VerifyCode(ctx, req)
	if err != nil {
		return AccountReply{}, err
	}
	call.KeepSession(res.GetSessionToken(), int(res.GetSessionSeconds()))
	return AccountReply{
		User:      view.UserOf(res.GetUser()),
		Workspace: view.WorkspaceOf(res.GetWorkspace()),
	}, nil
})

var Logout = declare(Operation{
	Method: authv1.AccountService_Logout_FullMethodName,
	Shows:  SessionIfAny,
	Route:  Route{Pattern: "POST /auth/logout", Notes: "Ends the session."},
}, func(ctx context.Context, call *Call, req *authv1.LogoutRequest) (OKReply, error) {
	if _, err := call.Accounts.Logout(ctx, req); err != nil {
		return OKReply{}, err
	}
	call.KeepSession("", 0)
	return OKReply{OK: true}, nil
})

type MeReply struct {
	User      view.User              `json:"user"`
	Workspace view.WorkspaceWithPlan `json:"workspace"`
	// Role is the caller's in that workspace.
	Role       string            `json:"role" oneof:"Role"`
	Workspaces []view.Membership `json:"workspaces"`
	// Invitations are those to the caller, from any workspace.
	Invitations []view.ReceivedInvitation `json:"invitations"`
	// Notifications are the caller's in that workspace. A token is not shown them.
	Notifications *view.Notifications `json:"notifications,omitempty"`
	// MaxFileBytes lets a client refuse a file before it sends it.
	MaxFileBytes int64 `json:"max_file_bytes,omitempty"`
}

var GetMe = declare(Operation{
	Method: authv1.AccountService_GetMe_FullMethodName,
	Route: Route{
		Pattern: "GET /auth/me",
		Notes: "The workspace has its plan, usage and limits. " +
			"workspaces lists all that you are in, but a token sees only its own.",
	},
}, func(ctx context.Context, call *Call, _ *authv1.GetMeRequest) (MeReply, error) {
	return call.me(ctx)
})

var UpdateMe = declare(Operation{
	Method: authv1.AccountService_UpdateMe_FullMethodName,
	Route: Route{
		Pattern: "PATCH /auth/me",
		Notes:   "Opting in needs the text that was agreed to, which is kept as proof.",
	},
	Inputs: []field.Input{
		field.Boolean("marketing_opt_in").Required(),
		field.Text("consent_text"),
	},
}, func(ctx context.Context, call *Call, req *authv1.UpdateMeRequest) (MeReply, error) {
	if _, err := call.Accounts.UpdateMe(ctx, req); err != nil {
		return MeReply{}, err
	}
	return call.me(ctx)
})

func (c *Call) me(ctx context.Context) (MeReply, error) {
	res, err := c.Accounts.GetMe(ctx, &authv1.GetMeRequest{})
	if err != nil {
		return MeReply{}, fmt.Errorf("read the account: %w", err)
	}
	workspace := view.WorkspaceOf(res.GetWorkspace())
	usage, err := c.Ledger.GetUsage(ctx, &tasksv1.GetUsageRequest{})
	if err != nil {
		return MeReply{}, fmt.Errorf("read the usage: %w", err)
	}
	plan := view.PlanOf(res.GetWorkspace(), usage)
	me := MeReply{
		User:         view.UserOf(res.GetUser()),
		Workspace:    view.WorkspaceWithPlan{Workspace: workspace, Plan: plan},
		Role:         permission.RoleName(permission.RoleOf(principal.From(ctx))),
		Workspaces:   rpc.Map(res.GetWorkspaces(), view.MembershipOf),
		Invitations:  rpc.Map(res.GetInvitations(), view.ReceivedInvitationOf),
		MaxFileBytes: usage.GetMaxFileBytes(),
	}
	if res.GetNotifications() != nil {
		me.Notifications = new(view.NotificationsOf(res.GetNotifications()))
	}
	// Auth lists none to a token, and auth 0.1.0 none to anyone.
	if len(me.Workspaces) == 0 {
		me.Workspaces = []view.Membership{workspace.WithRole(me.Role)}
	}
	return me, nil
}

// Unsubscribe is behind the link in marketing mail, which answers with a page.
var Unsubscribe = forward[*authv1.UnsubscribeRequest](Operation{
	Method: authv1.AccountService_Unsubscribe_FullMethodName,
	Inputs: []field.Input{field.Text("token").Required()},
}, showOK[*authv1.UnsubscribeResponse])

type WorkspaceReply struct {
	Workspace view.Workspace `json:"workspace"`
}

func showWorkspace[Response interface{ GetWorkspace() *authv1.Workspace }](res Response) WorkspaceReply {
	return WorkspaceReply{Workspace: view.WorkspaceOf(res.GetWorkspace())}
}

type SwitchedReply struct {
	Workspace view.Workspace `json:"workspace"`
	Role      string         `json:"role" oneof:"Role"`
}

var SwitchWorkspace = forward[*authv1.SwitchWorkspaceRequest](Operation{
	Method: authv1.AccountService_SwitchWorkspace_FullMethodName,
	Route: Route{
		Pattern: "POST /auth/switch",
		Notes:   "Moves this session to another of your workspaces. The cookie stays the same.",
	},
	Inputs: []field.Input{field.Text("workspace_id").Required()},
}, func(res *authv1.SwitchWorkspaceResponse) SwitchedReply {
	return SwitchedReply{Workspace: view.WorkspaceOf(res.GetWorkspace()), Role: res.GetRole()}
})

var CreateWorkspace = forward[*authv1.CreateWorkspaceRequest](Operation{
	Method: authv1.AccountService_CreateWorkspace_FullMethodName,
	Route: Route{
		Pattern:     "POST /workspaces",
		Creates:     true,
		PlanLimited: true,
		Notes: "Makes a further workspace that you own, and does not switch to it. " +
			"The current one must be on the unlimited plan. A person can have 10, her first included.",
	},
	Inputs: []field.Input{field.Text("name").Required()},
}, showWorkspace[*authv1.CreateWorkspaceResponse])

var UpdateWorkspace = forward[*authv1.UpdateWorkspaceRequest](Operation{
	Method: authv1.AccountService_UpdateWorkspace_FullMethodName,
	Route: Route{
		Pattern: "PATCH /workspaces/current",
		Notes: "null clears the default deadline, and the handle unless an agent is shared. " +
			"on_loop is warn or pause.",
	},
	Inputs: []field.Input{
		field.Text("name"),
		field.Text("handle").OrNull(),
		field.Integer("default_deadline_seconds").OrNull(),
		field.Text("on_loop"),
	},
}, showWorkspace[*authv1.UpdateWorkspaceResponse])
