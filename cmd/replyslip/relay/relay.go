// Package relay runs the four services in one process. They still talk gRPC, though without a socket, so there is one
// code path.
package relay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/inproc"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// Relay is the running services.
type Relay struct {
	// URL is where the gateway answers on this machine.
	URL string
	// Settings is what the services were given, their gRPC addresses included.
	Settings map[string]string
	// Monitor has the private port.
	Monitor *service.Monitor

	serving   bool
	started   []*startedService
	ended     chan struct{}
	endedOnce sync.Once
}

// startedService is a service that runs in a goroutine.
type startedService struct {
	stop context.CancelFunc
	done chan struct{}
	// err is why the service ended by itself. It may be read once done is closed.
	err error
}

// Start returns once the relay can serve; ctx bounds only that wait. The gateway takes host's listener, and the
// other services take free loopback ports.
func Start(ctx context.Context, settings map[string]string, host service.Host) (*Relay, error) {
	monitor, err := startMonitor(ctx, settings, host.Log)
	if err != nil {
		return nil, errors.Join(err, host.Listener.Close())
	}
	relay := &Relay{
		URL:      localURL(host.Listener),
		Settings: maps.Clone(settings),
		Monitor:  monitor,
		ended:    make(chan struct{}),
	}
	host.Network = &inproc.Network{}
	for _, next := range services {
		serviceHost := monitor.Equip(next.name, host)
		if next.addressSetting != "" {
			listener, err := service.Listen(ctx, "127.0.0.1:0")
			if err != nil {
				return nil, errors.Join(err, relay.Stop(), host.Listener.Close())
			}
			serviceHost.Listener = listener
			relay.Settings[next.addressSetting] = listener.Addr().String()
		}
		relay.startService(context.WithoutCancel(ctx), next.run, relay.settingsFor(next.name), serviceHost)
	}
	relay.serving = relay.awaitReady(ctx)
	if !relay.serving {
		return nil, errors.Join(relay.Stop(), ctx.Err())
	}
	return relay, nil
}

func startMonitor(ctx context.Context, settings map[string]string, log *slog.Logger) (*service.Monitor, error) {
	process, err := service.Load[service.Process](settings)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, next := range services {
		names = append(names, next.name)
	}
	return process.StartMonitor(ctx, log, names...)
}

// settingsFor returns the settings as they stand, for one service.
func (r *Relay) settingsFor(name string) map[string]string {
	settings := maps.Clone(r.Settings)
	// The dispatcher has no request from which to take the origin of its links.
	if name == "dispatcher" && strings.TrimSpace(settings["REPLYSLIP_URL"]) == "" {
		settings["REPLYSLIP_URL"] = r.URL
	}
	return settings
}

// startService runs one service in the background.
func (r *Relay) startService(ctx context.Context, run runFunc, settings map[string]string, host service.Host) {
	ctx, stop := context.WithCancel(ctx)
	started := &startedService{stop: stop, done: make(chan struct{})}
	r.started = append(r.started, started)
	go func() {
		defer close(started.done)
		err := run(ctx, settings, host)
		if ctx.Err() == nil {
			started.err = err
		}
		r.endedOnce.Do(func() { close(r.ended) })
	}()
}

// Ended is closed when any service has ended. Stop then says why.
func (r *Relay) Ended() <-chan struct{} { return r.ended }

// Stop lets the work in flight finish, and returns the first failure of a service.
func (r *Relay) Stop() error {
	defer r.Monitor.Close()
	if r.serving {
		r.Monitor.Drain()
	}
	var failure error
	for _, started := range slices.Backward(r.started) {
		started.stop()
		<-started.done
		if started.err != nil {
			failure = started.err
		}
	}
	return failure
}

// awaitReady reports whether every service became ready before one of them, or ctx, ended.
func (r *Relay) awaitReady(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-r.ended:
			cancel()
		case <-ctx.Done():
		}
	}()
	for ctx.Err() == nil {
		if r.Monitor.Ready(ctx) == nil {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}

// localURL returns the URL at which this machine reaches the listener.
func localURL(listener net.Listener) string {
	address := listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		return fmt.Sprintf("http://127.0.0.1:%d", address.Port)
	}
	return "http://" + address.String()
}
