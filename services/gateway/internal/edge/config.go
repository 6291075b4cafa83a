package edge

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Config says where the gateway stands.
type Config struct {
	PublicURL      PublicURL `env:"REPLYSLIP_URL" doc:"The relay's public origin, such as https://relay.example.com. It appears in everything that the relay hands out. Unset, each request's own origin is used, and notifications link to the address of serve, or have only a path."`
	TrustedProxies Networks  `env:"REPLYSLIP_TRUSTED_PROXIES" doc:"Addresses and CIDR ranges, separated by commas, whose X-Forwarded-* and X-Real-IP headers count. Without it, all callers behind a proxy share one rate limit."`
	PublishedAt    string    `env:"REPLYSLIP_PUBLISH" doc:"For a gateway in a container, the host's address and port that it is published at. If that is loopback, unknown host names are refused. Compose presets 127.0.0.1:3000, and publishes there."`
	OAuth          bool      `env:"REPLYSLIP_OAUTH" envDefault:"1" doc:"0 turns OAuth off, and stops the tokens that it has issued. Otherwise it is offered if REPLYSLIP_URL is https or loopback or, with none set, to requests on loopback."`
}

// PublicURL is an origin in lower case, or empty.
type PublicURL string

func (p *PublicURL) UnmarshalText(text []byte) error {
	parsed, err := url.Parse(strings.TrimRight(strings.ToLower(string(text)), "/"))
	isWebAddress := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isWebAddress || !hostPattern.MatchString(parsed.Host) {
		return errors.New("must be an origin such as https://relay.example.com")
	}
	origin := parsed.Scheme + "://" + parsed.Host
	if parsed.String() != origin {
		return fmt.Errorf("must be the bare origin, %s", origin)
	}
	*p = PublicURL(origin)
	return nil
}

// Networks is a set of address ranges.
type Networks struct{ ranges []netip.Prefix }

func (n *Networks) UnmarshalText(text []byte) error {
	for entry := range strings.FieldsSeq(strings.ReplaceAll(string(text), ",", " ")) {
		network, err := parseNetwork(entry)
		if err != nil {
			return err
		}
		n.ranges = append(n.ranges, network)
	}
	return nil
}

// parseNetwork takes a CIDR range, or an address, which is a range of one.
func parseNetwork(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return netip.Prefix{}, fmt.Errorf("%q is neither an IP address nor a CIDR range", text)
	}
	return network, nil
}

func (n Networks) contain(address netip.Addr) bool {
	return slices.ContainsFunc(n.ranges, func(network netip.Prefix) bool { return network.Contains(address) })
}
