// Package oauth serves the endpoints and the metadata of the relay's OAuth 2.1 server.
// Auth has the server's logic, and the dashboard has the page on which a person consents.
package oauth

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// The paths of the endpoints, and of the server's metadata.
const (
	AuthorizePath      = "/oauth/authorize"
	TokenPath          = "/oauth/token" //nolint:gosec // a path, and no secret
	RegisterPath       = "/oauth/register"
	RevokePath         = "/oauth/revoke"
	ServerMetadataPath = "/.well-known/oauth-authorization-server"
)

// OpenPaths are those that a page of any site may post to. None of them reads a cookie.
var OpenPaths = []string{TokenPath, RegisterPath, RevokePath}

const maxQueryBytes = 8 << 10

// Server answers OAuth's clients.
type Server struct{ caller.Desk }

// Authorize sends the browser to the consent page. The client's query goes as one opaque parameter, so that it neither
// meets the dashboard's own parameters nor grows with each escaping on its way through the sign-in.
func (s Server) Authorize(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if !s.Edge.OffersOAuth(r) {
		edge.WriteError(w, caller.ErrNoOAuth)
		return
	}
	if len(r.URL.RawQuery) > maxQueryBytes {
		refuse(w, fault.Invalid.New("invalid_request", "The request's query is over the limit of 8 KiB."))
		return
	}
	request := base64.RawURLEncoding.EncodeToString([]byte(r.URL.RawQuery))
	http.Redirect(w, r, operation.ConsentPage+"?request="+request, http.StatusFound)
}

// admit sets the headers of a route that clients call, also from a page of another site. It reports whether the
// request is still to be answered.
func (s Server) admit(w http.ResponseWriter, r *http.Request, methods ...string) bool {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Pragma", "no-cache")
	if !s.OffersOAuthTo(r) {
		edge.WriteError(w, caller.ErrNoOAuth)
		return false
	}

	allowed := strings.Join(methods, ", ")
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
	if r.Method == http.MethodOptions {
		header.Set("Access-Control-Allow-Methods", allowed)
		// The star does not cover Authorization.
		header.Set("Access-Control-Allow-Headers", "Authorization, *")
		header.Set("Access-Control-Max-Age", "3600")
		w.WriteHeader(http.StatusNoContent)
		return false
	}
	if !slices.Contains(methods, r.Method) {
		header.Set("Allow", allowed)
		refuse(w, fault.WrongMethod.New("method_not_allowed", "This endpoint takes %s.", allowed))
		return false
	}
	return true
}
