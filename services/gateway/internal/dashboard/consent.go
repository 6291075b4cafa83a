package dashboard

import (
	"encoding/base64"
	"html/template"
	"slices"
	"unicode/utf8"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// consentPage asks whether an OAuth client may act as one of the visitor's agents.
type consentPage struct {
	// Refusal says why the client or its redirect is not known. She is then sent nowhere.
	Refusal string
	Asked   operation.AuthorizationReply
	// Agents are her own that are not revoked.
	Agents []listedAgent
	// WayBack leads to the client, with the code once she has approved, and until then with a refusal.
	// Auth has vetted it, and it can have an app's scheme, which a template would otherwise blank.
	WayBack template.URL
}

var errBrokenRequest = fault.Invalid.New("invalid_request", "The link is cut short, or has no client's request in it.")

func loadConsent(v *visit) (any, error) {
	if approved := v.Made.Approval.RedirectURL; approved != "" {
		// Browsers hold a form's redirects to form-action, even those that the client then makes. A refresh is free.
		v.w.Header().Set("Refresh", "0; url="+approved)
		return consentPage{WayBack: template.URL(approved)}, nil //nolint:gosec // see WayBack
	}

	query, err := v.authorizationQuery()
	if err != nil {
		return v.refuseConsent(err)
	}
	asked, err := ask(v, operation.CheckAuthorization, &authv1.CheckAuthorizationRequest{
		Origin: v.Origin(),
		Query:  query,
	})
	if err != nil {
		return v.refuseConsent(err)
	}
	agents, err := v.agents()
	if err != nil {
		return nil, err
	}
	if asked.Problem != "" {
		v.status = int(fault.Invalid)
	}
	return consentPage{
		Asked:   asked,
		Agents:  slices.DeleteFunc(agents, func(agent listedAgent) bool { return !v.mayConnect(agent) }),
		WayBack: template.URL(asked.RefusalURL), //nolint:gosec // see WayBack
	}, nil
}

func (v *visit) mayConnect(agent listedAgent) bool {
	return agent.RevokedAt == nil && agent.Member != nil && agent.Member.ID == v.person.GetMemberId()
}

// refuseConsent shows what is wrong with the client's request. The page for errors has the other failures.
func (v *visit) refuseConsent(err error) (any, error) {
	refusal := fault.Public(v.r.Context(), v.desk.Relay.Log, "check a client's request", err)
	if refusal.Kind != fault.Invalid && refusal.Kind != fault.NotFound {
		return nil, refusal
	}
	v.status = int(refusal.Kind)
	v.Problem = ""
	return consentPage{Refusal: refusal.Message}, nil
}

// authorizationQuery returns the query that the client has sent to the authorization endpoint.
func (v *visit) authorizationQuery() (string, error) {
	if !v.desk.Edge.OffersOAuth(v.r) {
		return "", caller.ErrNoOAuth
	}
	query, err := base64.RawURLEncoding.DecodeString(v.Query("request"))
	if err != nil || len(query) == 0 || !utf8.Valid(query) {
		return "", errBrokenRequest
	}
	return string(query), nil
}

// approval reads the consent page's form. An agent that she has picked counts, whatever name she typed before.
func (v *visit) approval() (arguments, error) {
	query, err := v.authorizationQuery()
	if err != nil {
		return nil, err
	}
	if agentID := v.submitted.text("agent_id"); agentID != "" {
		return arguments{"query": query, "agent_id": agentID}, nil
	}
	if v.submitted.text("name") == "" {
		return nil, input.Refuse("name", "must be filled in")
	}
	return arguments{"query": query, "name": v.submitted.text("name")}, nil
}

// signInAsAnother is the sign-in page, which leads back here in whichever workspace the next person has.
func (v *visit) signInAsAnother() string {
	return withQuery("/sign-in", "next", v.With(caller.WorkspaceParameter, ""))
}
