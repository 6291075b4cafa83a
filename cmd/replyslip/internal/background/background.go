// Package background keeps a replyslip command running under the user's service manager: systemd or launchd.
package background

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/safefile"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

// restartDelay is the rest before a service that has failed is started again.
const restartDelay = 10 * time.Second

// namePattern leaves room for "work-" before an agent's longest name.
var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,79}$`)

// Service is a command to keep running.
type Service struct {
	Name string
	// Argv starts with the absolute path of replyslip.
	Argv []string
	Dir  string
	// Env is all that the service gets beyond the manager's own environment. It may hold secrets.
	Env map[string]string
	// StopTimeout is how long it may take to end after SIGTERM.
	StopTimeout time.Duration
}

// State is how a service is doing.
type State struct {
	Running bool
	// Text says it to a person.
	Text string
}

// failing is the state of a service that waits for its next start.
const failing = "failed, and will be started again"

// platform is what differs between the service managers. Each method takes a service's name.
type platform interface {
	// check returns why the manager cannot be used.
	check(ctx context.Context) error
	unitPath(name string) string
	// render returns the unit for a service whose Env holds no secret.
	render(service Service) string
	// start has the service run by its present unit, now and after each login. It first stops one that runs.
	start(ctx context.Context, name string) error
	// stop returns when the service has ended.
	stop(ctx context.Context, name string) error
	// forget is called after a unit has been removed.
	forget(ctx context.Context, name string) error
	state(ctx context.Context, name string) (State, error)
	logCommand(name string, lines int, follow bool) []string
	// advice says what else is needed for services to run while nobody is logged in, or nothing.
	advice(ctx context.Context) string
}

// Manager is this user's service manager.
type Manager struct{ platform platform }

// Open returns the service manager, or says why there is none.
func Open(ctx context.Context) (Manager, error) {
	userDir, err := home.UserDir()
	if err != nil {
		return Manager{}, err
	}
	var found platform
	switch runtime.GOOS {
	case "linux":
		found = newSystemd(userDir)
	case "darwin":
		found = launchd{userDir: userDir}
	default:
		return Manager{}, errors.New("replyslip service needs systemd or launchd, and this system has neither; " +
			"have a supervisor of your own, such as Task Scheduler, run the command")
	}
	if err := found.check(ctx); err != nil {
		return Manager{}, err
	}
	return Manager{platform: found}, nil
}

// ParseName returns a service's name as a person has typed it.
// It is in lower case, since macOS would keep two that differ only by case in one file.
func ParseName(typed string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(typed))
	if !namePattern.MatchString(name) {
		return "", fmt.Errorf("%q is not a service's name: use 1-80 letters, digits, '_' or '-', "+
			"starting with a letter or a digit", typed)
	}
	return name, nil
}

// UnitPath returns the file from which the manager reads the service.
func (m Manager) UnitPath(name string) string { return m.platform.unitPath(name) }

// Install saves the service in place of any of its name, and starts it.
func (m Manager) Install(ctx context.Context, service Service) error {
	public, private := splitEnvironment(service.Env)
	path, err := recordPath(service.Name)
	if err != nil {
		return err
	}
	public[recordVariable] = path
	service.Env = public
	if err := service.checkUnitText(); err != nil {
		return err
	}
	// The record comes first and goes last, so that uninstall finds whatever a failure leaves.
	if err := home.WriteJSON(path, record{Args: service.Argv[1:], Env: private}); err != nil {
		return err
	}
	unit := m.UnitPath(service.Name)
	if err := os.MkdirAll(filepath.Dir(unit), 0o755); err != nil {
		return fmt.Errorf("create the folder for the unit: %w", err)
	}
	if err := safefile.Write(unit, []byte(m.platform.render(service)), 0o644); err != nil {
		return err
	}
	if err := m.platform.start(ctx, service.Name); err != nil {
		return fmt.Errorf("%s is saved, but has not started; install it again, or uninstall it: %w", service.Name, err)
	}
	return nil
}

// checkUnitText refuses what a unit must not or cannot hold.
func (s Service) checkUnitText() error {
	isUnwritable := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	for _, text := range slices.Concat(s.Argv, slices.Collect(maps.Values(s.Env)), []string{s.Dir}) {
		if screen.WithoutKeys(text) != text {
			return errors.New("an argument holds a key, which other users could read in the unit; " +
				"put it in a variable, and name that with --env")
		}
		if !utf8.ValidString(text) || strings.ContainsFunc(text, isUnwritable) {
			return fmt.Errorf("a unit cannot hold %q, which has a control character or is not UTF-8", text)
		}
	}
	if strings.Contains(s.Dir, "\n") {
		return fmt.Errorf("a service cannot run in %q, which has a line break; install it from another folder", s.Dir)
	}
	return nil
}

// Uninstall stops the service, and removes its unit and its variables. Its data and its log stay.
func (m Manager) Uninstall(ctx context.Context, name string) error {
	if err := m.platform.stop(ctx, name); err != nil {
		return err
	}
	err := os.Remove(m.UnitPath(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := m.platform.forget(ctx, name); err != nil {
		return err
	}
	path, err := recordPath(name)
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// State asks the manager how the service is doing.
func (m Manager) State(ctx context.Context, name string) (State, error) {
	return m.platform.state(ctx, name)
}

// LogCommand returns the command that prints the last lines of the service's log, and with follow all later ones.
func (m Manager) LogCommand(name string, lines int, follow bool) []string {
	return m.platform.logCommand(name, lines, follow)
}

// Advice says what else is needed for services to run while nobody is logged in. It is empty if nothing is.
func (m Manager) Advice(ctx context.Context) string { return m.platform.advice(ctx) }
