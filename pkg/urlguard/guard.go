package urlguard

import (
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

// Guard says which hosts and addresses a webhook may reach. The zero value opens no private one.
type Guard struct {
	all        bool
	exceptions []exception
}

// New returns a guard that opens every private address, or else those that are listed. A faulty list opens none.
func New(all bool, listed List) Guard {
	exceptions, _ := listed.exceptions() // UnmarshalText has reported any fault.
	return Guard{all: all, exceptions: exceptions}
}

// OpensAll reports whether the guard refuses nothing.
func (g Guard) OpensAll() bool { return g.all }

// OpensName reports whether a host may be reached at whatever address it resolves to.
func (g Guard) OpensName(host, port string) bool {
	name := strings.TrimRight(strings.ToLower(host), ".")
	return g.all || slices.ContainsFunc(g.exceptions, func(listed exception) bool {
		return listed.name != "" && listed.name == name && listed.coversPort(portNumber(port))
	})
}

// OpensAddress reports whether an address may be reached, under any name.
func (g Guard) OpensAddress(dialled netip.AddrPort) bool {
	address := dialled.Addr().WithZone("").Unmap()
	if g.all || !Private(address) {
		return true
	}
	return slices.ContainsFunc(g.exceptions, func(listed exception) bool {
		return listed.block.Contains(address) && listed.coversPort(dialled.Port())
	})
}

// CheckDial is a net.Dialer's Control. It sees the very address that is about to be dialled, so no DNS answer can slip
// past it.
func (g Guard) CheckDial(_, address string, _ syscall.RawConn) error {
	dialled, err := netip.ParseAddrPort(address)
	if err != nil || !g.OpensAddress(dialled) {
		return ErrPrivate
	}
	return nil
}

// mayOpen reports whether a private host, in normal form, can be one of the exceptions. It resolves no name.
func (g Guard) mayOpen(host, port string) bool {
	if g.OpensName(host, port) {
		return true
	}
	opens := func(address netip.Addr) bool { return g.OpensAddress(netip.AddrPortFrom(address, portNumber(port))) }
	name := strings.TrimRight(host, ".")
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	switch {
	case err == nil:
		return opens(address)
	case loopbackName(name):
		return opens(netip.MustParseAddr("127.0.0.1")) || opens(netip.IPv6Loopback())
	case localName(name):
		// Only the dialer learns whether the name is in a listed range.
		return slices.ContainsFunc(g.exceptions, func(listed exception) bool { return listed.block.IsValid() })
	default:
		return false
	}
}
