// Package edge holds what every public request passes through: where it is from, whether it may come in at all,
// and how large its body may be.
package edge

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

// Guard refuses requests for an unknown host, and those that another site's page makes a browser send.
// The gateway's Config embeds this one, so the signature is released.
func (c Config) Guard(next http.Handler) (http.Handler, error) {
	return GuardExcept(c, nil, next)
}

// GuardExcept is Config.Guard, but lets another site's page call openPaths.
func GuardExcept(c Config, openPaths []string, next http.Handler) (http.Handler, error) {
	crossOrigin := http.NewCrossOriginProtection()
	for _, path := range openPaths {
		crossOrigin.AddInsecureBypassPattern(path)
	}
	if c.PublicURL != "" {
		if err := crossOrigin.AddTrustedOrigin(string(c.PublicURL)); err != nil {
			return nil, fmt.Errorf("trust REPLYSLIP_URL as an origin: %w", err)
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := &incomingBody{ReadCloser: r.Body, sending: r.Header.Get("Expect") == ""}
		defer body.discardRest()
		r.Body = body
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if strings.HasPrefix(r.URL.Path, "/api") {
			w.Header().Set("X-Robots-Tag", "noindex, nofollow")
			w.Header().Set("Cache-Control", "no-store")
		}
		switch {
		case !c.knowsHost(r):
			WriteError(w, fault.Forbidden.New("unknown_host",
				"This relay does not answer to that host name. Its operator sets REPLYSLIP_URL to the public origin."))
		case crossOrigin.Check(r) != nil:
			WriteError(w, fault.Forbidden.New("cross_origin", "A page of another origin cannot call this relay."))
		default:
			// A trailing slash is how people type; a redirect would lose the body or the key.
			if r.URL.Path != "/" {
				r.URL.Path = strings.TrimSuffix(r.URL.Path, "/")
			}
			next.ServeHTTP(w, r)
		}
	}), nil
}
