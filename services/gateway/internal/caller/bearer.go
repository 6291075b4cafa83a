package caller

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
)

var errNoAgent = fault.Unauthorized.New("unauthorized", "The request shows no credential of an agent's.")

// IdentifyAgent returns the agent that the request's bearer proves. recipient is the agent that the call is about to
// send to, or "". If the error has the code unauthorized, answer with ChallengeAgent.
func (d Desk) IdentifyAgent(ctx context.Context, r *http.Request, recipient string) (*principal.Principal, error) {
	if !ShowsAgent(r) {
		return nil, errNoAgent
	}
	agent, err := d.Relay.Directory.AuthenticateSender(ctx, edge.Bearer(r), recipient)
	if err != nil {
		return nil, fmt.Errorf("authenticate: %w", err)
	}
	if err := d.checkTokenOrigin(r, agent); err != nil {
		return nil, err
	}
	return agent, nil
}

// ShowsAgent reports whether the request's bearer has the form of an agent key or an OAuth access token.
func ShowsAgent(r *http.Request) bool {
	return strings.HasPrefix(edge.Bearer(r), principal.AgentKeyMark) || showsAccessToken(r)
}

// ChallengeAgent words the 401 of a request that proves no agent. It sets the header WWW-Authenticate, and returns
// the refusal, which the adapter writes in its own form.
func (d Desk) ChallengeAgent(w http.ResponseWriter, r *http.Request) *fault.Error {
	description := whatWasSent(r) + " Send the header Authorization: Bearer rsk_... " +
		"To get a key, ask the workspace's owner for a join code (rjc_...) " +
		"and register with it at POST /api/v1/agents/register."
	offersOAuth := d.OffersOAuthTo(r)
	if offersOAuth && showsAccessToken(r) {
		description = errDeadAccessToken.Message
	}
	challenge := fmt.Sprintf(`Bearer error="invalid_token", error_description=%q`, description)
	if offersOAuth {
		challenge += fmt.Sprintf(", resource_metadata=%q", d.Edge.Origin(r)+ResourceMetadataPath+r.URL.EscapedPath())
	}
	w.Header().Set("WWW-Authenticate", challenge)
	return fault.Unauthorized.New("unauthorized", "%s", description)
}

// whatWasSent names the mistake in a request that proves no agent.
func whatWasSent(r *http.Request) string {
	credential := edge.Bearer(r)
	switch {
	case strings.HasPrefix(credential, principal.AgentKeyMark):
		return "This relay does not know that agent key, or it was revoked."
	case strings.HasPrefix(r.Header.Get("Authorization"), principal.AgentKeyMark):
		return "The word Bearer is missing before the key."
	case showsAccessToken(r):
		return "That is an OAuth access token, and OAuth is not offered here."
	case strings.HasPrefix(credential, principal.JoinCodeMark):
		return "That is a join code, not an agent key."
	case strings.HasPrefix(credential, principal.WatcherKeyMark):
		return "That is a watcher key, not an agent key."
	case strings.HasPrefix(credential, principal.TokenMark):
		return "That is an API token, which works only under /api/v1. It is not an agent key."
	case credential != "":
		return "The bearer is not an agent key; if it is a variable, it was not expanded."
	}
	return "No agent key was sent."
}
