package relaytest

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
)

const (
	// AppRedirect is where an App wants its code. Nothing follows the redirect, so nothing listens there.
	AppRedirect = "http://127.0.0.1/callback"

	codeVerifier = "a-verifier-of-at-least-forty-three-characters"
)

// App is an OAuth client that has registered itself.
type App struct {
	ID string
	// Redirect is where it wants its code.
	Redirect string

	relay *Relay
}

// Connection is an agent whose caller shows an OAuth access token, which is also its Key.
type Connection struct {
	Agent
	App          App
	RefreshToken string
}

// RegisterApp registers a client that has no secret.
func (r *Relay) RegisterApp(name, redirect string) App {
	r.t.Helper()
	metadata := JSON{
		"client_name":                name,
		"redirect_uris":              []string{redirect},
		"grant_types":                []string{"authorization_code", "refresh_token"},
		"token_endpoint_auth_method": "none",
	}
	id := r.Visitor().Do("POST /oauth/register", metadata).OK().At("client_id")
	return App{ID: id, Redirect: redirect, relay: r}
}

// Query is that of the app's authorization request.
func (a App) Query() url.Values {
	challenge := sha256.Sum256([]byte(codeVerifier))
	return url.Values{
		"response_type":         {"code"},
		"client_id":             {a.ID},
		"redirect_uri":          {a.Redirect},
		"state":                 {"the app's state"},
		"code_challenge":        {base64.RawURLEncoding.EncodeToString(challenge[:])},
		"code_challenge_method": {"S256"},
	}
}

// ConsentPage returns the address to which the relay sends a browser for an authorization request.
func (r *Relay) ConsentPage(query url.Values) string {
	r.t.Helper()
	return r.Visitor().Do("GET /oauth/authorize?"+query.Encode()).Is(http.StatusFound, "").Header.Get("Location")
}

// PostForm posts fields as a browser or an OAuth client does.
func (c Caller) PostForm(path string, fields url.Values) Reply {
	c.t.Helper()
	return c.With("Content-Type", "application/x-www-form-urlencoded").Do("POST "+path, fields.Encode())
}

// Approve lets an app act as one of her agents. It returns the query with which she is sent back to the app.
func (o Owner) Approve(app App, agentID string) url.Values {
	o.t.Helper()
	fields := url.Values{"do": {"approve-client"}, "agent_id": {agentID}}
	approved := o.PostForm(o.relay.ConsentPage(app.Query()), fields).OK()
	back, err := url.Parse(strings.TrimPrefix(approved.Header.Get("Refresh"), "0; url="))
	require.NoError(o.t, err)
	return back.Query()
}

// Trade tries to get tokens for a code.
func (a App) Trade(code string) Reply {
	a.relay.t.Helper()
	return a.Post("/oauth/token", url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {code},
		"code_verifier": {codeVerifier},
		"redirect_uri":  {a.Redirect},
	})
}

// Refresh tries to get new tokens.
func (a App) Refresh(refreshToken string) Reply {
	a.relay.t.Helper()
	return a.Post("/oauth/token", url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refreshToken}})
}

// Post calls one of OAuth's endpoints as the app.
func (a App) Post(path string, fields url.Values) Reply {
	a.relay.t.Helper()
	fields.Set("client_id", a.ID)
	return a.relay.Visitor().PostForm(path, fields)
}

// Connect takes a new app through the whole flow, for one of her own agents.
func (o Owner) Connect(agent Agent) Connection {
	o.t.Helper()
	return o.ConnectApp(o.relay.RegisterApp("Test app", AppRedirect), agent)
}

// ConnectApp is Connect for an app that has registered already.
func (o Owner) ConnectApp(app App, agent Agent) Connection {
	o.t.Helper()
	tokens := app.Trade(o.Approve(app, agent.ID).Get("code")).OK()
	agent.Key = tokens.At("access_token")
	agent.Caller = o.relay.Visitor().WithBearer(agent.Key)
	return Connection{Agent: agent, App: app, RefreshToken: tokens.At("refresh_token")}
}
