package oauthclient

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/urlguard"
)

func TestWhereACodeMayBeSent(t *testing.T) {
	type destination struct {
		name  string
		local bool
	}
	for uri, want := range map[string]destination{
		"https://App.example.com/callback?a=1": {"app.example.com", false},
		"https://localhost.example.com/":       {"localhost.example.com", false},
		"http://localhost:3000/callback":       {"localhost:3000", true},
		"http://[::1]/callback":                {"[::1]", true},
		"editor://example.com/callback":        {"editor:", true},
		"com.example.app:/callback":            {"com.example.app:", true},
	} {
		require.NoError(t, CheckRedirects([]string{uri}), uri)
		name, local := Destination(uri)
		require.Equal(t, want, destination{name, local}, uri)
	}
	for _, uri := range []string{
		"", "/callback", "https:///callback", "https:example.com", "http://example.com/",
		"http://localhost.example.com/", "http://localhost@example.com/", "https://example.com@example.org/",
		`https://example.com\.example.org/`, "https://example.com/#", "https://example.com/a b", "https://exämple.com/",
		"https://ex%C3%A4mple.com/", "JavaScript:alert(1)", "data:text/html,x", "file:///x",
		"https://example.com/" + strings.Repeat("x", 500),
	} {
		require.Error(t, CheckRedirects([]string{uri}), uri)
		require.False(t, Client{RedirectURIs: []string{uri}}.Redirects(uri), uri)
	}
	require.Error(t, CheckRedirects(slices.Repeat([]string{"app:/"}, 11)))
}

func TestARedirectMatchesExactlyButForALoopbackPort(t *testing.T) {
	client := Client{RedirectURIs: []string{
		"https://example.com/callback", "http://127.0.0.1:3000/callback", "http://[::1]/six", "http://localhost/named",
	}}
	for uri, want := range map[string]bool{
		"https://example.com/callback":       true,
		"http://127.0.0.1:4000/callback":     true,
		"http://127.0.0.1/callback":          true,
		"http://[::1]:4000/six":              true,
		"http://localhost:4000/named":        true,
		"https://example.com:8443/callback":  false,
		"https://example.com/callback/":      false,
		"https://example.com/Callback":       false,
		"https://example.com/callback?a=1":   false,
		"http://localhost:3000/callback":     false,
		"https://127.0.0.1:3000/callback":    false,
		"http://127.0.0.1:4000/other":        false,
		"http://127.0.0.1:4000/callback?a=1": false,
	} {
		require.Equal(t, want, client.Redirects(uri), uri)
	}
}

func TestANameIsOneShortVisibleLine(t *testing.T) {
	for want, name := range map[string]string{
		"My app":     " My\n\tapp ",
		"ab":         "a\u202eb\u200b\x00\x1b",
		"<b>Ünï</b>": "<b>Ünï</b>",
		unnamed:      "\u200b",
	} {
		require.Equal(t, want, Metadata{Name: name}.ShownName())
	}
	require.LessOrEqual(t, len([]rune(Metadata{Name: strings.Repeat("é", 500)}.ShownName())), 80)
}

// These are judged as text, and nothing is dialled.
func TestADocumentComesOnlyFromAPublicAddress(t *testing.T) {
	host, err := Publisher("https://App.example.com:443/oauth/client.json")
	require.NoError(t, err)
	require.Equal(t, "app.example.com", host)

	for _, host := range []string{"localhost", "127.0.0.1", "[::1]", "10.0.0.1", "0x7f.1", "169.254.0.1", "a.local"} {
		_, err := Publisher("https://" + host + "/client.json")
		require.ErrorIs(t, err, urlguard.ErrPrivate, host)
	}
	for _, id := range []string{
		"http://example.com/client.json", "https://example.com", "https://example.com/", "https://example.com/a/../b",
		"https://example.com/a#b", "https://user@example.com/a", "https:///a",
	} {
		_, err := Publisher(id)
		require.Error(t, err, id)
	}
}
