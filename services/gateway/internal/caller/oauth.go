package caller

import (
	"net/http"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
)

// ResourceMetadataPath goes before a resource's path, to say who issues tokens for it.
const ResourceMetadataPath = "/.well-known/oauth-protected-resource"

// ErrNoOAuth answers OAuth's routes where it is not offered.
var ErrNoOAuth = fault.NotFound.New("not_found",
	"OAuth is not offered here, so use an agent key. It needs a relay whose REPLYSLIP_URL is https or loopback "+
		"and whose REPLYSLIP_OAUTH is not 0, and a client that sends no key of its own.")

// OffersOAuthTo reports whether a client is told of OAuth. One that was set up with a key is not: if that key is wrong,
// its user must hear so, and not be sent to sign in.
func (d Desk) OffersOAuthTo(r *http.Request) bool {
	return d.Edge.OffersOAuth(r) && !showsFixedKey(r)
}

// showsFixedKey reports whether the request has an Authorization header that OAuth cannot have given it.
func showsFixedKey(r *http.Request) bool {
	header := r.Header.Get("Authorization")
	scheme, _, _ := strings.Cut(header, " ")
	// Basic has a client's secret, or a proxy's password.
	return header != "" && !strings.EqualFold(scheme, "basic") && !showsAccessToken(r)
}

func showsAccessToken(r *http.Request) bool {
	return strings.HasPrefix(edge.Bearer(r), principal.AccessTokenMark)
}

// checkTokenOrigin refuses an agent whom an access token has proved, unless that token is good for this request.
func (d Desk) checkTokenOrigin(r *http.Request, agent *principal.Principal) error {
	origin := agent.GetTokenOrigin()
	if origin == "" {
		return nil
	}
	if !d.Edge.OffersOAuth(r) || !strings.EqualFold(origin, d.Edge.Origin(r)) {
		return errDeadAccessToken
	}
	return nil
}

var errDeadAccessToken = fault.Unauthorized.New("unauthorized",
	"The access token has expired or been disconnected, or is for another origin. Refresh it, or connect again.")
