package oauth_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/auth/internal/authtest"
)

// Auth only stores these addresses, so nothing is ever sent to them.
const (
	origin   = "https://relay.example.com"
	callback = "https://app.example.com/callback"
)

const (
	day      = 24 * time.Hour
	verifier = "a-verifier-of-the-length-that-pkce-asks-for-at-least"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// app is a client of a service, whose workspace has an owner and her agent.
type app struct {
	*authtest.Service
	t     *testing.T
	owner authtest.Caller
	agent authtest.Caller
	id    string
	// origin and authorization go with each of its calls.
	origin        string
	authorization string
}

// answer is a reply of the protocol's endpoints.
type answer struct {
	Status       int
	Headers      map[string]string
	Error        string `json:"error"`
	Access       string `json:"access_token"`
	Refresh      string `json:"refresh_token"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int    `json:"expires_in"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	AuthMethod   string `json:"token_endpoint_auth_method"`
}

func start(t *testing.T) app {
	t.Helper()
	s := authtest.Start(t, nil)
	owner := inBrowser(s.SignIn("owner"))
	return app{Service: s, t: t, owner: owner, agent: s.Register(owner, "Coder"), origin: origin}.another()
}

// inBrowser makes a person's session count as a browser's.
func inBrowser(person authtest.Caller) authtest.Caller {
	person.Via = principal.ViaBrowser
	return person
}

func (a app) addMember(name string, role permission.Role) authtest.Caller {
	return inBrowser(a.AddMember(a.owner.GetWorkspaceId(), name, role))
}

// another returns a newly registered client of the same service.
func (a app) another() app {
	a.id = a.register(`{"client_name": "Notes", "redirect_uris": ["` + callback + `"]}`).ClientID
	require.NotEmpty(a.t, a.id)
	return a
}

func (a app) call(body string) *authv1.ClientCall {
	return &authv1.ClientCall{Origin: a.origin, Body: []byte(body), Authorization: a.authorization}
}

func (a app) read(reply *authv1.ClientReply, err error) answer {
	require.NoError(a.t, err)
	got := answer{Status: int(reply.GetStatus()), Headers: reply.GetHeaders()}
	require.NoError(a.t, json.Unmarshal(reply.GetBody(), &got))
	return got
}

func (a app) register(body string) answer {
	res, err := a.OAuth.RegisterClient(a.AsVisitor(""), &authv1.RegisterClientRequest{Call: a.call(body)})
	return a.read(res.GetReply(), err)
}

// encode returns a form from names and values. A later value replaces an earlier one, and an empty one is left out.
func encode(pairs ...string) string {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
		if pairs[i+1] == "" {
			form.Del(pairs[i])
		}
	}
	return form.Encode()
}

// query returns a good authorization request, but for the changes.
func (a app) query(changes ...string) string {
	return encode(append([]string{
		"response_type", "code",
		"client_id", a.id,
		"redirect_uri", callback,
		"state", "a b&c",
		"code_challenge", oauth2.S256ChallengeFromVerifier(verifier),
		"code_challenge_method", "S256",
		"resource", origin + "/api/mcp",
	}, changes...)...)
}

func (a app) check(query string) (*authv1.CheckAuthorizationResponse, error) {
	return a.OAuth.CheckAuthorization(a.owner.Ctx, &authv1.CheckAuthorizationRequest{Origin: origin, Query: query})
}

func (a app) approveAs(person authtest.Caller, agentID, name string) (*authv1.ApproveAuthorizationResponse, error) {
	return a.OAuth.ApproveAuthorization(person.Ctx, &authv1.ApproveAuthorizationRequest{
		Origin:  origin,
		Query:   a.query(),
		AgentId: agentID,
		Name:    name,
	})
}

func (a app) paramsOf(redirect string) url.Values {
	target, err := url.Parse(redirect)
	require.NoError(a.t, err)
	return target.Query()
}

// code has the owner approve the client for her agent.
func (a app) code() string {
	res, err := a.approveAs(a.owner, a.agent.GetAgentId(), "")
	require.NoError(a.t, err)
	return a.paramsOf(res.GetRedirectUrl()).Get("code")
}

func (a app) token(form string) answer {
	res, err := a.OAuth.IssueTokens(a.AsVisitor(""), &authv1.IssueTokensRequest{Call: a.call(form)})
	return a.read(res.GetReply(), err)
}

func (a app) trade(code string, changes ...string) answer {
	return a.token(encode(append([]string{
		"grant_type", "authorization_code",
		"client_id", a.id,
		"code", code,
		"redirect_uri", callback,
		"code_verifier", verifier,
	}, changes...)...))
}

func (a app) connect() answer {
	tokens := a.trade(a.code())
	require.Equal(a.t, http.StatusOK, tokens.Status, tokens.Error)
	return tokens
}

func (a app) refresh(token string) answer {
	return a.token(encode("grant_type", "refresh_token", "client_id", a.id, "refresh_token", token))
}

func (a app) revoke(token string) answer {
	call := a.call(encode("client_id", a.id, "token", token))
	res, err := a.OAuth.RevokeGrant(a.AsVisitor(""), &authv1.RevokeGrantRequest{Call: call})
	return a.read(res.GetReply(), err)
}

func (a app) works(tokens answer) bool {
	return a.Holder(principal.Agent, tokens.Access) != nil
}

func (a app) connections() []*authv1.Connection {
	res, err := a.OAuth.ListConnections(a.owner.Ctx, &authv1.ListConnectionsRequest{Id: a.agent.GetAgentId()})
	require.NoError(a.t, err)
	return res.GetConnections()
}

func (a app) rowsOf(table string) int {
	return authtest.Query[int](a.Service, "select count(*) from auth."+table)
}

// endings returns who has ended connections and why, as the audit log has it.
func (a app) endings() []string {
	return authtest.Query[[]string](a.Service, `
		select array(select actor_kind || ' ' || (details::json->>'reason') from auth.audit_entries
			where action = 'connection.ended' order by id)`)
}
