package edge

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// localNames are those of this machine, for its own programs and for its Docker and Podman containers.
// No public DNS server can answer for them.
var localNames = []string{"localhost", "host.docker.internal", "host.containers.internal"}

// knowsHost stops DNS rebinding. A page that has pointed its own name at 127.0.0.1 arrives on loopback under that name,
// so on loopback only this machine's names and the public one are answered.
func (c Config) knowsHost(r *http.Request) bool {
	if !hostPattern.MatchString(r.Host) {
		return false
	}
	arrivedOnLoopback := arrivesOnLoopback(r)
	isForLoopback := arrivedOnLoopback || c.isPublishedOnLoopback()
	if !isForLoopback || c.viaProxy(r) {
		return true
	}

	name := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if slices.Contains(localNames, name) || strings.HasSuffix(name, ".localhost") || parseAddress(name).IsValid() {
		return true
	}
	// Other containers call this one by its service's name. A name in public DNS has a dot.
	if !arrivedOnLoopback && !strings.Contains(name, ".") {
		return true
	}
	public, err := url.Parse(string(c.PublicURL))
	return err == nil && name == public.Hostname()
}

// isPublishedOnLoopback reports whether this is a container whose requests come from its host's loopback.
// They arrive on the container's own address, so the connection does not show it.
func (c Config) isPublishedOnLoopback() bool {
	host, _, err := net.SplitHostPort(c.PublishedAt)
	return err == nil && parseAddress(host).IsLoopback()
}
