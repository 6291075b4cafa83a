package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/driver/tmux"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/watcher"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/watchlock"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

const (
	defaultIntervalMillis = "3000"
	minInterval           = 500 * time.Millisecond

	watcherKeyVariable = "REPLYSLIP_WATCHER_KEY"
)

var watcherKeyPattern = regexp.MustCompile(`^rsw_[\w-]+$`)

// watchFlags is the flags of replyslip watch.
type watchFlags struct {
	url, key, keyFile, workspace, interval string
	once, force, status                    bool
}

func watchCommand() *cobra.Command { return watchCommandFor(&watchFlags{}) }

// watchCommandFor returns the command that parses its flags into flags.
func watchCommandFor(flags *watchFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Wake this machine's agents in their terminals",
		Long: "Wake this machine's agents in their terminals. One watcher serves all that are yours.\n" +
			"Its key is --key-file, else --key, else REPLYSLIP_WATCHER_KEY, else the one that agent add saved.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags.status {
				return printWatchers(cmd.OutOrStdout())
			}
			return flags.watch(cmd)
		},
	}
	addURLFlag(cmd, &flags.url)
	cmd.Flags().StringVar(&flags.keyFile, "key-file", "", "a file that holds the watcher key")
	cmd.Flags().StringVar(&flags.key, "key", "",
		"the watcher key, rsw_... (other users can see it in the process list)")
	cmd.Flags().StringVar(&flags.workspace, "workspace", "",
		"the id of the workspace whose saved key to use (default: the only one, or the one that you are in)")
	cmd.Flags().StringVar(&flags.interval, "interval", "",
		"milliseconds before the first retry (default: REPLYSLIP_POLL_INTERVAL_MS or "+defaultIntervalMillis+")")
	cmd.Flags().BoolVar(&flags.once, "once", false, "deliver the wakes that are due, then exit")
	cmd.Flags().BoolVar(&flags.force, "force", false, "take the lock even from a live watcher")
	cmd.Flags().BoolVar(&flags.status, "status", false, "list the watchers that run on this machine")
	cmd.MarkFlagsMutuallyExclusive("workspace", "key-file")
	cmd.MarkFlagsMutuallyExclusive("workspace", "key")
	return cmd
}

// printWatchers lists the watchers that run on this machine.
func printWatchers(out io.Writer) error {
	locks, err := watchlock.Live()
	if err != nil {
		return err
	}
	if len(locks) == 0 {
		fmt.Fprintln(out, "No ReplySlip watcher is running for this workspace.")
	}
	for _, lock := range locks {
		fmt.Fprintf(out, "A ReplySlip watcher is running for workspace %s (pid %d, origin %s).\n",
			screen.Line(lock.WorkspaceID), lock.PID, screen.Line(lock.Origin))
	}
	return nil
}

// watch runs the watcher until it is stopped or another takes over. Finding one that runs already is no failure.
func (f watchFlags) watch(cmd *cobra.Command) error {
	logf := logTo(cmd.ErrOrStderr())
	interval, err := f.parseInterval()
	if err != nil {
		return err
	}
	relay, err := f.watcherClient(logf)
	if err != nil {
		return err
	}
	// The drivers' programs have no use for the key.
	if err := os.Unsetenv(watcherKeyVariable); err != nil {
		return fmt.Errorf("unset %s: %w", watcherKeyVariable, err)
	}
	// A watcher that logs to a file is meant to outlive its terminal, and the Node launcher undoes nohup.
	if !isTerminal(cmd.ErrOrStderr()) {
		signal.Ignore(syscall.SIGHUP)
	}

	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	var lock *watchlock.Held
	defer func() { lock.Release() }()
	lockWorkspace := func(workspaceID string) (err error) {
		lock, err = watchlock.Take(relay.Origin, workspaceID, f.force)
		if err != nil {
			return err
		}
		go lock.OnTakeover(ctx, func(pid int) {
			logf("the watcher with pid %d has taken over", pid)
			stop()
		})
		return lock.NoteTmuxSocket(tmux.Socket())
	}
	watching := &watcher.Watcher{
		Relay:         relay,
		Drivers:       watcher.Drivers(),
		Interval:      interval,
		Once:          f.once,
		LockWorkspace: lockWorkspace,
		Logf:          logf,
	}
	err = watching.Run(ctx)
	if alreadyRunning, ok := errors.AsType[*watchlock.HeldError](err); ok {
		fmt.Fprintln(cmd.OutOrStdout(), alreadyRunning)
		return nil
	}
	return err
}

