package oauthclient

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	maxRedirects = 10
	maxURLLength = 512
)

// plainURL has only the characters of RFC 3986, and no fragment. A browser may read any other unlike package url, and
// a host in another script could pass for a known one.
var plainURL = regexp.MustCompile(`^[\w.~:/?@!$&'()*+,;=%\[\]-]+$`)

// browserSchemes lead to no app: a browser runs, shows or fetches such a URL itself.
var browserSchemes = []string{
	"about", "blob", "chrome", "data", "file", "filesystem", "ftp", "intent", "javascript", "mailto", "vbscript",
	"view-source", "ws", "wss",
}

// CheckRedirects refuses a list of redirect URIs that is empty or too long, or that has one to which no code may go.
func CheckRedirects(uris []string) error {
	if len(uris) == 0 || len(uris) > maxRedirects {
		return fmt.Errorf("redirect_uris must list 1 to %d URIs", maxRedirects)
	}
	for i, uri := range uris {
		if _, err := parseRedirect(uri); err != nil {
			return fmt.Errorf("redirect_uris[%d] %w", i, err)
		}
	}
	return nil
}

// parseRedirect takes https, http on loopback, and an app's own scheme. An error continues the sentence "The URI ...".
func parseRedirect(uri string) (*url.URL, error) {
	target, err := parsePlainURL(uri)
	if err != nil {
		return nil, err
	}
	switch {
	case target.Scheme == "https" && target.Hostname() == "":
		return nil, errors.New("has no host")
	case target.Scheme == "http" && !isLoopback(target):
		return nil, errors.New("must use https, unless its host is localhost, 127.0.0.1 or [::1]")
	case slices.Contains(browserSchemes, target.Scheme):
		return nil, errors.New("has a scheme that leads to no app")
	}
	return target, nil
}

// parsePlainURL takes only a URL that everyone reads alike.
func parsePlainURL(text string) (*url.URL, error) {
	if len(text) > maxURLLength {
		return nil, fmt.Errorf("is longer than %d characters", maxURLLength)
	}
	target, err := url.Parse(text)
	if err != nil || !target.IsAbs() || !plainURL.MatchString(text) || !plainURL.MatchString("/"+target.Host) {
		return nil, errors.New("must be an absolute URL in ASCII, with no space or fragment")
	}
	if target.User != nil {
		return nil, errors.New("must not hold a user name or password")
	}
	return target, nil
}

func isLoopback(target *url.URL) bool {
	address, err := netip.ParseAddr(target.Hostname())
	return target.Hostname() == "localhost" || (err == nil && address.IsLoopback())
}

// Redirects reports whether uri is exactly one of the client's. For http on loopback the port may differ, since an
// app listens on whichever is free (RFC 8252). The library's rule would also let the scheme and the host differ.
func (c Client) Redirects(uri string) bool {
	if _, err := parseRedirect(uri); err != nil {
		return false
	}
	return slices.ContainsFunc(c.RedirectURIs, func(listed string) bool {
		return withoutLoopbackPort(listed) == withoutLoopbackPort(uri)
	})
}

func withoutLoopbackPort(uri string) string {
	target, err := url.Parse(uri)
	if err != nil || target.Scheme != "http" || !isLoopback(target) {
		return uri
	}
	host := strings.TrimSuffix(target.Host, ":"+target.Port())
	return strings.Replace(uri, target.Host, host, 1)
}

// Destination says where a redirect leads: to a host, or to an app's scheme. It is local if that is a program on the
// person's own machine.
func Destination(uri string) (name string, local bool) {
	target, err := parseRedirect(uri)
	switch {
	case err != nil:
		return "", false
	case target.Scheme == "http", target.Scheme == "https":
		return strings.ToLower(target.Host), isLoopback(target)
	default:
		return target.Scheme + ":", true
	}
}
