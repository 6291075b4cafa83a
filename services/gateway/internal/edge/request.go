package edge

import (
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/replyslip-go/replyslip/pkg/input"
)

// hostPattern is narrow because the origin ends up in commands that agents are told to run.
var hostPattern = regexp.MustCompile(`^([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?$`)

// Origin returns the relay's origin as the caller knows it.
func (c Config) Origin(r *http.Request) string {
	if c.PublicURL != "" {
		return string(c.PublicURL)
	}
	scheme, host := "http", r.Host
	if c.viaProxy(r) {
		if strings.EqualFold(firstEntry(r, "X-Forwarded-Proto"), "https") {
			scheme = "https"
		}
		if forwarded := firstEntry(r, "X-Forwarded-Host"); hostPattern.MatchString(forwarded) {
			host = forwarded
		}
	}
	return scheme + "://" + host
}

// ClientIP returns the nearest address that is not a trusted proxy. Anything before that is the client's own claim.
func (c Config) ClientIP(r *http.Request) string {
	client := parseAddress(r.RemoteAddr)
	if !c.TrustedProxies.contain(client) {
		return client.String()
	}
	hops := r.Header.Values("X-Forwarded-For")
	if len(hops) == 0 {
		hops = r.Header.Values("X-Real-Ip")
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(hops, ","), ",")) {
		before := parseAddress(strings.TrimSpace(hop))
		if !c.TrustedProxies.contain(client) || !before.IsValid() {
			break
		}
		client = before
	}
	return client.String()
}

// Bearer returns the credential in the Authorization header, or "".
func Bearer(r *http.Request) string {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "bearer") {
		return ""
	}
	return strings.ToValidUTF8(strings.TrimSpace(credential), "?")
}

// CheckQuery refuses a query whose values are not text.
func CheckQuery(r *http.Request) error {
	var check input.Check
	for name, values := range r.URL.Query() {
		text := strings.Join(values, "")
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			check.Add(name, "must be UTF-8 text without NUL characters")
		}
	}
	return check.Err()
}

func (c Config) viaProxy(r *http.Request) bool {
	return len(c.TrustedProxies.ranges) > 0 && c.TrustedProxies.contain(parseAddress(r.RemoteAddr))
}

func firstEntry(r *http.Request, header string) string {
	first, _, _ := strings.Cut(r.Header.Get(header), ",")
	return strings.TrimSpace(first)
}

// parseAddress takes an address with or without a port, and returns the zero Addr for anything else.
func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(strings.Trim(text, "[]"))
	}
	return address.Unmap().WithZone("")
}
