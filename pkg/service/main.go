package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/replyslip-go/replyslip/pkg/handover"
	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/inproc"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
)

// Version is the product's version, as the CLI and MCP report it.
const Version = "0.2.0"

// DrainTimeout is how long the calls in flight have to finish when a service stops.
const DrainTimeout = 30 * time.Second

// Host is what a service takes from the process that runs it.
type Host struct {
	// Listener is the service's port. Run closes it.
	Listener net.Listener
	Log      *slog.Logger
	// Console takes lines meant for the operator's eyes, such as sign-in codes when no mail is set up.
	Console io.Writer
	// Now is the clock behind every stored time and timer. Tests move it.
	Now func() time.Time
	// Monitor.Equip sets these.
	Telemetry *telemetry.Service
	Readiness *Readiness
	Board     *hint.Board
	Handover  *handover.Desk
	// Network joins the services that share a process. It is nil for a service that has its own.
	Network *inproc.Network
}

// Process is the settings of the process itself.
type Process struct {
	Listen        string        `env:"REPLYSLIP_LISTEN" doc:"The address to listen on. Defaults: 127.0.0.1:3000 for serve; :3000 gateway, :4001 auth, :4002 tasks, :4003 dispatcher."`
	LogLevel      slog.Level    `env:"REPLYSLIP_LOG_LEVEL" envDefault:"info" doc:"debug, info, warn or error. debug adds a line per call and per delivered wake."`
	LogFormat     LogFormat     `env:"REPLYSLIP_LOG_FORMAT" envDefault:"text" doc:"text or json."`
	MetricsListen string        `env:"REPLYSLIP_METRICS_LISTEN" doc:"The address of a private port with /metrics, /healthz, /readyz and profiles under /debug/pprof, such as :9090. Unset, there is none."`
	DrainDelay    time.Duration `env:"REPLYSLIP_DRAIN_DELAY" envDefault:"0s" doc:"How long a process that was told to stop goes on answering, with /readyz failing, so that load balancers can take it out."`
	telemetry.Export

	// SettingsDir is here only for the reference. Environment reads it, before any setting is parsed.
	SettingsDir string `env:"REPLYSLIP_SETTINGS_DIR" doc:"A folder of further settings, for secrets: each file is named after a setting and holds its value. A variable that is set wins."`
}

// Main runs one service as a process, until SIGINT or SIGTERM.
func Main[Config any](name, defaultListen string, run func(context.Context, Config, Host) error) {
	if err := runProcess(name, defaultListen, run); err != nil {
		fmt.Fprintf(os.Stderr, "replyslip-%s: %v\n", name, err)
		os.Exit(1)
	}
}

func runProcess[Config any](name, defaultListen string, run func(context.Context, Config, Host) error) error {
	environment, err := Environment()
	if err != nil {
		return err
	}
	if len(os.Args) > 1 {
		return runCommand(os.Args[1:], environment)
	}
	process, processErr := Load[Process](environment)
	config, configErr := Load[Config](environment)
	if err := errors.Join(configErr, processErr); err != nil {
		return err
	}
	if process.Listen == "" {
		process.Listen = defaultListen
	}
	return process.serveUntilSignal(name, func(ctx context.Context, host Host) error { return run(ctx, config, host) })
}

// serveUntilSignal gives run its port and its monitor. At a signal the process drains, and then run's context ends.
func (p Process) serveUntilSignal(name string, run func(context.Context, Host) error) error {
	ctx, stop := UntilSignal(context.Background())
	defer stop()
	listener, err := Listen(ctx, p.Listen)
	if err != nil {
		return err
	}
	TuneGC()
	TuneThreads()
	monitor, err := p.StartMonitor(ctx, p.NewLogger(os.Stderr), name)
	if err != nil {
		return err
	}
	defer monitor.Close()
	host := monitor.Equip(name, Host{Listener: listener, Console: os.Stderr, Now: time.Now})
	host.Log.Info("listening", "address", listener.Addr().String())

	running, stopRunning := context.WithCancel(context.Background())
	defer stopRunning()
	cancelDrain := context.AfterFunc(ctx, func() {
		monitor.Drain()
		stopRunning()
	})
	defer cancelDrain()
	err = run(running, host)
	if ctx.Err() != nil {
		// A service that is stopped while it starts returns an error, but has not failed.
		return nil
	}
	return err
}

// UntilSignal returns a context that ends at SIGINT, SIGTERM or, unless under nohup, SIGHUP.
// A later signal ends the process at once.
func UntilSignal(parent context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(parent, signals...)
	// One Ctrl-C can arrive twice: from the terminal, and from a launcher that passes it on.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	return ctx, stop
}

// Listen opens a TCP port, and says what to do when it is taken.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is already in use: stop the program that has it, or listen on another address",
			address)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q (write it as HOST:PORT): %w", address, err)
	}
	return listener, nil
}
