// Package urlguard keeps webhooks away from the relay's own network.
package urlguard

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ErrPrivate marks a host or address that is not on the public internet.
var ErrPrivate = errors.New("points at a private or loopback address")

var privateRanges = prefixes(
	"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16",
	"192.0.0.0/24", "198.18.0.0/15", "224.0.0.0/3", // protocol assignments, benchmarking, multicast and reserved
	"::/96", "fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8",
	"::ffff:0:0:0/96", "64:ff9b:1::/48", "2001::/32", // translators and tunnels whose far end cannot be judged
)

var (
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")

	unsafeInQuery = regexp.MustCompile(`[^!-~]`)
	defaultPorts  = map[string]string{"http": "80", "https": "443"}
)

// Parse returns the URL of a webhook with its host in normal form. An error continues the sentence "The URL ...".
// A name can still resolve to a private address, so a dialer must also ask Private.
func Parse(text string, allowPrivate bool) (*url.URL, error) {
	return New(allowPrivate, "").Parse(text)
}

// Parse is the function Parse with the guard's exceptions. A dialer must also ask OpensName and CheckDial.
func (g Guard) Parse(text string) (*url.URL, error) {
	target, err := url.Parse(strings.TrimSpace(text))
	if err != nil || (target.Scheme != "http" && target.Scheme != "https") || target.Hostname() == "" {
		return nil, errors.New("must be absolute and start with http:// or https://")
	}
	if target.User != nil {
		return nil, errors.New("must not hold a user name or password; put them in auth")
	}
	port := target.Port()
	if port != "" && !validPort(port) {
		return nil, errors.New("has a port outside 1-65535")
	}
	host, private := normalHost(target.Hostname())
	if private && !g.mayOpen(host, cmp.Or(port, defaultPorts[target.Scheme])) {
		return nil, ErrPrivate
	}

	target.Host = host
	if port != "" && port != defaultPorts[target.Scheme] {
		target.Host += ":" + port
	}
	// url.Parse keeps a query as it was typed, and a space in it would break the request line.
	target.RawQuery = unsafeInQuery.ReplaceAllStringFunc(target.RawQuery, url.PathEscape)
	return target, nil
}

// Origin returns a URL's scheme, host and port in one spelling: in lower case, and without a default port.
func Origin(target *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(target.Host), ":"+defaultPorts[target.Scheme])
	return target.Scheme + "://" + host
}

func validPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return err == nil && number != 0
}

// normalHost returns a name in lower case, or an address in its usual spelling. It also says whether that is private.
func normalHost(typed string) (host string, private bool) {
	host = strings.ToLower(typed)
	withoutDots := strings.TrimRight(host, ".")
	private = privateName(withoutDots)
	address, numeric := parseAddress(withoutDots)
	if !numeric {
		return host, private
	}
	host = address.String()
	if address.Is6() {
		host = "[" + host + "]"
	}
	return host, private || Private(address)
}

// Private reports whether a webhook must not reach address, also when an IPv6 form wraps it.
func Private(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	octets := address.As16()
	switch {
	case nat64.Contains(address):
		address = netip.AddrFrom4([4]byte(octets[12:]))
	case sixToFour.Contains(address):
		address = netip.AddrFrom4([4]byte(octets[2:6]))
	}
	return slices.ContainsFunc(privateRanges, func(block netip.Prefix) bool { return block.Contains(address) })
}

func privateName(host string) bool {
	return loopbackName(host) || localName(host) || host == "metadata.google.internal" || host == "metadata.internal"
}

func loopbackName(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

func localName(host string) bool { return strings.HasSuffix(host, ".local") }

// parseAddress reads an IP address, also in the old IPv4 spellings such as 0x7f.1 and 2130706433.
func parseAddress(host string) (netip.Addr, bool) {
	if address, err := netip.ParseAddr(host); err == nil {
		return address, true
	}
	parts := strings.Split(host, ".")
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			// The last part fills all the bytes that are left.
			bits = 32 - 8*i
		}
		number, ok := parseAddressPart(part, bits)
		if !ok {
			return netip.Addr{}, false
		}
		value = value<<bits | number
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}

// parseAddressPart reads a number as C does: hexadecimal after 0x, octal after 0, and otherwise decimal.
func parseAddressPart(part string, bits int) (number uint64, ok bool) {
	digits := part
	base := 10
	switch {
	case strings.HasPrefix(part, "0x"):
		// A bare 0x counts as zero.
		digits = "0" + strings.TrimPrefix(part, "0x")
		base = 16
	case strings.HasPrefix(part, "0"):
		base = 8
	}
	number, err := strconv.ParseUint(digits, base, bits)
	return number, err == nil
}

func prefixes(texts ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		parsed[i] = netip.MustParsePrefix(text)
	}
	return parsed
}
