package oauth_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/auth/internal/authtest"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauth"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauthclient"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

func TestRegistration(t *testing.T) {
	t.Parallel()
	a := start(t)
	const good = `{"redirect_uris": ["http://127.0.0.1/callback"]`
	for body, want := range map[string]string{
		good + `}`: "",
		good + `, "client_name": "\u0000", "scope": "all", "grant_types": ["authorization_code", "other"]}`: "",

		`[]`: "invalid_client_metadata",
		`{}`: "invalid_redirect_uri",

		`{"redirect_uris": ["http://example.com/"]}`:                "invalid_redirect_uri",
		good + `, "grant_types": ["client_credentials"]}`:           "invalid_client_metadata",
		good + `, "response_types": ["token"]}`:                     "invalid_client_metadata",
		good + `, "token_endpoint_auth_method": "private_key_jwt"}`: "invalid_client_metadata",
	} {
		got := a.register(body)
		require.Equal(t, want, got.Error, body)
		if want == "" {
			require.Equal(t, http.StatusCreated, got.Status)
			require.Equal(t, "none", got.AuthMethod)
			require.Empty(t, got.ClientSecret)
		}
	}

	a.Advance(7 * day)
	require.Equal(t, "invalid_client", authtest.Outcome(a.check(a.query())), "nobody has approved it in time")
}

func TestRegistrationsFromOneNetworkAreLimited(t *testing.T) {
	t.Parallel()
	a := start(t)
	a.Exec("update auth.rate_limits set hits = array_fill(hits[1], '{99}') where key like 'client registrations%'")
	a.another()
	refused := a.register(`{"redirect_uris": ["app:/"]}`)
	require.Equal(t, http.StatusTooManyRequests, refused.Status)
	require.Equal(t, "900", refused.Headers["Retry-After"])
	a.Advance(15 * time.Minute)
	a.another()
}

func TestNewClientsPushOutOnlyThoseThatAreNotInUse(t *testing.T) {
	t.Parallel()
	a := start(t)
	tokens := a.connect()
	unapproved := a.another()
	addClients := func(count int, approvedBy *string, lifetime time.Duration) {
		a.Exec(`
			insert into auth.oauth_clients (id, name, redirect_uris, approved_by, expires_at)
			select gen_random_uuid(), 'filler', '{}', $1, $2 from generate_series(1, $3::integer)`,
			approvedBy, a.Now().Add(lifetime), count)
	}

	addClients(9_999, nil, 100*day)
	newest := a.another()
	require.Equal(t, 10_001, a.rowsOf("oauth_clients"))
	require.Equal(t, "invalid_client", authtest.Outcome(unapproved.check(unapproved.query())))

	addClients(150, &a.owner.MemberId, 100*day)
	newest.connect()
	require.Equal(t, 102, a.rowsOf("oauth_clients where approved_by is not null"))
	require.True(t, a.works(a.refresh(tokens.Refresh)))
}

// publisher answers every request with a good document, and reaches no network.
type publisher struct{}

func (publisher) RoundTrip(r *http.Request) (*http.Response, error) {
	document := fmt.Sprintf(`{"client_id": %q, "client_name": "Chat", "redirect_uris": [%q]}`, r.URL, callback)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(document))}, nil
}

func TestAClientWithADocumentNeedsNoRegistration(t *testing.T) {
	t.Parallel()
	a := start(t)
	db := store.Open(a.Pool)
	replica := oauth.NewServer(oauth.Server{
		Host:      service.Host{Now: a.Now},
		Store:     db,
		Changes:   change.Runner{Store: db, Now: a.Now},
		Documents: oauthclient.NewDocuments(publisher{}, a.Now),
		Events:    oauth.NewCounter(prometheus.NewRegistry()),
	})
	a.id = "https://chat.example.com/client.json"
	res, err := replica.ApproveAuthorization(a.owner.Ctx, &authv1.ApproveAuthorizationRequest{
		Origin:  origin,
		Query:   a.query(),
		AgentId: a.agent.GetAgentId(),
	})
	require.NoError(t, err)

	tokens := a.trade(a.paramsOf(res.GetRedirectUrl()).Get("code"))
	require.True(t, a.works(a.refresh(tokens.Refresh)))
	client := a.connections()[0].GetClient()
	require.Equal(t, "Chat", client.GetName())
	require.Equal(t, "chat.example.com", client.GetPublisher())

	check := func(id string) string {
		req := &authv1.CheckAuthorizationRequest{Origin: origin, Query: a.query("client_id", id)}
		return authtest.Outcome(replica.CheckAuthorization(a.owner.Ctx, req))
	}
	require.Equal(t, "invalid_client", check("https://localhost/client.json"))
	a.Exec("update auth.rate_limits set hits = array_fill(hits[1], '{60}') where key like 'client documents%'")
	require.Equal(t, "rate_limited", check(a.id+"?another"))
	require.Empty(t, check(a.id), "it is still cached")
}
