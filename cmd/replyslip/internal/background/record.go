package background

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
)

// recordVariable tells a service where its record is. launchd has no way to read variables from a file itself.
const recordVariable = "REPLYSLIP_SERVICE_FILE"

// publicVariables go into the unit. They hold no secret, and Go reads some of them before main starts.
var publicVariables = []string{"PATH", "HOME", "LANG", "LC_*", "TZ", "GOMAXPROCS", "GOGC", "GOMEMLIMIT"}

// sharedVariables say where any program finds the user's files and the network.
var sharedVariables = []string{
	"XDG_*_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
}

// record is the file, for this user alone, that makes a service ours and holds what its unit must not.
type record struct {
	Args []string          `json:"args"`
	Env  map[string]string `json:"env"`
}

func recordPath(name string) (string, error) { return home.Path("services", name+".json") }

// Names lists the services that are installed.
func Names() ([]string, error) { return home.JSONFiles("services") }

// Args returns the arguments with which a service runs replyslip.
func Args(name string) ([]string, error) {
	file, err := recordPath(name)
	if err != nil {
		return nil, err
	}
	var saved record
	if err := home.ReadJSON(file, &saved); err != nil {
		return nil, err
	}
	return saved.Args, nil
}

// LoadEnvironment gives a process that was started as a service the variables that are kept out of its unit.
func LoadEnvironment() error {
	file := os.Getenv(recordVariable)
	if file == "" {
		return nil
	}
	// A replyslip that the service's program runs must not get back what the service has withheld from it.
	if err := os.Unsetenv(recordVariable); err != nil {
		return err
	}
	var saved record
	if err := home.ReadJSON(file, &saved); err != nil {
		return fmt.Errorf("cannot read the service's variables; run replyslip service install again: %w", err)
	}
	for name, value := range saved.Env {
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("set %q from %s: %w", name, file, err)
		}
	}
	return nil
}

// Inherit returns this process's variables that every service needs, and those that match a pattern with *.
func Inherit(patterns []string) map[string]string {
	patterns = slices.Concat(publicVariables, sharedVariables, patterns)
	inherited := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value != "" && matchesAny(patterns, name) {
			inherited[name] = value
		}
	}
	return inherited
}

// splitEnvironment takes every variable for a secret unless it is known to be none.
func splitEnvironment(all map[string]string) (public, private map[string]string) {
	public = map[string]string{}
	private = map[string]string{}
	for name, value := range all {
		if matchesAny(publicVariables, name) {
			public[name] = value
		} else {
			private[name] = value
		}
	}
	return public, private
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // The patterns are ours, and well formed.
		return matches
	})
}
