package oauth_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/auth/internal/authtest"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
)

func TestAnAccessTokenIsItsAgentAndNothingMore(t *testing.T) {
	t.Parallel()
	a := start(t)
	code := a.code()
	tokens := a.trade(code)
	require.Equal(t, "Bearer", tokens.TokenType)
	require.Equal(t, 3600, tokens.ExpiresIn)
	require.Equal(t, "no-store", tokens.Headers["Cache-Control"])

	want := proto.CloneOf(a.agent.Principal)
	want.TokenOrigin = origin
	require.True(t, proto.Equal(want, a.Holder(principal.Agent, tokens.Access)))
	byHash := &authv1.AuthenticateRequest{Kind: principal.Agent, CredentialHash: credential.Hash(tokens.Access)}
	res, err := a.Directory.Authenticate(a.AsService(), byHash)
	require.NoError(t, err)
	require.True(t, proto.Equal(want, res.GetPrincipal()))

	require.Nil(t, a.Holder(principal.Person, tokens.Access))
	require.Nil(t, a.Holder(principal.Agent, tokens.Refresh))
	require.Nil(t, a.Holder(principal.Agent, code))
	require.Equal(t, "invalid_grant", a.refresh(tokens.Access).Error)

	a.Advance(time.Hour - time.Second)
	require.True(t, a.works(tokens))
	a.Advance(time.Second)
	require.False(t, a.works(tokens))
}

func TestNoSecretIsStoredOrLogged(t *testing.T) {
	t.Parallel()
	a := start(t)
	code := a.code()
	tokens := a.trade(code)
	client := a.register(`{"redirect_uris": ["app:/"], "token_endpoint_auth_method": "client_secret_post"}`)
	family, rest, _ := strings.Cut(tokens.Refresh, ".")

	stored := authtest.Query[string](a.Service, "select schema_to_xml('auth', true, false, '')::text")
	require.Contains(t, stored, a.id)
	for _, secret := range []string{code, tokens.Access, family, rest, client.ClientSecret} {
		require.NotContains(t, stored+a.Log(), secret)
		require.NotContains(t, stored, base64.StdEncoding.EncodeToString([]byte(secret))[:24])
	}
}

func TestACodeNeedsItsOwnClientVerifierRedirectAndOrigin(t *testing.T) {
	t.Parallel()
	a := start(t)
	code := a.code()
	elsewhere := a
	elsewhere.origin = "http://localhost:8080"
	repeated := "grant_type=refresh_token&refresh_token=a&refresh_token=b&client_id=" + a.id

	for name, c := range map[string]struct {
		got  answer
		want string
	}{
		"another verifier": {a.trade(code, "code_verifier", verifier+"x"), "invalid_grant"},
		"no verifier":      {a.trade(code, "code_verifier", ""), "invalid_grant"},
		"another redirect": {a.trade(code, "redirect_uri", callback+"/"), "invalid_grant"},
		"another client":   {a.another().trade(code), "invalid_grant"},
		"another origin":   {elsewhere.trade(code), "invalid_grant"},
		"another resource": {a.trade(code, "resource", "https://example.org"), "invalid_target"},
		"another code":     {a.trade(code + "\x00"), "invalid_grant"},
		"no client":        {a.trade(code, "client_id", ""), "invalid_request"},
		"another grant":    {a.trade(code, "grant_type", "password"), "unsupported_grant_type"},
		"no person":        {a.trade(code, "grant_type", "client_credentials"), "unauthorized_client"},
		"a large body":     {a.trade(code, "x", strings.Repeat("x", 16<<10)), "invalid_request"},
		"a repeat":         {a.token(repeated), "invalid_request"},
	} {
		require.Equal(t, http.StatusBadRequest, c.got.Status, name)
		require.Equal(t, c.want, c.got.Error, name)
	}
	unknown := a.trade(code, "client_id", ids.New())
	require.Equal(t, http.StatusUnauthorized, unknown.Status)
	require.Equal(t, "invalid_client", unknown.Error)

	require.True(t, a.works(a.trade(code, "resource", origin+"/api/mcp")), "a refusal does not spend the code")

	late := a.code()
	a.Advance(5 * time.Minute)
	require.Equal(t, "invalid_grant", a.trade(late).Error)
}

func TestACodeWorksOnce(t *testing.T) {
	t.Parallel()
	a := start(t)
	code := a.code()
	tokens := a.trade(code)
	require.Equal(t, "invalid_grant", a.trade(code, "code_verifier", verifier+"x").Error)
	require.True(t, a.works(tokens), "the code alone ends nothing")
	require.Equal(t, "invalid_grant", a.trade(code).Error)
	require.False(t, a.works(tokens))
	require.Equal(t, []string{"relay code_reused"}, a.endings())

	code = a.code()
	trade := func() string { return a.trade(code).Error }
	require.ElementsMatch(t, []string{"", "invalid_grant"},
		a.Queue("select from auth.connections for update", trade, trade))
}

