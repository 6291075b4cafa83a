package dashboard

import (
	"strings"

	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// action is what a form can ask for: one operation.
type action struct {
	operation *operation.Operation
	// subject is the form's field with the id of what is acted on, where that field is not named as the input is.
	subject string
	// arguments reads the operation's other inputs from the form.
	arguments func(form) arguments
	// build takes the place of arguments where they depend on more than the form, or can be refused.
	build func(*visit) (arguments, error)
	// stored reads what the form edits. With it, a save changes only what the person has changed.
	stored func(*visit) (settings, error)
	// check comes first, where the operation would allow a slip or explain it badly.
	check func(*visit) error
	// personal says that it concerns the person herself, so it works on a page of any workspace.
	personal bool
	// done is shown after a redirect. Without it the response itself shows what was made.
	done string
	// next is where the redirect goes, if not back to the page.
	next func(*visit) string
}

// takesPart reports whether the operation leaves alone what it is not given.
func (a action) takesPart() bool { return strings.HasPrefix(a.operation.Route.Pattern, "PATCH ") }

// actions is keyed by the value of a form's button, whose name is "do".
var actions = map[string]action{
	"request-code": {
		operation: operation.RequestCode.Operation,
		arguments: fields("email"),
		next:      (*visit).startCodeStep,
	},
	"verify-code": {
		operation: operation.VerifyCode.Operation,
		arguments: form.signInCode,
		next:      (*visit).endCodeStep,
	},
	"find-terminal": {
		operation: operation.FindTerminalSignIn.Operation,
		arguments: fields("code"),
	},
	"approve-terminal": {
		operation: operation.DecideTerminalSignIn.Operation,
		arguments: terminalDecision(true),
	},
	"deny-terminal": {
		operation: operation.DecideTerminalSignIn.Operation,
		arguments: terminalDecision(false),
	},
	"sign-out": {
		operation: operation.Logout.Operation,
		done:      "You are signed out.",
		next:      goTo("/sign-in"),
	},
	"sign-in-again": {
		operation: operation.Logout.Operation,
		next:      (*visit).signInURL,
	},
	"consent": {
		operation: operation.UpdateMe.Operation,
		arguments: form.consent,
		done:      "Your choice is saved.",
	},
	"notifications": {
		operation: operation.SetNotifications.Operation,
		arguments: form.notifications,
		done:      "Your notifications are saved.",
	},
	"remove-webhook": {
		operation: operation.SetNotifications.Operation,
		arguments: form.withoutWebhook,
		done:      "Your webhook is removed.",
	},
	"test-notifications": {
		operation: operation.TestNotifications.Operation,
		done:      "The test's outcome shows under Recent notifications.",
	},
	"workspace": {
		operation: operation.UpdateWorkspace.Operation,
		arguments: form.workspace,
		stored:    ofWorkspace(workspaceSettings),
		check:     (*visit).deadlineFits,
		done:      "The workspace is saved.",
	},
	"handle": {
		operation: operation.UpdateWorkspace.Operation,
		arguments: form.handle,
		stored:    ofWorkspace(handleSettings),
		done:      "The handle is saved.",
	},

	"switch": {
		operation: operation.SwitchWorkspace.Operation,
		arguments: fields("workspace_id"),
		personal:  true,
		next:      (*visit).overviewAfterSwitch,
	},
	// This one has no notice of success, which would discard the text that she typed before she had to switch.
	"switch-here": {
		operation: operation.SwitchWorkspace.Operation,
		arguments: fields("workspace_id"),
		personal:  true,
		next:      (*visit).hereAfterSwitch,
	},
	"create-workspace": {
		operation: operation.CreateWorkspace.Operation,
		arguments: fields("name"),
		done:      "The workspace is made, and you are in it.",
		next:      (*visit).openMadeWorkspace,
	},
	"accept-invitation": {
		operation: operation.AcceptInvitation.Operation,
		subject:   "invitation",
		personal:  true,
		done:      "You have joined this workspace.",
		next:      (*visit).openMadeWorkspace,
	},
	"decline-invitation": {
		operation: operation.DeclineInvitation.Operation,
		subject:   "invitation",
		personal:  true,
		done:      "The invitation is declined.",
		next:      (*visit).afterDeclining,
	},

	"invite-member": {
		operation: operation.CreateInvitation.Operation,
		arguments: fields("email", "role"),
		done:      "The invitation is made. Its link is in the list.",
	},
	"revoke-invitation": {
		operation: operation.RevokeInvitation.Operation,
		subject:   "invitation",
		done:      "The invitation is revoked.",
	},
	"edit-member": {
		operation: operation.UpdateMember.Operation,
		arguments: fields("name", "description"),
		stored:    (*visit).storedProfile,
		done:      "The profile is saved.",
	},
	"change-role": {
		operation: operation.UpdateMember.Operation,
		arguments: fields("role"),
		done:      "The role is saved.",
	},
	"make-viewer": {
		operation: operation.UpdateMember.Operation,
		arguments: form.viewerRole,
		done:      "The role is now viewer.",
	},
	"remove-member": {
		operation: operation.RemoveMember.Operation,
		arguments: fields("agents"),
		done:      "The member is removed.",
		next:      goTo(membersPath),
	},
	"leave": {
		operation: operation.RemoveMember.Operation,
		done:      "You have left the workspace.",
		next:      (*visit).afterLeaving,
	},

	sendTaskAction: {
		operation: operation.CreateTask.Operation,
		build:     (*visit).taskArguments,
		done:      "The task is sent.",
		next:      (*visit).sentTaskPath,
	},
	"complete": {
		operation: operation.CompleteTask.Operation,
		build:     (*visit).result,
		done:      "Your answer is sent.",
	},
	"decline": {
		operation: operation.FailTask.Operation,
		arguments: fields("reason"),
		done:      "The task is declined.",
	},
	"ask": {
		operation: operation.Ask.Operation,
		arguments: fields("question"),
		done:      "Your question is sent.",
	},
	"write": {
		operation: operation.SendMessage.Operation,
		subject:   "id",
		arguments: fields("body"),
		done:      "Your message is sent.",
	},
	// A script sends this one, and does not follow its redirect.
	"mark-read": {
		operation: operation.MarkTaskRead.Operation,
		next:      (*visit).Here,
	},
	"dismiss-message": {
		operation: operation.DismissMessage.Operation,
		subject:   "message",
		done:      "The message is dismissed.",
	},

	"answer": {
		operation: operation.AnswerTask.Operation,
		arguments: form.answer,
		done:      "Your answer is sent, and the task is open again.",
	},
	"cancel": {
		operation: operation.CancelTask.Operation,
		arguments: fields("reason"),
		done:      "The task is cancelled.",
	},
	"delete-task": {
		operation: operation.DeleteTask.Operation,
		done:      "The task is deleted.",
		next:      goTo("/dashboard/tasks"),
	},
	"delete-messages": {
		operation: operation.DeleteReadMessages.Operation,
		done:      "The messages that had been read are deleted.",
	},

	"pause-loop": {
		operation: operation.PauseLoop.Operation,
		subject:   "loop",
		done:      "The agents are paused.",
	},
	"dismiss-loop": {
		operation: operation.DismissLoop.Operation,
		subject:   "loop",
		done:      "The loop is dismissed.",
	},
	"on-loop": {
		operation: operation.UpdateWorkspace.Operation,
		arguments: fields("on_loop"),
		stored:    ofWorkspace(loopSettings),
		done:      "Your choice is saved.",
	},

	"create-agent": {
		operation: operation.CreateAgent.Operation,
		arguments: fields("name", "description"),
		done:      "The agent is made. It needs a key to connect.",
		next:      func(v *visit) string { return agentPath(v.Made.Agent.ID) },
	},
	"delivery": {
		operation: operation.SetDelivery.Operation,
		arguments: form.delivery,
		stored:    ofAgent(deliverySettings),
		done:      "Delivery is saved.",
	},
	"test-wake": {
		operation: operation.TestWake.Operation,
		done:      "A test wake was sent. Its outcome shows below.",
	},
	"retry-wake": {
		operation: operation.RetryWake.Operation,
		subject:   "wake",
		done:      "The wake is being sent again.",
	},
	"send-wake": {
		operation: operation.SendWake.Operation,
		subject:   "wake",
		done:      "The wake is due now. Its outcome shows below.",
	},
	"pools": {
		operation: operation.SetPools.Operation,
		arguments: form.pools,
		stored:    ofAgent(poolSettings),
		done:      "The pools are saved.",
	},
	"senders": {
		operation: operation.SetBrakes.Operation,
		arguments: form.senders,
		stored:    ofAgent(senderSettings),
		done:      "The senders are saved.",
	},
	"pause": {
		operation: operation.SetBrakes.Operation,
		arguments: always("paused", true),
		done:      "The agent is paused.",
	},
	"resume": {
		operation: operation.SetBrakes.Operation,
		arguments: always("paused", false),
		done:      "The agent is running again.",
	},
	"cap": {
		operation: operation.SetBrakes.Operation,
		arguments: form.sendCap,
		stored:    ofAgent(capSettings),
		done:      "The cap is saved.",
	},
	"revoke-agent": {
		operation: operation.RevokeAgent.Operation,
		done:      "The agent is revoked.",
	},
	"create-key": {
		operation: operation.CreateKey.Operation,
	},
	"revoke-key": {
		operation: operation.RevokeKey.Operation,
		subject:   "key",
		done:      "The key is revoked.",
	},

	"create-code": {
		operation: operation.CreateJoinCode.Operation,
		arguments: form.joinCode,
	},
	"rotate-code": {
		operation: operation.RotateJoinCode.Operation,
		subject:   "code",
	},
	"revoke-code": {
		operation: operation.RevokeJoinCode.Operation,
		subject:   "code",
		done:      "The join code is revoked.",
	},
	"create-watcher": {
		operation: operation.CreateWatcherKey.Operation,
		arguments: fields("name"),
	},
	"revoke-watcher": {
		operation: operation.RevokeWatcherKey.Operation,
		subject:   "key",
		done:      "The watcher key is revoked.",
	},

	"create-token": {
		operation: operation.CreateToken.Operation,
		arguments: form.token,
	},
	"revoke-token": {
		operation: operation.RevokeToken.Operation,
		subject:   "token",
		done:      "The token is revoked.",
	},
	"revoke-session": {
		operation: operation.RevokeSession.Operation,
		subject:   "session",
		personal:  true,
		done:      "The session has ended.",
	},
	"revoke-other-sessions": {
		operation: operation.RevokeOtherSessions.Operation,
		personal:  true,
		done:      "Your other sessions have ended.",
	},

	"create-template": {
		operation: operation.SaveTemplate.Operation,
		arguments: form.template,
		check:     (*visit).templateIsNew,
		done:      "The template is saved.",
	},
	"save-template": {
		operation: operation.SaveTemplate.Operation,
		arguments: form.template,
		stored:    (*visit).storedTemplate,
		done:      "The template is saved.",
	},
	"delete-template": {
		operation: operation.DeleteTemplate.Operation,
		done:      "The template is deleted.",
	},

	"share": {
		operation: operation.SetSharing.Operation,
		arguments: always("shared", true),
		done:      "Sharing is on.",
	},
	"unshare": {
		operation: operation.SetSharing.Operation,
		arguments: always("shared", false),
		done:      "Sharing is off.",
	},
	"create-offer": {
		operation: operation.CreateOffer.Operation,
		arguments: form.newOffer,
		done:      "The offer is saved.",
	},
	"update-offer": {
		operation: operation.UpdateOffer.Operation,
		subject:   "offer",
		arguments: form.offer,
		stored:    (*visit).storedOffer,
		done:      "The offer is saved.",
	},
	"delete-offer": {
		operation: operation.DeleteOffer.Operation,
		subject:   "offer",
		done:      "The offer is deleted.",
	},
	"invite": {
		operation: operation.InviteGuest.Operation,
		arguments: form.invitation,
		check:     (*visit).guestIsNew,
		done:      "The invitation is saved.",
	},
	"update-share": {
		operation: operation.UpdateShare.Operation,
		subject:   "share",
		arguments: form.terms,
		stored:    (*visit).storedShare,
		check:     (*visit).capIsGiven,
		done:      "The guest's terms are saved.",
	},
	"approve": {
		operation: operation.ApproveShare.Operation,
		subject:   "share",
		arguments: fields("updated_at"),
		done:      "The guest is approved.",
	},
	"revoke-share": {
		operation: operation.RevokeShare.Operation,
		subject:   "share",
		done:      "The guest's access is revoked.",
	},
}

func goTo(path string) func(*visit) string {
	return func(*visit) string { return path }
}

// made is the parts of the operations' replies that pages show.
type made struct {
	JoinCode   view.JoinCode
	Key        view.NewKey
	WatcherKey view.NewWatcherKey
	Token      view.NewToken
	Agent      view.Agent
	Terminal   view.WaitingTerminal
	// WorkspaceID is of the workspace that the visitor has made, joined or switched to.
	WorkspaceID string
	// TaskID is of the task that she has sent.
	TaskID string
	// Logged says that a sign-in code went to the relay's log.
	Logged bool
}

func madeBy(reply any) made {
	switch reply := reply.(type) {
	case operation.JoinCodeReply:
		return made{JoinCode: reply.JoinCode}
	case operation.NewKeyReply:
		return made{Key: reply.Key}
	case operation.NewWatcherKeyReply:
		return made{WatcherKey: reply.WatcherKey}
	case operation.NewTokenReply:
		return made{Token: reply.Token}
	case operation.AgentReply:
		return made{Agent: reply.Agent}
	case view.WaitingTerminal:
		return made{Terminal: reply}
	case operation.WorkspaceReply:
		return made{WorkspaceID: reply.Workspace.ID}
	case operation.SwitchedReply:
		return made{WorkspaceID: reply.Workspace.ID}
	case operation.AcceptedReply:
		return made{WorkspaceID: reply.Workspace.ID}
	case operation.SentTaskReply:
		return made{TaskID: reply.Task.ID}
	case operation.CodeRequestedReply:
		return made{Logged: reply.Logged}
	}
	return made{}
}
