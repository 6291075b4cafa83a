package oauthclient

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/urlguard"
)

const documentID = "https://example.com/client.json"

// document returns a good document. A field in more replaces the one of its name.
func document(more string) string {
	return `{"client_id": "` + documentID + `", "client_name": "Chat", "redirect_uris": ["app:/"]` + more + `}`
}

// publish returns a fetcher whose every connection goes to a loopback server with this handler.
func publish(t *testing.T, now func() time.Time, handler http.HandlerFunc) *Documents {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	transport := server.Client().Transport.(*http.Transport)
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	documents := NewDocuments(transport, now)
	// A busy machine must not fail the test.
	documents.http.Timeout = time.Minute
	return documents
}

func TestWhatADocumentMustSay(t *testing.T) {
	const prefersAKey = `, "token_endpoint_auth_method": "private_key_jwt"`
	for body, want := range map[string]string{
		document(""): "",
		document(prefersAKey + `, "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"]`): "",

		document(prefersAKey): "token_endpoint_auth_method",
		"<html>":              "JSON",

		document(`, "client_id": "https://example.org/client.json"`): "its own URL",
		document(`, "redirect_uris": []`):                            "redirect_uris",
		document(`, "grant_types": ["implicit"]`):                    "authorization_code",
		document(strings.Repeat(" ", 16<<10)):                        "larger than 16 KiB",
	} {
		documents := publish(t, time.Now, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		client, err := documents.Fetch(t.Context(), documentID)
		if want != "" {
			require.ErrorContains(t, err, want)
			require.Empty(t, documents.cached)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, Client{ID: documentID, Name: "Chat", RedirectURIs: []string{"app:/"}}, client)
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	documents := publish(t, time.Now, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/moved" {
			http.Redirect(w, r, "/moved", http.StatusFound)
			return
		}
		fmt.Fprint(w, document(""))
	})
	_, err := documents.Fetch(t.Context(), documentID)
	require.ErrorContains(t, err, "status 302")
}

func TestTheCacheIsBriefAndBounded(t *testing.T) {
	now := time.Now()
	documents := publish(t, func() time.Time { return now }, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, document(""))
	})
	_, err := documents.Fetch(t.Context(), documentID)
	require.NoError(t, err)
	_, found := documents.Cached(documentID)
	require.True(t, found)
	now = now.Add(5 * time.Minute)
	_, found = documents.Cached(documentID)
	require.False(t, found)

	for i := range 2 * maxCached {
		documents.remember(Client{ID: fmt.Sprint(i)})
	}
	require.LessOrEqual(t, len(documents.cached), maxCached)
}

func TestThePublicTransportRefusesALoopbackServer(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	require.NoError(t, err)
	_, err = PublicTransport().RoundTrip(req) //nolint:bodyclose // there is no response
	require.ErrorIs(t, err, urlguard.ErrPrivate)
}
