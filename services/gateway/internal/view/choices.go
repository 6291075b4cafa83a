package view

import (
	"github.com/replyslip-go/replyslip/pkg/channel"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/loop"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

// Choices holds the values of the members with a oneof tag, by the names that they have in the OpenAPI document.
var Choices = map[string][]string{
	"ActivityRange": {"24h", "7d", "30d"},
	"CloserKind":    {"agent", "person", "relay"},
	"DeliveryMode":  channel.All.Modes(),
	"FailCode": {
		"declined", "cancelled", "expired", "agent_revoked", "access_revoked", "member_left", "attempts_exhausted",
	},
	"GroupJoin":       {"all", "first", "quorum"},
	"GroupStatus":     {"open", "met", "impossible", "expired"},
	"JoinCodeStatus":  {"pending", "consumed", "expired", "revoked"},
	"OnLoop":          {loop.Warn, loop.Pause},
	"PlanName":        {plan.Free, plan.Unlimited},
	"PlanRefusalCode": {plan.LimitCode},
	"Priority":        {"low", "normal", "high", "urgent"},
	"ProgressState": {
		"pending", "waking", "woken", "wake_deferred", "wake_failed", "watcher_offline", "awaiting_poll",
		"unclaimed", "read", "awaiting_answer", "closed", "scheduled", "retrying",
	},
	"Reachability": {
		directory.Waiting, directory.Push, directory.Offline, directory.Polling, directory.Overdue, directory.Manual,
		directory.Failing,
	},
	"Role":            rpc.Map(permission.Roles(), permission.RoleName),
	"RunOutcome":      {"sent", "skipped", "refused"},
	"ScheduleOverlap": {"skip", "allow"},
	"ScheduleStatus":  {"active", "paused", "stopped"},
	"SessionKind":     {"browser", "cli"},
	"ShareStatus":     {"pending", "approved", "revoked"},
	"SignedInVia":     {"browser", "cli", "token"},
	"TaskStatus":      {"open", "needs_info", "done", "failed"},
	"TokenStatus":     {"active", "expired", "revoked"},
	"WakeOutcome":     {"delivered", "failed", "fetched", "deferred"},
	"WakeReason": {
		"message", "task", "result", "question", "failure", "answer", "cancelled", "reminder", "stalled", "group",
		"test",
	},
	"WakeStatus":      {"pending", "delivered", "failed", "cancelled"},
	"WakeWay":         {wake.ByMail, wake.ByWebhook, wake.TurnedOff, wake.NoMail},
	"WebhookAuthType": {"none", "bearer", "hmac", "headers", "basic"},
	"WebhookFormat":   {wake.OwnFormat, wake.SlackFormat, wake.DiscordFormat},
}