func TestReusingARefreshTokenEndsItsConnectionAlone(t *testing.T) {
	t.Parallel()
	a := start(t)
	first := a.connect()
	other := a.connect()
	newest := first
	for range 3 {
		a.Advance(time.Minute)
		newest = a.refresh(newest.Refresh)
		require.True(t, a.works(newest))
	}
	require.True(t, a.works(first), "calls may be under way with it")
	require.Equal(t, "invalid_grant", a.another().refresh(first.Refresh).Error)
	require.True(t, a.works(newest))

	require.Equal(t, "invalid_grant", a.refresh(first.Refresh).Error)
	require.False(t, a.works(newest))
	require.Equal(t, "invalid_grant", a.refresh(newest.Refresh).Error)
	require.True(t, a.works(other))
	require.Equal(t, []string{"relay refresh_token_reused"}, a.endings())
}

func TestAfterRacingRefreshesTheClientMayKeepEitherTokenButNotBoth(t *testing.T) {
	t.Parallel()
	a := start(t)
	for kept := range 2 {
		first := a.connect()
		var got [2]answer
		refresh := func(i int) func() string {
			return func() string {
				got[i] = a.refresh(first.Refresh)
				return got[i].Error
			}
		}
		require.Equal(t, []string{"", ""}, a.Queue("select from auth.connections for update", refresh(0), refresh(1)))
		require.True(t, a.works(got[0]))
		require.True(t, a.works(got[1]))

		a.Advance(time.Hour)
		next := a.refresh(got[kept].Refresh)
		require.True(t, a.works(next))
		a.Advance(time.Minute)
		require.Equal(t, "invalid_grant", a.refresh(got[1-kept].Refresh).Error)
		require.False(t, a.works(next))
	}
}

func TestARetryDoesNotProlongASpentRefreshToken(t *testing.T) {
	t.Parallel()
	a := start(t)
	first := a.connect()
	a.refresh(first.Refresh)
	a.Advance(59 * time.Second)
	require.True(t, a.works(a.refresh(first.Refresh)))
	a.Advance(time.Second)
	require.Equal(t, "invalid_grant", a.refresh(first.Refresh).Error)
}

func TestRefreshesAreLimitedAndLeaveFewRows(t *testing.T) {
	t.Parallel()
	a := start(t)
	tokens := a.connect()
	for range 60 {
		tokens = a.refresh(tokens.Refresh)
	}
	refused := a.refresh(tokens.Refresh)
	require.Equal(t, http.StatusTooManyRequests, refused.Status)
	require.Equal(t, "900", refused.Headers["Retry-After"])

	a.Advance(time.Hour)
	require.True(t, a.works(a.refresh(tokens.Refresh)))
	require.Equal(t, 1, a.rowsOf("access_tokens"))
	require.Equal(t, 2, a.rowsOf("refresh_tokens"))
}

func TestAClientRevokesItsOwnConnectionWithEitherToken(t *testing.T) {
	t.Parallel()
	a := start(t)
	first, second := a.connect(), a.connect()
	require.Equal(t, http.StatusOK, a.revoke("unknown").Status)
	require.Equal(t, http.StatusOK, a.another().revoke(first.Access).Status)
	require.True(t, a.works(first))

	require.Equal(t, http.StatusOK, a.revoke(first.Access).Status)
	require.Equal(t, "invalid_grant", a.refresh(first.Refresh).Error)
	require.True(t, a.works(second))
	require.Equal(t, http.StatusOK, a.revoke(second.Refresh).Status)
	require.False(t, a.works(second))
	require.Equal(t, []string{"agent revoked", "agent revoked"}, a.endings())
}

func TestAClientWithASecretMustShowIt(t *testing.T) {
	t.Parallel()
	a := start(t)
	client := a.register(`{"redirect_uris": ["` + callback + `"], "token_endpoint_auth_method": "client_secret_basic"}`)
	a.id = client.ClientID
	basic := func(secret string) app {
		withHeader := a
		withHeader.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(a.id+":"+secret))
		return withHeader
	}
	code := a.code()
	require.Equal(t, "invalid_client", a.trade(code).Error)
	wrong := basic("wrong").trade(code)
	require.Equal(t, http.StatusUnauthorized, wrong.Status)
	require.Contains(t, wrong.Headers["Www-Authenticate"], "Basic")

	require.True(t, a.works(basic(client.ClientSecret).trade(code, "client_id", "")))
	require.True(t, a.works(a.trade(a.code(), "client_secret", client.ClientSecret)))
}

func TestAFailureOfTheDatabaseIsNotToldToTheClient(t *testing.T) {
	t.Parallel()
	a := start(t)
	tokens := a.connect()
	a.Exec("alter table auth.refresh_tokens rename to gone")
	form := encode("grant_type", "refresh_token", "client_id", a.id, "refresh_token", tokens.Refresh)
	_, err := a.OAuth.IssueTokens(a.AsVisitor(""), &authv1.IssueTokensRequest{Call: a.call(form)})
	require.Equal(t, "internal_error", authtest.CodeOf(err))
	require.True(t, a.works(tokens))
}
