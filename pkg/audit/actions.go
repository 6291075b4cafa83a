package audit

// Action is a kind of change. Its name is a noun, a dot, and what happened to that, such as agent.revoked.
type Action struct {
	Name string
	// Target is the kind of thing that the change is made to.
	Target string
	// Phrase follows the actor's name in a sentence. The target's name replaces its %s, if it has one.
	Phrase string
}

// Actions lists every action, in the order of the manual.
var Actions []Action

func declare(name, target, phrase string) Action {
	action := Action{Name: name, Target: target, Phrase: phrase}
	Actions = append(Actions, action)
	return action
}

// PhraseOf returns the phrase of the named action. That of a newer release gets a plain one.
func PhraseOf(name string) string {
	for _, action := range Actions {
		if action.Name == name {
			return action.Phrase
		}
	}
	return "did " + name + " to %s"
}

// Signing in, and a person's own credentials.
var (
	SignedIn           = declare("session.signed_in", "member", "signed in")
	SignedOut          = declare("session.signed_out", "member", "signed out")
	SwitchedIn         = declare("session.switched", "member", "came over from another workspace")
	SessionEnded       = declare("session.ended", "session", "ended a session")
	OtherSessionsEnded = declare("session.others_ended", "session", "ended all other sessions")
	TokenCreated       = declare("token.created", "token", "made the API token %s")
	TokenRevoked       = declare("token.revoked", "token", "revoked the API token %s")
)

// Single sign-on, and terminals that a browser approves.
var (
	AccountTied      = declare("account.tied", "member", "tied the account to single sign-on")
	AccountUntied    = declare("account.untied", "member", "untied the account of %s from single sign-on")
	AddressChanged   = declare("account.address_changed", "member", "got a new address from single sign-on")
	TerminalApproved = declare("terminal.approved", "terminal", "approved a sign-in from the terminal %s")
	TerminalDenied   = declare("terminal.denied", "terminal", "denied a sign-in from the terminal %s")
)

// Members.
var (
	InvitationCreated  = declare("invitation.created", "invitation", "invited %s")
	InvitationRevoked  = declare("invitation.revoked", "invitation", "revoked the invitation of %s")
	InvitationAccepted = declare("invitation.accepted", "invitation", "accepted the invitation of %s")
	InvitationDeclined = declare("invitation.declined", "invitation", "ended the invitation of %s, who declined")
	MemberUpdated      = declare("member.updated", "member", "changed the member %s")
	MemberRoleChanged  = declare("member.role_changed", "member", "changed the role of %s")
	MemberRemoved      = declare("member.removed", "member", "removed the member %s")
	MemberLeft         = declare("member.left", "member", "left the workspace")
)

// A member's own notifications.
var (
	NotificationsChanged = declare("notifications.changed", "member", "changed the notifications of %s")
	NotificationsTested  = declare("notifications.tested", "member", "tested the notifications of %s")
)

// The workspace and its settings.
var (
	WorkspaceCreated = declare("workspace.created", "workspace", "made the workspace %s")
	WorkspaceUpdated = declare("workspace.updated", "workspace", "changed the settings of the workspace %s")
	PlanChanged      = declare("workspace.plan_changed", "workspace", "changed the plan of the workspace %s")
	LoopDismissed    = declare("loop.dismissed", "loop", "dismissed a warning about a loop")
)

