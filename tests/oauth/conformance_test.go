package oauth

import (
	"net"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// This test is not parallel, so that no other takes the port before the suite listens on it.
func TestTheConformanceSuitesAuthorizationScenariosPass(t *testing.T) {
	s := newSite(t)
	b := signedInBrowser(t, s)
	m := newMachine(t, nil)
	// The registered redirect has no port, since loopback may use any.
	app := s.relay.RegisterApp("Conformance suite", rt.AppRedirect)

	suite := m.start(installed(t, "tests/clients/oauth/node_modules/.bin/conformance"), "authorization",
		"--url", s.URL, "--client-id", app.ID, "--resource", s.mcpURL(), "--port", freePort(t))
	b.open(suite.await(authorizationRequest))
	b.approveAs("Checked")

	require.Zero(t, suite.finish())
	// The exit status alone would let a warning or a skipped check pass.
	require.Contains(t, suite.Output.String(), "Total: 3 passed, 0 failed")
}

func freePort(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(nil)
	defer server.Close()
	_, port, err := net.SplitHostPort(server.Listener.Addr().String())
	require.NoError(t, err)
	return port
}