// parseInterval reads --interval, or else REPLYSLIP_POLL_INTERVAL_MS.
func (f watchFlags) parseInterval() (time.Duration, error) {
	text := cmp.Or(f.interval, os.Getenv("REPLYSLIP_POLL_INTERVAL_MS"), defaultIntervalMillis)
	millis, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
	interval := time.Duration(millis) * time.Millisecond
	if err != nil || interval < minInterval {
		return 0, errors.New("--interval, or REPLYSLIP_POLL_INTERVAL_MS, " +
			"must be a whole number of milliseconds, at least 500")
	}
	return interval, nil
}

// watcherClient returns a client that acts with the watcher key.
func (f watchFlags) watcherClient(logf func(string, ...any)) (*client.Client, error) {
	found, err := f.findKey(logf)
	if err != nil {
		return nil, err
	}
	if !watcherKeyPattern.MatchString(found.key) {
		return nil, fmt.Errorf("%s must hold one watcher key (rsw_...) and nothing else, in UTF-8; "+
			"an agent key (rsk_) or join code (rjc_) will not do", found.source)
	}
	origin, err := chooseOrigin(f.url, found.relayURL)
	if err != nil {
		return nil, err
	}
	return &client.Client{Origin: origin, Bearer: found.key}, nil
}

// foundKey is what should be a watcher key.
type foundKey struct {
	key string
	// source says where it came from, for an error.
	source string
	// relayURL is known only for a saved key.
	relayURL string
}

// findKey takes the first there is of --key-file, --key, the variable, and the key that agent add saved.
func (f watchFlags) findKey(logf func(string, ...any)) (foundKey, error) {
	if f.keyFile != "" {
		key, err := home.ReadText(f.keyFile)
		if err != nil {
			return foundKey{}, fmt.Errorf("cannot read the key file: %w", err)
		}
		if home.Exposed(f.keyFile) {
			logf("warning: other users can read %s; run chmod 600 on it", f.keyFile)
		}
		return foundKey{key: key, source: f.keyFile}, nil
	}
	fromFlag := strings.TrimSpace(f.key)
	if fromFlag != "" {
		return foundKey{key: fromFlag, source: "--key"}, nil
	}
	fromEnvironment := strings.TrimSpace(os.Getenv(watcherKeyVariable))
	if fromEnvironment != "" && f.workspace == "" {
		return foundKey{key: fromEnvironment, source: watcherKeyVariable}, nil
	}
	saved, err := f.savedWatcherKey(logf)
	if err != nil {
		return foundKey{}, err
	}
	return foundKey{key: saved.Key, source: "the saved watcher key", relayURL: saved.RelayURL}, nil
}

// savedWatcherKey picks among the saved keys by the relay that was named, and then by the workspace.
func (f watchFlags) savedWatcherKey(logf func(string, ...any)) (home.WatcherKey, error) {
	keys, err := home.WatcherKeys()
	if err != nil {
		return home.WatcherKey{}, err
	}
	keys = slices.DeleteFunc(keys, func(key home.WatcherKey) bool { return !isChosenOrigin(f.url, key.RelayURL) })
	if len(keys) == 0 {
		// A malformed URL matches no key, and is the better explanation.
		if _, err := chooseOrigin(f.url, ""); err != nil {
			return home.WatcherKey{}, err
		}
		return home.WatcherKey{}, errors.New("give a watcher key with --key-file, --key or REPLYSLIP_WATCHER_KEY; " +
			"or run replyslip login and replyslip agent add NAME --driver tmux, which saves one")
	}
	if len(keys) == 1 && f.workspace == "" {
		return keys[0], nil
	}

	login, _ := home.LoadLogin() // Without a login, only the flag names a workspace.
	wanted := cmp.Or(strings.ToLower(strings.TrimSpace(f.workspace)), login.WorkspaceID)
	saved := rpc.Map(keys, func(key home.WatcherKey) string { return key.WorkspaceID })
	chosen := slices.Index(saved, wanted)
	if chosen < 0 {
		return home.WatcherKey{}, fmt.Errorf("give a watcher key, or with --workspace name one that has a key here: %s",
			strings.Join(saved, ", "))
	}
	if f.workspace == "" {
		for _, other := range slices.Delete(saved, chosen, chosen+1) {
			logf("another workspace needs a watcher of its own: replyslip watch --workspace %s", other)
		}
	}
	return keys[chosen], nil
}