// Agents and their credentials. The target of a key's action is its agent.
var (
	AgentCreated      = declare("agent.created", "agent", "made the agent %s")
	AgentRegistered   = declare("agent.registered", "agent", "registered with a join code")
	AgentUpdated      = declare("agent.updated", "agent", "changed the agent %s")
	AgentPaused       = declare("agent.paused", "agent", "paused the agent %s")
	AgentResumed      = declare("agent.resumed", "agent", "resumed the agent %s")
	AgentRevoked      = declare("agent.revoked", "agent", "revoked the agent %s")
	DeliveryChanged   = declare("agent.delivery_changed", "agent", "changed how the agent %s is woken")
	SendersChanged    = declare("agent.senders_changed", "agent", "changed who may send to the agent %s")
	KeyCreated        = declare("key.created", "agent", "made a key for the agent %s")
	KeyRevoked        = declare("key.revoked", "agent", "revoked a key of the agent %s")
	JoinCodeCreated   = declare("join_code.created", "join_code", "made the join code %s")
	JoinCodeRevoked   = declare("join_code.revoked", "join_code", "revoked the join code %s")
	WatcherKeyCreated = declare("watcher_key.created", "watcher_key", "made the watcher key %s")
	WatcherKeyRevoked = declare("watcher_key.revoked", "watcher_key", "revoked the watcher key %s")
)

// OAuth connections. The target is the agent, and the details name the client.
var (
	ConnectionApproved = declare("connection.approved", "agent", "let an app act as the agent %s")
	ConnectionEnded    = declare("connection.ended", "agent", "ended a connection of the agent %s")
)

// Sharing.
var (
	AgentShared   = declare("agent.shared", "agent", "turned sharing on for the agent %s")
	AgentUnshared = declare("agent.unshared", "agent", "turned sharing off for the agent %s")
)

// Offers and shares. Their details name the agent.
var (
	OfferCreated  = declare("offer.created", "offer", "made the offer %s")
	OfferUpdated  = declare("offer.updated", "offer", "changed the offer %s")
	OfferDeleted  = declare("offer.deleted", "offer", "deleted the offer %s")
	ShareInvited  = declare("share.invited", "share", "invited the guest %s")
	ShareUpdated  = declare("share.updated", "share", "changed the terms of the guest %s")
	ShareApproved = declare("share.approved", "share", "approved the guest %s")
	ShareRevoked  = declare("share.revoked", "share", "revoked the access of the guest %s")
)

// Templates.
var (
	TemplateCreated = declare("template.created", "template", "made the template %s")
	TemplateUpdated = declare("template.updated", "template", "changed the template %s")
	TemplateDeleted = declare("template.deleted", "template", "deleted the template %s")
)

// Schedules. A tick writes no entry, since nobody has done anything. The schedule's runs show it.
var (
	ScheduleCreated = declare("schedule.created", "schedule", "made the schedule %s")
	ScheduleUpdated = declare("schedule.updated", "schedule", "changed the schedule %s")
	SchedulePaused  = declare("schedule.paused", "schedule", "paused the schedule %s")
	ScheduleResumed = declare("schedule.resumed", "schedule", "resumed the schedule %s")
	ScheduleRun     = declare("schedule.run", "schedule", "ran the schedule %s")
	ScheduleDeleted = declare("schedule.deleted", "schedule", "deleted the schedule %s")
)

// What a person does to tasks and wakes. A task has no name here, because its title is its sender's text.
var (
	TaskSent        = declare("task.sent", "task", "sent the task %s")
	TaskAsked       = declare("task.asked", "task", "asked a question in the task %s")
	TaskCompleted   = declare("task.completed", "task", "completed the task %s")
	TaskDeclined    = declare("task.declined", "task", "declined the task %s")
	MessageSent     = declare("message.sent", "message", "sent the message %s")
	TaskAnswered    = declare("task.answered", "task", "answered a question in the task %s")
	TaskCancelled   = declare("task.cancelled", "task", "cancelled the task %s")
	TaskDeleted     = declare("task.deleted", "task", "deleted the task %s")
	MessagesDeleted = declare("messages.deleted", "workspace", "deleted the messages that had been read")
	WakeTested      = declare("wake.tested", "agent", "sent a test wake to the agent %s")
	WakeRetried     = declare("wake.retried", "agent", "retried a failed wake of the agent %s")
	WakeHurried     = declare("wake.hurried", "agent", "sent a waiting wake to the agent %s at once")
)
