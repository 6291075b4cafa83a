package dashboard

import "github.com/replyslip-go/replyslip/services/gateway/internal/operation"

// agentActions make agents, set how they are woken, and hold them back.
var agentActions = map[string]action{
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
	"describe-agent": {
		operation: operation.SetBrakes.Operation,
		arguments: form.agentProfile,
		stored:    ofAgent(agentProfileSettings),
		done:      "What it does is saved.",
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
	"approve-client": {
		operation: operation.ApproveAuthorization.Operation,
		build:     (*visit).approval,
	},
	"disconnect": {
		operation: operation.Disconnect.Operation,
		subject:   "connection",
		done:      "The app is disconnected.",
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
}
