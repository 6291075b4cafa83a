package edge

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhereOAuthIsOffered(t *testing.T) {
	t.Parallel()
	const loopback, network = "127.0.0.1", "172.18.0.5"
	for _, c := range []struct {
		publicURL                    PublicURL
		arrivesOn, publishedAt, host string
		offered                      bool
	}{
		{"https://relay.example", network, "", "gateway:3000", true},
		{"http://localhost:3000", network, "", "localhost:3000", true},
		{"http://[::1]:3000", loopback, "", "[::1]:3000", true},
		{"http://relay.example", loopback, "", "localhost:3000", false},
		{"http://localhost.example", loopback, "", "localhost", false},
		{"", loopback, "", "LocalHost:3000", true},
		{"", loopback, "", "127.0.0.1:3000", true},
		{"", loopback, "", "host.docker.internal:3000", false},
		{"", network, "", "localhost:3000", false},
		{"", network, "127.0.0.1:3000", "localhost:3000", true},
		{"", network, "0.0.0.0:3000", "localhost:3000", false},
	} {
		config := Config{PublicURL: c.publicURL, PublishedAt: c.publishedAt, OAuth: true}
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(c.arrivesOn)})
		r := httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
		r.Host = c.host
		require.Equal(t, c.offered, config.OffersOAuth(r), "%+v", c)

		config.OAuth = false
		require.False(t, config.OffersOAuth(r), "%+v", c)
	}
}
