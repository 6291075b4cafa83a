package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// startApp serves an app's callback, which redirects to yet another origin, as some apps do.
func startApp(t *testing.T) (callback string) {
	t.Helper()
	last := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "Back in the app")
	}))
	t.Cleanup(last.Close)
	first := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, last.URL+"/?"+r.URL.RawQuery, http.StatusFound)
	}))
	t.Cleanup(first.Close)
	return first.URL + "/callback"
}

func (b tab) parameter(name string) string {
	b.t.Helper()
	return b.value(fmt.Sprintf("new URLSearchParams(location.search).get(%q)", name))
}

func TestConnectingAnAppAndDisconnectingIt(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	owner.API("POST /workspaces", JSON{"name": "Second"}).OK()
	owner.Agent("Coder")
	app := relay.RegisterApp("<b>Notes</b> for everyone", startApp(t))
	authorize := "/oauth/authorize?" + app.Query().Encode()

	b := newTab(t, relay)
	b.open(authorize)
	b.sees("which app asks to connect")
	logged := len(relay.Log.String())
	b.fill("Email", owner.Email)
	b.press("Get a code")
	code, err := relay.Log.Await(`sign-in code for \S+: (\d{6})\n`, logged)
	require.NoError(t, err)
	b.fill("Code", code[1])
	b.press("Sign in")
	b.sees("<b>Notes</b> for everyone", "has not checked this name", "a program on this computer", "Coder")
	b.audit("consent")

	b.press("Deny")
	b.sees("Back in the app")
	require.Equal(t, "access_denied", b.parameter("error"))

	b.open(authorize)
	b.toggle("Use another workspace")
	b.press("Switch to Second")
	b.sees("In the workspace Second")
	b.press("Approve")
	b.sees("must be filled in")
	b.audit("consent-refused")
	b.fill("Name of the new agent", "Assistant")
	b.press("Approve")
	b.sees("Back in the app")
	connected := relay.Visitor().WithBearer(app.Trade(b.parameter("code")).OK().At("access_token"))
	require.Contains(t, connected.Call("whoami", nil).OK().Text, `"Assistant"`)

	b.open("/dashboard/agents")
	b.press("Assistant")
	b.sees("Connections", "<b>Notes</b> for everyone")
	b.audit("agent-connections")
	b.press("Disconnect")
	b.sees("The app is disconnected.")
	connected.Call("whoami", nil).Is(401, "invalid_token")

	b.open("/oauth/authorize?client_id=unknown")
	b.sees("This app cannot connect")
	b.audit("consent-unknown-app")
}
