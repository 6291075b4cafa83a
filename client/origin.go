package client

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// defaultPorts has the port that each scheme implies.
var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// pastedPaths are the paths that people copy along with a relay's origin.
var pastedPaths = []string{"", "/api", "/api/v1", toolsPath, mcpPath, mcpPath + "/compact"}

// parseOrigin returns the bare origin of a relay's URL as people paste it.
func parseOrigin(text string) (string, error) {
	parsed, err := url.Parse(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || defaultPorts[parsed.Scheme] == "" || parsed.Hostname() == "" {
		return "", errors.New("the relay's URL must start with http:// or https://, as in http://localhost:3000")
	}
	origin := parsed.Scheme + "://" + strings.TrimSuffix(parsed.Host, defaultPorts[parsed.Scheme])
	if parsed.User != nil || !slices.Contains(pastedPaths, strings.TrimRight(parsed.Path, "/")) {
		return "", fmt.Errorf("the relay's URL must be its bare origin, with no path or password: %s", origin)
	}
	return origin, nil
}
