package caller

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/signedurl"
)

var (
	errDeadAgentKey = fault.Unauthorized.New("unauthorized", "The agent key is unknown to this relay, or revoked.")
	errDeadURL      = fault.Unauthorized.New("unauthorized", "The key for which this URL was made has been revoked.")
	errNoCredential = fault.Unauthorized.New("unauthorized",
		"Send the header Authorization: Bearer with an agent key (rsk_...) or an API token (rst_...), or sign in. "+
			"If the bearer is a variable, check that it was expanded.")
)

// IdentifyAgentOrPerson returns the agent whose key or access token the request shows, or else the person. Beside
// those, as beside an API token, the cookie counts for nothing.
func (d Desk) IdentifyAgentOrPerson(r *http.Request) (*principal.Principal, error) {
	bearer := edge.Bearer(r)
	switch {
	case strings.HasPrefix(bearer, principal.AgentKeyMark) && !d.ForPages:
		return d.authenticate(r.Context(), principal.Agent, bearer, errDeadAgentKey)
	case showsAccessToken(r) && !d.ForPages:
		agent, err := d.IdentifyAgent(r.Context(), r, "")
		if fault.Is(err, "unauthorized") {
			return nil, errDeadAccessToken
		}
		return agent, err
	case showsToken(r) || sessionToken(r) != "":
		return d.identifyPerson(r)
	}
	return nil, errNoCredential
}

// IdentifyByURL returns the agent for which a signed URL acts, if its key still stands.
func (d Desk) IdentifyByURL(ctx context.Context, r *http.Request, grant signedurl.Grant) (*principal.Principal, error) {
	agent, err := d.Relay.Directory.AuthenticateHash(ctx, principal.Agent, grant.KeyHash[:])
	if fault.Is(err, "unauthorized") {
		return nil, errDeadURL
	}
	if err != nil {
		return nil, fmt.Errorf("authenticate: %w", err)
	}
	if err := d.checkTokenOrigin(r, agent); err != nil {
		return nil, err
	}
	return agent, nil
}
