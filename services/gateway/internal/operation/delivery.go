package operation

import (
	"context"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/channel"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var deliveryOperations = list(GetDelivery, SetDelivery, TestWake, ListWakes, GetWake, RetryWake, SendWake)

var webhookAuth = field.Object("auth",
	field.Text("type").Required().OneOf(view.Choices["WebhookAuthType"]...),
	field.Text("token"),
	field.Text("secret"),
	field.TextMap("headers"),
	field.Text("username"),
	field.Text("password"),
)

// The options of a webhook.
var (
	webhookTimeout = field.Integer("timeout_seconds").Between(1, wake.MaxTimeoutSeconds)
	acceptRedirect = field.Boolean("accept_redirect")
	webhookFormat  = field.Text("format").OneOf(view.Choices["WebhookFormat"]...)
)

// channelSettings returns the input for the fields that channels declare. It is listed only if one declares any.
func channelSettings() field.Input {
	settings := field.TextMap("settings")
	if slices.ContainsFunc(channel.All, func(declared channel.Channel) bool { return len(declared.Fields) > 0 }) {
		return settings
	}
	return settings.Hidden()
}

type DeliveryReply struct {
	Delivery view.Delivery `json:"delivery"`
}

var GetDelivery = forward[*authv1.GetDeliveryRequest](Operation{
	Method: authv1.AgentService_GetDelivery_FullMethodName,
	Route:  Route{Pattern: "GET /agents/{id}/delivery", Notes: "Secrets are masked."},
	Inputs: []field.Input{id},
}, func(res *authv1.GetDeliveryResponse) DeliveryReply {
	return DeliveryReply{Delivery: view.DeliveryOf(res.GetDelivery())}
})

var SetDelivery = declare(Operation{
	Method: authv1.AgentService_SetDelivery_FullMethodName,
	Route:  Route{Pattern: "PUT /agents/{id}/delivery", Notes: "See Delivery below.", Body: TextBody},
	Inputs: []field.Input{
		id,
		// herdr is an older spelling of local, which has its target in pane.
		field.Text("mode").Required().OneOf(append(channel.All.Modes(), "herdr")...),
		field.Text("driver"),
		field.Text("target"),
		field.Text("pane"),
		field.Text("url"),
		webhookAuth,
		webhookTimeout,
		acceptRedirect,
		webhookFormat,
		field.Text("watcher_key_id"),
		field.Integer("poll_interval_seconds"),
		field.Integer("batch_window_ms"),
		channelSettings(),
	},
}, func(ctx context.Context, call *Call, req *authv1.SetDeliveryRequest) (AgentReply, error) {
	res, err := call.Agents.SetDelivery(ctx, req)
	if err != nil {
		return AgentReply{}, err
	}
	call.rerouteWakes(ctx, &wakesv1.RerouteWakesRequest{AgentId: res.GetAgent().GetId(), DeliverySaved: true})
	return call.showAgent(ctx, res.GetAgent()), nil
})

// rerouteWakes follows a change in how an agent is woken. The change stands even if the dispatcher is down.
func (c *Call) rerouteWakes(ctx context.Context, req *wakesv1.RerouteWakesRequest) {
	ctx, cancel := context.WithTimeout(ctx, sideCallTimeout)
	defer cancel()
	if _, err := c.Wakes.RerouteWakes(ctx, req); err != nil {
		c.Log.WarnContext(ctx, "pending wakes will follow the agent's change when they next fall due", "error", err)
	}
}

var TestWake = forward[*wakesv1.TestWakeRequest](Operation{
	Method: wakesv1.WakeService_TestWake_FullMethodName,
	Route:  Route{Pattern: "POST /agents/{id}/test-wake", Notes: "Sends a real wake. 10 for an agent per 15 minutes."},
	Inputs: []field.Input{id},
}, view.TestWakeOf)

type WakesReply struct {
	Wakes []view.Wake `json:"wakes"`
}

var ListWakes = forward[*wakesv1.ListWakesRequest](Operation{
	Method: wakesv1.WakeService_ListWakes_FullMethodName,
	Route: Route{
		Pattern: "GET /agents/{id}/wakes",
		Notes:   "The newest 20 each of the pending, delivered and failed.",
	},
	Inputs: []field.Input{id},
}, showWakes[*wakesv1.ListWakesResponse])

type WakeReply struct {
	Wake view.Wake `json:"wake"`
}

func showWake[Response interface{ GetWake() *wakesv1.Wake }](res Response) WakeReply {
	return WakeReply{Wake: view.WakeOf(res.GetWake())}
}

var wakeID = field.Text("wake_id").Required()

var GetWake = forward[*wakesv1.GetWakeRequest](Operation{
	Method: wakesv1.WakeService_GetWake_FullMethodName,
	Route: Route{
		Pattern: "GET /agents/{id}/wakes/{wake_id}",
		Notes: "Its status is pending, delivered, failed or cancelled. deferred_reason says why a pending one waits, " +
			"and next_attempt_at until when. attempt_log has its attempts, also those from before a retry.",
	},
	Inputs: []field.Input{id, wakeID},
}, showWake[*wakesv1.GetWakeResponse])

var RetryWake = forward[*wakesv1.RetryWakeRequest](Operation{
	Method: wakesv1.WakeService_RetryWake_FullMethodName,
	Route: Route{
		Pattern: "POST /agents/{id}/wakes/{wake_id}/retry",
		Notes: "Sends a failed wake again under its id, with all its attempts. " +
			"Another status gives 409 wake_not_failed.",
	},
	Inputs: []field.Input{id, wakeID},
}, showWake[*wakesv1.RetryWakeResponse])

var SendWake = forward[*wakesv1.SendWakeRequest](Operation{
	Method: wakesv1.WakeService_SendWake_FullMethodName,
	Route: Route{
		Pattern: "POST /agents/{id}/wakes/{wake_id}/send",
		Notes: "Makes a pending wake's next attempt now. " +
			"Another status gives 409 wake_not_pending, and a paused agent 409 agent_paused.",
	},
	Inputs: []field.Input{id, wakeID},
}, showWake[*wakesv1.SendWakeResponse])
