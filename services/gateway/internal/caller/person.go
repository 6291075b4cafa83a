package caller

import (
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
)

var (
	errNoSession = fault.Unauthorized.New("unauthorized",
		"Sign in first: this route needs the replyslip_session cookie from /api/v1/auth/verify-code. "+
			"Agent keys work only at /api/mcp.")
	errNotToken = fault.Unauthorized.New("unauthorized",
		"The Authorization header holds no API token (rst_...); if it is a variable, it was not expanded. "+
			"Send a token, or the replyslip_session cookie.")
	errAccessToken = fault.Unauthorized.New("unauthorized",
		"An OAuth access token is an agent's, and this route is for people. Send an API token (rst_...), or sign in.")
	errDeadToken = fault.Unauthorized.New("unauthorized",
		"The API token is unknown to this relay, expired or revoked. Sign in to make a new one.")
	errNoBearerWord = fault.Unauthorized.New("unauthorized",
		"The word Bearer is missing before the API token. Send the header Authorization: Bearer rst_...")
	errTokenOnPage = fault.Forbidden.New("forbidden",
		"An API token works only under /api/v1. To see the dashboard, leave the token out and sign in.")
	errTokenIsNoSession = fault.Forbidden.New("forbidden",
		"An API token cannot end a session. To end the token, revoke it.")
)

// showsToken reports whether the request means to show an API token. Its cookie then counts for nothing, so a token
// that has ended never gets the rights of a session. Any other bearer leaves the cookie in force, since a proxy may
// have added it.
func showsToken(r *http.Request) bool {
	return strings.HasPrefix(edge.Bearer(r), principal.TokenMark) ||
		strings.HasPrefix(r.Header.Get("Authorization"), principal.TokenMark)
}

// identifyPerson returns the person whom a request's API token proves, or else its cookie.
func (d Desk) identifyPerson(r *http.Request) (*principal.Principal, error) {
	if showsToken(r) {
		return d.identifyByToken(r)
	}
	if sessionToken(r) == "" && showsAccessToken(r) {
		return nil, errAccessToken
	}
	if sessionToken(r) == "" && showsUnknownBearer(r) {
		return nil, errNotToken
	}
	person, err := d.authenticate(r.Context(), principal.Person, sessionToken(r), errNoSession)
	if err != nil {
		return nil, err
	}
	// Auth proves a person by either secret, and does not know where it stood in the request.
	if person.GetVia() == principal.ViaToken {
		return nil, errNoSession
	}
	return person, nil
}

// showsUnknownBearer reports whether the request has an Authorization header with no secret of the relay's.
func showsUnknownBearer(r *http.Request) bool {
	header := r.Header.Get("Authorization")
	for _, mark := range []string{principal.AgentKeyMark, principal.WatcherKeyMark, principal.JoinCodeMark} {
		if strings.Contains(header, mark) {
			return false
		}
	}
	return header != ""
}

func (d Desk) identifyByToken(r *http.Request) (*principal.Principal, error) {
	if d.ForPages {
		return nil, errTokenOnPage
	}
	if edge.Bearer(r) == "" {
		return nil, errNoBearerWord
	}
	person, err := d.authenticate(r.Context(), principal.Person, edge.Bearer(r), errDeadToken)
	d.TokenChecks.count(err)
	return person, err
}

// identifyBySessionIfAny returns a visitor who shows whatever her cookie holds. It refuses an API token.
func (d Desk) identifyBySessionIfAny(r *http.Request) (*principal.Principal, error) {
	if !showsToken(r) {
		return d.visitor(r, sessionToken(r)), nil
	}
	if _, err := d.identifyByToken(r); err != nil {
		return nil, err
	}
	return nil, errTokenIsNoSession
}

// TokenChecks counts the API tokens that a gateway has accepted and refused. The zero value counts nothing.
type TokenChecks struct {
	byResult *prometheus.CounterVec
}

// NewTokenChecks registers the metric.
func NewTokenChecks(metrics prometheus.Registerer) TokenChecks {
	byResult := promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_token_checks_total",
		Help: "API tokens that requests have shown, by whether they were accepted or refused.",
	}, []string{"result"})
	// A rate needs each series to start at zero.
	byResult.WithLabelValues("accepted")
	byResult.WithLabelValues("refused")
	return TokenChecks{byResult}
}

// count notes one check. A check that auth could not answer says nothing about the token.
func (c TokenChecks) count(err error) {
	if c.byResult == nil {
		return
	}
	switch {
	case err == nil:
		c.byResult.WithLabelValues("accepted").Inc()
	case fault.Is(err, "unauthorized"):
		c.byResult.WithLabelValues("refused").Inc()
	}
}
