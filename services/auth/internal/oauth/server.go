// Package oauth implements OAuthService: an OAuth 2.1 server, through which a member lets a client act as her agent.
//
// An approval is a connection. It begins as a code, which the client trades for its first tokens, and it lasts for as
// long as the client refreshes them. Ending it deletes its row, and so all its tokens.
package oauth

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/auth/internal/agents"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauthclient"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

const (
	day = 24 * time.Hour

	codeLifetime   = 5 * time.Minute
	accessLifetime = time.Hour
	// idleLifetime is how long a connection lasts after its last refresh.
	idleLifetime = 30 * day
	// raceWindow is how long a spent refresh token still works, for a refresh that raced another or lost its reply.
	raceWindow = time.Minute

	newClientLifetime = 7 * day
	// usedClientLifetime outlasts a connection, because a client comes back with the id that it has kept.
	usedClientLifetime = 90 * day
)

// The events that are counted. Those that end a connection are also the reasons in the audit log.
const (
	registered     = "registered"
	documentFailed = "document_failed"
	approved       = "approved"
	connected      = "connected"
	refreshed      = "refreshed"
	refused        = "refused"
	disconnected   = "disconnected"
	revoked        = "revoked"
	codeReused     = "code_reused"
	refreshReused  = "refresh_token_reused"
)

// Server implements OAuthService. Pass it through NewServer.
type Server struct {
	authv1.UnimplementedOAuthServiceServer
	service.Host
	Store     *store.Store
	Changes   change.Runner
	Agents    *agents.Server
	Documents *oauthclient.Documents
	Events    *prometheus.CounterVec

	endpoints http.Handler
}

// NewCounter returns the counter of OAuth's events.
func NewCounter(metrics prometheus.Registerer) *prometheus.CounterVec {
	events := promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_oauth_events_total",
		Help: "What has happened to OAuth clients and connections.",
	}, []string{"event"})
	// Each series starts at zero, so that its first event shows as an increase.
	for _, event := range []string{
		registered, documentFailed, approved, connected, refreshed, refused, disconnected, revoked, codeReused,
		refreshReused,
	} {
		events.WithLabelValues(event)
	}
	return events
}

func (s *Server) count(event string) {
	s.Events.WithLabelValues(event).Inc()
}
