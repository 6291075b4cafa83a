package gateway

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/gateway/internal/a2a"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/dashboard"
	"github.com/replyslip-go/replyslip/services/gateway/internal/documents"
	"github.com/replyslip-go/replyslip/services/gateway/internal/downloads"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/oauth"
	"github.com/replyslip-go/replyslip/services/gateway/internal/openapi"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/rest"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
	"github.com/replyslip-go/replyslip/services/gateway/internal/tools"
)

const readyTimeout = 2 * time.Second

// site is all that the public port serves.
type site struct {
	config Config
	host   service.Host
	api    rest.API
	shelf  *downloads.Shelf
}

// routes builds the handler of each route, apart from the pages, the documents and those that grpc-gateway serves.
var routes = map[string]func(site) http.Handler{
	"/api/mcp":                 func(s site) http.Handler { return s.tools() },
	"/api/mcp/compact":         func(s site) http.Handler { return s.compactTools() },
	"/a2a/":                    func(s site) http.Handler { return a2a.Handler(s.api.Desk, s.host.Telemetry) },
	"GET /api/cron/wakes":      func(s site) http.Handler { return s.api.Cron(s.config.CronSecret) },
	"POST /api/cron/wakes":     func(s site) http.Handler { return s.api.Cron(s.config.CronSecret) },
	"GET /api/admin/stats":     func(s site) http.Handler { return s.api.Stats(s.config.StatsKey) },
	"GET /api/v1/unsubscribe":  func(s site) http.Handler { return http.HandlerFunc(s.api.Unsubscribe) },
	"POST /api/v1/unsubscribe": func(s site) http.Handler { return http.HandlerFunc(s.api.Unsubscribe) },
	"GET /api/v1/events":       func(s site) http.Handler { return http.HandlerFunc(s.api.Events) },
	"GET /api/v1/audit/export": func(s site) http.Handler { return http.HandlerFunc(s.api.ExportAudit) },
	"GET /api/v1/openapi.json": func(site) http.Handler { return http.HandlerFunc(openapi.Serve) },
	"GET /cli/{file}":          func(s site) http.Handler { return s.shelf },
	"GET /healthz":             func(site) http.Handler { return http.HandlerFunc(healthy) },
	"GET /readyz":              func(s site) http.Handler { return http.HandlerFunc(s.ready) },

	"POST /api/v1/tools/{name}": func(s site) http.Handler { return s.api.Tools(s.host.Telemetry) },

	"POST /api/v1/files":              func(s site) http.Handler { return http.HandlerFunc(s.api.UploadFile) },
	"GET /api/v1/files/{id}/content":  func(s site) http.Handler { return http.HandlerFunc(s.api.DownloadFile) },
	"PUT /api/v1/files/{id}/content":  func(s site) http.Handler { return http.HandlerFunc(s.api.UploadToURL) },
	"POST /api/v1/files/{id}/content": func(s site) http.Handler { return http.HandlerFunc(s.api.UploadToURL) },

	"GET " + oauth.AuthorizePath: func(s site) http.Handler { return http.HandlerFunc(s.oauth().Authorize) },
	oauth.RegisterPath:           func(s site) http.Handler { return s.oauth().Register() },
	oauth.TokenPath:              func(s site) http.Handler { return s.oauth().Token() },
	oauth.RevokePath:             func(s site) http.Handler { return s.oauth().Revoke() },

	oauth.ServerMetadataPath:                   site.serverMetadata,
	oauth.ServerMetadataPath + "/{path...}":    site.serverMetadata,
	caller.ResourceMetadataPath:                site.resourceMetadata,
	caller.ResourceMetadataPath + "/{path...}": site.resourceMetadata,
}

// Pages lists the patterns of the pages for people.
func Pages() []string { return dashboard.Paths() }

// Routes lists the patterns that the gateway serves beside Pages and those of proto/http.yaml.
func Routes() []string {
	patterns := slices.Sorted(maps.Keys(routes))
	for _, path := range documents.Paths {
		patterns = append(patterns, "GET "+path)
	}
	return patterns
}

// OpenAPI returns the text of /api/v1/openapi.json.
func OpenAPI() []byte { return openapi.Document() }

// handler returns what each request passes through: it gets its room, is observed, is guarded, and is routed.
func (s site) handler(ctx context.Context) (http.Handler, error) {
	mux, err := s.mux(ctx)
	if err != nil {
		return nil, err
	}
	guarded, err := edge.GuardExcept(s.config.Config, oauth.OpenPaths, mux)
	if err != nil {
		return nil, fmt.Errorf("guard the public port: %w", err)
	}
	budgets := room.NewBudgets(s.config.CallMemory.Bytes(), s.host.Telemetry.Metrics)
	return budgets.Serve(s.withClientIP(edge.Observe(s.host, guarded))), nil
}

// withClientIP has every call that a request makes carry its client's address, for the audit log.
func (s site) withClientIP(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := rpc.WithClientIP(r.Context(), s.api.Edge.ClientIP(r))
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (s site) mux(ctx context.Context) (*http.ServeMux, error) {
	v1, err := s.api.Handler(ctx)
	if err != nil {
		return nil, fmt.Errorf("serve /api/v1: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("/api/v1/", v1)
	// Without the exact path, the mux would redirect it to the slash that the guard has just removed.
	mux.HandleFunc("/api/v1", rest.NotFound)
	mux.HandleFunc("/", rest.NotFound)
	mux.HandleFunc("/api/v1/files", rest.UploadOnlyByPost)
	mux.HandleFunc("/api/v1/tools/{name}", rest.ToolsOnlyByPost)
	for pattern, build := range routes {
		mux.Handle(pattern, build(s))
	}
	dashboard.Register(mux, s.api.Desk)
	library := documents.Library{Edge: s.api.Edge, Shelf: s.shelf, Log: s.host.Log}
	for _, path := range documents.Paths {
		mux.Handle("GET "+path, library.Handler(path))
	}
	return mux, nil
}

func (s site) tools() http.Handler { return tools.Handler(s.api.Relay, s.api.Edge, s.host.Telemetry) }

func (s site) oauth() oauth.Server { return oauth.Server{Desk: s.api.Desk} }

func (s site) serverMetadata() http.Handler { return http.HandlerFunc(s.oauth().DescribeServer) }

func (s site) resourceMetadata() http.Handler { return http.HandlerFunc(s.oauth().DescribeResource) }

func (s site) compactTools() http.Handler {
	return tools.CompactHandler(s.api.Relay, s.api.Edge, s.host.Telemetry)
}

func healthy(w http.ResponseWriter, _ *http.Request) {
	edge.WriteJSON(w, http.StatusOK, operation.OKReply{OK: true})
}

func (s site) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if s.host.Readiness.Draining() {
		edge.WriteError(w, fault.Unavailable.New("unavailable", "This gateway is about to stop."))
		return
	}
	if name, err := s.api.Relay.FirstUnready(ctx); err != nil {
		edge.WriteError(w, fault.Unavailable.New("unavailable", "The %s service or its database is not ready.", name))
		return
	}
	healthy(w, r)
}
