package faults

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	// shortestPartition outlasts TCP's first retransmission, and the time for which an answer of auth's is reused.
	shortestPartition = 300 * time.Millisecond
	// longPartition outlasts a wake's lease, and the time for which gRPC and Postgres keep a silent connection.
	longPartition = 16 * time.Second
	// aftermath is how long a connection can still fail for packets that a partition has dropped.
	aftermath = 10 * time.Second

	// listening is SQL for the sessions on which replicas listen to each other. They ping with an empty select.
	listening = "from pg_stat_activity where query like 'listen %' or query = 'select'"
	// clientAddress is SQL for a session's client, as HOST:PORT.
	clientAddress = "concat(host(client_addr), ':', client_port)"
)

// partitionServices briefly cuts a replica off from the others. TCP hides that, so calls only come late.
func (h havoc) partitionServices() {
	victim := h.anyReplica(proc.Services...)
	h.partition(between(victim.host, h.replicaHostsBesides(victim)...))
}

// partitionFromPostgres briefly cuts a replica off from Postgres, while calls still reach it.
func (h havoc) partitionFromPostgres() {
	h.partition(between(h.anyReplica("auth", "tasks", "dispatcher").host, h.postgresHosts()...))
}

func (h havoc) partition(selectors []string) {
	heal := cut(h.t, selectors)
	defer heal()
	time.Sleep(shortestPartition)
	h.outage()
}

// isolate cuts a replica off from the others and from Postgres, until they have given it up and taken its work.
// It still reaches the clients and the receivers, and it comes back with whatever it held.
func (h havoc) isolate() {
	victim := h.anyReplica(proc.Services...)
	h.cluster.note("%s at %s is cut off", victim.service, victim.host.address)
	heal := cut(h.t, between(victim.host, append(h.replicaHostsBesides(victim), h.postgresHosts()...)...))
	healAt := time.Now().Add(longPartition)
	rt.Eventually(h.t, victim.service+" is not ready", func() bool { return !victim.isReady(h.t) })
	time.Sleep(time.Until(healAt))
	heal()
	time.Sleep(aftermath)
}

func (h havoc) replicaHostsBesides(victim *replica) (hosts []host) {
	for _, other := range h.cluster.allReplicas() {
		if other.place != victim.place {
			hosts = append(hosts, other.host)
		}
	}
	return hosts
}

func (h havoc) postgresHosts() []host {
	return []host{h.cluster.servers[0].host, h.cluster.servers[1].host}
}

// cutListeners returns when the services have noticed, and listen again. The load runs on polling meanwhile.
func (h havoc) cutListeners() {
	broken := h.awaitListenersBesides(nil)
	// If this fails, a crash has ended them.
	_, _ = query[bool](h.cluster.primary.Load(), "select pg_terminate_backend(pid) "+listening)
	h.awaitListenersBesides(broken)
}

// silenceListeners is cutListeners, but leaves the connections open and drops their packets.
func (h havoc) silenceListeners() {
	broken := h.awaitListenersBesides(nil)
	var selectors []string
	for _, client := range broken {
		selectors = append(selectors,
			fmt.Sprintf("from %s ipproto tcp sport %d", client.Addr(), client.Port()),
			fmt.Sprintf("to %s ipproto tcp dport %d", client.Addr(), client.Port()))
	}
	heal := cut(h.t, selectors)
	defer heal()
	h.awaitListenersBesides(broken)
}

// awaitListenersBesides returns the LISTEN connections, once each replica of tasks and the dispatcher has a sound one.
func (h havoc) awaitListenersBesides(broken []netip.AddrPort) (sound []netip.AddrPort) {
	rt.Eventually(h.t, "tasks and the dispatcher listen", func() bool {
		// While another fault has Postgres down, there are none.
		clients, _ := query[string](h.cluster.primary.Load(), "select "+clientAddress+" "+listening)
		sound = nil
		hosts := map[netip.Addr]bool{}
		for _, text := range clients {
			client := netip.MustParseAddrPort(text)
			if !slices.Contains(broken, client) {
				sound = append(sound, client)
				hosts[client.Addr()] = true
			}
		}
		return len(hosts) >= 2*replicasEach
	})
	return sound
}
