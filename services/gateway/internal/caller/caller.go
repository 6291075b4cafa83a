// Package caller finds out whom a request of REST or the dashboard is from, by the credential that it shows.
package caller

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// SessionCookie holds a person's session.
const SessionCookie = "replyslip_session"

// Credential is what a request must show for an operation.
type Credential int

// The credentials. Auth proves the first four here, and judges the next two within the operation.
const (
	Session Credential = iota
	SessionOrToken
	SessionTokenOrAgentKey
	WatcherKey
	SessionIfAny
	JoinCode
	None
)

// String is the credential's name in the reference.
func (c Credential) String() string {
	return map[Credential]string{
		Session:                "cookie",
		SessionOrToken:         "cookie or token",
		SessionTokenOrAgentKey: "cookie, token or agent key",
		WatcherKey:             "watcher key",
		SessionIfAny:           "cookie, if any",
		JoinCode:               "join code",
		None:                   "none",
	}[c]
}

// CredentialFor returns the credential that an operation takes outside MCP. It follows from who may ask.
func CredentialFor(op *operation.Operation) Credential {
	switch {
	case op.Rule().Admits(permission.Watcher):
		return WatcherKey
	case op.Route.TakesAgentKey:
		return SessionTokenOrAgentKey
	case op.Rule().Admits(permission.Token):
		return SessionOrToken
	case !op.Rule().Admits(permission.Visitor):
		return Session
	case op.Shows == operation.SessionIfAny:
		return SessionIfAny
	case op.Shows == operation.JoinCode:
		return JoinCode
	}
	return None
}

var (
	errNoWatcherKey = fault.Unauthorized.New("unauthorized",
		"The watcher key is missing, unknown to this relay, or revoked. "+
			"The workspace's owner can make a new one (rsw_...).")
	errNoJoinCode = fault.Unauthorized.New("invalid_join_code",
		"Send a join code in the header Authorization: Bearer rjc_...")
)

// Desk receives the callers of one gateway.
type Desk struct {
	Relay       *operation.Relay
	Edge        edge.Config
	TokenChecks TokenChecks
	// ForPages refuses API tokens, which only REST takes.
	ForPages bool
}

// Identify returns whom the request is from, by the credential that op takes.
func (d Desk) Identify(r *http.Request, op *operation.Operation) (*principal.Principal, error) {
	switch CredentialFor(op) {
	case Session, SessionOrToken:
		// Where only a session will do, package permission tells a token why.
		return d.identifyPerson(r)
	case SessionTokenOrAgentKey:
		return d.IdentifyAgentOrPerson(r)
	case WatcherKey:
		return d.authenticate(r.Context(), principal.Watcher, edge.Bearer(r), errNoWatcherKey)
	case SessionIfAny:
		return d.identifyBySessionIfAny(r)
	case JoinCode:
		if edge.Bearer(r) == "" {
			return nil, errNoJoinCode
		}
		return d.visitor(r, edge.Bearer(r)), nil
	}
	return d.visitor(r, ""), nil
}

// authenticate gives the same refusal for a secret that is missing and for one that auth does not know.
func (d Desk) authenticate(
	ctx context.Context,
	kind principal.Kind,
	secret string,
	refusal error,
) (*principal.Principal, error) {
	if secret == "" {
		return nil, refusal
	}
	holder, err := d.Relay.Directory.Authenticate(ctx, kind, secret)
	if fault.Is(err, "unauthorized") {
		return nil, refusal
	}
	if err != nil {
		return nil, fmt.Errorf("authenticate: %w", err)
	}
	return holder, nil
}

func (d Desk) visitor(r *http.Request, unchecked string) *principal.Principal {
	return &principal.Principal{
		Kind:                principal.Visitor,
		ClientIp:            d.Edge.ClientIP(r),
		UncheckedCredential: unchecked,
		Via:                 programOf(r),
	}
}

// programOf tells the CLI from a browser, which is what any other program counts as.
func programOf(r *http.Request) string {
	if strings.HasPrefix(r.UserAgent(), "replyslip-cli/") {
		return principal.ViaCLI
	}
	return principal.ViaBrowser
}

func sessionToken(r *http.Request) string {
	cookie, err := r.Cookie(SessionCookie)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// NewCall describes the request to an operation. A session that the operation opens or ends goes into the cookie.
func (d Desk) NewCall(w http.ResponseWriter, r *http.Request) *operation.Call {
	origin := d.Edge.Origin(r)
	return &operation.Call{
		Relay:  d.Relay,
		Origin: origin,
		KeepSession: func(token string, seconds int) {
			if token == "" {
				seconds = -1 // which deletes a cookie
			}
			http.SetCookie(w, &http.Cookie{
				Name:     SessionCookie,
				Value:    token,
				Path:     "/",
				MaxAge:   seconds,
				HttpOnly: true,
				SameSite: http.SameSiteLaxMode,
				Secure:   !strings.HasPrefix(origin, "http://"),
			})
		},
	}
}
