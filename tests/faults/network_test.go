package faults

import (
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
)

const (
	// router is the address of the tests' own namespace, through which every packet between two hosts passes.
	router = "10.0.0.1"
	// routeLoopback lets 127.0.0.1 cross a link. A host has no loopback of its own, so there that address reaches the
	// tests' servers: DNS, the receivers and the object store.
	routeLoopback = "net.ipv4.conf.all.route_localnet=1"
)

var hostsMade, cutsMade atomic.Int32

// host is a network namespace with one address, as a container has.
type host struct{ name, address string }

func newHost(t *testing.T) host {
	t.Helper()
	number := hostsMade.Add(1)
	h := host{
		name:    fmt.Sprint("host", number),
		address: fmt.Sprintf("10.1.%d.%d", number/250, 1+number%250),
	}
	runBatch(t, exec.CommandContext(t.Context(), "ip", "-batch", "-"),
		"netns add "+h.name,
		"link add "+h.name+" type veth peer name eth0 netns "+h.name,
		"address add "+router+" peer "+h.address+" dev "+h.name,
		"link set "+h.name+" up")
	runBatch(t, exec.CommandContext(t.Context(), "ip", "-netns", h.name, "-batch", "-"),
		"address add "+h.address+" peer "+router+" dev eth0",
		"link set eth0 up",
		"route add default via "+router)
	require.NoError(t, system("ip", "netns", "exec", h.name, "sysctl", "-w", routeLoopback))
	return h
}

// command is proc.Command on this host. The program takes over the process, so signals reach it.
func (h host) command(home string, settings map[string]string, args ...string) *exec.Cmd {
	return proc.Command(home, settings, "ip", append([]string{"netns", "exec", h.name}, args...)...)
}

// between selects the packets from one host to any of the others, and back.
func between(one host, others ...host) (selectors []string) {
	for _, other := range others {
		selectors = append(selectors,
			"from "+one.address+" to "+other.address,
			"from "+other.address+" to "+one.address)
	}
	return selectors
}

// cut has the router drop the selected packets until heal. Neither end is told.
func cut(t *testing.T, selectors []string) (heal func()) {
	t.Helper()
	// Each cut has a priority of its own, so that healing it leaves an overlapping one in place.
	priority := 1 + cutsMade.Add(1)%30000
	apply := func(verb string) {
		var rules []string
		for _, selector := range selectors {
			rules = append(rules, fmt.Sprintf("rule %s priority %d %s blackhole", verb, priority, selector))
		}
		runBatch(t, exec.CommandContext(t.Context(), "ip", "-batch", "-"), rules...)
	}
	apply("add")
	return func() { apply("delete") }
}

func runBatch(t *testing.T, ip *exec.Cmd, lines ...string) {
	t.Helper()
	ip.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	output, err := ip.CombinedOutput()
	require.NoError(t, err, "%s\n%s", output, lines)
}
