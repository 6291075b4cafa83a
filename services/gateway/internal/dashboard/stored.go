package dashboard

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/channel"
	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// These say what each form edits. A page calls them to show the form, and an action to merge it.

var errDeletedMeanwhile = fault.NotFound.New("not_found",
	"Someone else deleted this after you opened the page, so nothing was saved. "+
		"Your text is in the form for a new one.")

// ofWorkspace returns a reader of some of the workspace's settings.
func ofWorkspace(pick func(view.WorkspaceWithPlan) settings) func(*visit) (settings, error) {
	return func(v *visit) (settings, error) {
		me, err := ask(v, operation.GetMe, &authv1.GetMeRequest{})
		if err != nil {
			return nil, err
		}
		return pick(me.Workspace), nil
	}
}

func workspaceSettings(workspace view.WorkspaceWithPlan) settings {
	span := deadlineOf(workspace.DefaultDeadlineSeconds)
	return settings{
		oneField("Name", "name", workspace.Name),
		{
			label:  "Default deadline",
			fields: url.Values{"default_deadline": {plain(span.Amount)}, "unit": {plain(span.UnitSeconds)}},
			text:   span.String(),
		},
	}
}

func handleSettings(workspace view.WorkspaceWithPlan) settings {
	return settings{oneField("Handle", "handle", workspace.Handle)}
}

func loopSettings(workspace view.WorkspaceWithPlan) settings {
	return settings{oneField("Loops", "on_loop", workspace.OnLoop)}
}

// ofAgent returns a reader of some settings of the agent that the form is about.
func ofAgent(pick func(listedAgent) settings) func(*visit) (settings, error) {
	return func(v *visit) (settings, error) {
		id, err := v.target("id", "id")
		if err != nil {
			return nil, err
		}
		found, err := ask(v, operation.GetAgent, &authv1.GetAgentRequest{Id: id})
		if err != nil {
			return nil, err
		}
		var agent listedAgent
		agent.AgentDetail = found.Agent
		return pick(agent), nil
	}
}

func poolSettings(agent listedAgent) settings {
	return settings{oneField("Pools", "pools", strings.Join(agent.Pools, ", "))}
}

func capSettings(agent listedAgent) settings {
	return settings{oneField("Sends in 24 hours", "daily_send_cap", agent.DailySendCap)}
}

// deliverySettings has the defaults that the form shows for the modes which the agent does not use.
func deliverySettings(agent listedAgent) settings {
	now := agent.Delivery
	var password view.Secret
	if now.Password != nil {
		password = *now.Password
	}
	all := settings{
		oneField("How it is woken", "mode", now.Mode).deciding(),
		oneField("Driver", "driver", cmp.Or(plain(now.Driver), "tmux")).deciding(),
		oneField("Target", "target", cmp.Or(plain(now.Target), agent.Name)),
		oneField("Watcher", "watcher_key_id", now.WatcherKeyID),
		// A secret that was typed for one receiver must not go to another.
		secretField("URL", "url", maskedURL(now)).deciding(),
		oneField("Authentication", "auth", cmp.Or(plain(now.AuthType), "none")).deciding(),
		secretField("Token", "token", maskOf(now.Token)),
		oneField("User name", "username", now.Username),
		secretField("Password", "password", maskOf(password)),
		secretField("Signing secret", "secret", maskOf(now.Secret)),
		secretField("Headers", "headers", strings.Join(rpc.Map(now.Headers, maskedHeader), "\n")),
		oneField("Merge wakes for", "batch_window_ms", now.BatchWindowMs),
		oneField("Format", "format", now.Format),
		oneField("Timeout", "timeout_seconds", now.TimeoutSeconds),
		oneField("Count a redirect as delivered", "accept_redirect", now.AcceptRedirect),
		oneField("It checks every", "poll_interval_seconds", now.PollIntervalSeconds),
	}
	for _, declared := range declaredChannels() {
		all = append(all, channelSettings(declared, now)...)
	}
	return all
}

func channelSettings(declared channel.Channel, now view.Delivery) settings {
	all := settings{oneField(declared.Title+": merge wakes for", declared.Name+".batch_window_ms", now.BatchWindowMs)}
	for _, own := range declared.Fields {
		label := declared.Title + ": " + own.Label
		name := declared.Name + "." + own.Name
		if own.Secret {
			all = append(all, secretField(label, name, maskOf(now.SecretSettings[own.Name])))
		} else {
			all = append(all, oneField(label, name, now.Settings[own.Name]))
		}
	}
	return all
}

func maskedURL(delivery view.Delivery) string {
	if delivery.URL == nil {
		return ""
	}
	return *delivery.URL + "/…" + plain(delivery.URLPathLast4)
}

func maskOf(secret view.Secret) string {
	if !secret.Set {
		return ""
	}
	return "…" + plain(secret.Last4)
}

func maskedHeader(header view.Header) string { return header.Name + ": " + maskOf(header.Value) }

func (f schemaForm) settings() settings {
	return settings{
		oneField("Description", "description", f.Description),
		oneField("Result schema", "result_schema", f.ResultSchema),
		oneField("Input schema", "input_schema", f.InputSchema),
		oneField("Expected files", expectFilesField, f.ExpectFiles),
		oneField("Guests may send files", "accepts_files", f.AcceptsFiles),
	}
}

func (v *visit) storedTemplate() (settings, error) {
	stored, err := v.namedTemplate()
	if fault.Is(err, "not_found") {
		return nil, errDeletedMeanwhile
	}
	if err != nil {
		return nil, err
	}
	return templateForm(stored).settings(), nil
}

func (v *visit) storedOffer() (settings, error) {
	id, err := v.target("id", "id")
	if err != nil {
		return nil, err
	}
	listed, err := ask(v, operation.ListOffers, &tasksv1.ListOffersRequest{Id: id})
	if err != nil {
		return nil, err
	}
	for _, offer := range listed.Offers {
		if offer.ID == v.submitted.Get("offer") {
			return offerForm(offer).settings(), nil
		}
	}
	return nil, errDeletedMeanwhile
}

func shareSettings(share view.Share) settings {
	offers := offerNames(share)
	return settings{
		oneField("Tasks a day", "daily_cap", share.DailyCap),
		{label: "Offers that it may order", fields: url.Values{"offers": offers}, text: strings.Join(offers, ", ")},
	}
}

func (v *visit) storedShare() (settings, error) {
	shares, err := v.shares()
	if err != nil {
		return nil, err
	}
	for _, share := range shares {
		if share.ID == v.submitted.Get("share") {
			return shareSettings(share), nil
		}
	}
	return nil, fault.Missing("guest")
}
