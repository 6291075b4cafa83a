package edge

import (
	"net"
	"net/http"
	"net/url"
	"strings"
)

// OffersOAuth reports whether OAuth is on for a request. Codes and tokens must not cross a network in the clear.
func (c Config) OffersOAuth(r *http.Request) bool {
	if !c.OAuth {
		return false
	}
	origin := c.Origin(r)
	if c.PublicURL != "" {
		return strings.HasPrefix(origin, "https://") || isLoopbackOrigin(origin)
	}
	// The issuer is then the request's own origin, which anyone can write.
	isFromThisMachine := arrivesOnLoopback(r) || c.isPublishedOnLoopback()
	return isFromThisMachine && isLoopbackOrigin(origin)
}

func arrivesOnLoopback(r *http.Request) bool {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return local != nil && local.IP.IsLoopback()
}

func isLoopbackOrigin(origin string) bool {
	_, host, _ := strings.Cut(strings.ToLower(origin), "://")
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || strings.HasSuffix(name, ".localhost") || parseAddress(name).IsLoopback()
}
