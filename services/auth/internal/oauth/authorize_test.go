package oauth_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/auth/internal/authtest"
)

func TestThePersonLearnsWhoAsksAndWhereSheGoes(t *testing.T) {
	t.Parallel()
	a := start(t)
	res, err := a.check(a.query("scope", "anything at all"))
	require.NoError(t, err)
	require.Equal(t, "Notes", res.GetClient().GetName())
	require.Empty(t, res.GetClient().GetPublisher())
	require.Equal(t, "app.example.com", res.GetDestination())
	require.Empty(t, res.GetProblem())
	require.True(t, strings.HasPrefix(res.GetRefusalUrl(), callback+"?"))
	require.Equal(t, url.Values{"error": {"access_denied"}, "state": {"a b&c"}, "iss": {origin}},
		withoutDescription(a.paramsOf(res.GetRefusalUrl())))
}

func withoutDescription(params url.Values) url.Values {
	params.Del("error_description")
	return params
}

func TestABadRequestGetsNoCode(t *testing.T) {
	t.Parallel()
	a := start(t)
	approve := func(query string) string {
		req := &authv1.ApproveAuthorizationRequest{Origin: origin, Query: query, Name: "New"}
		return authtest.Outcome(a.OAuth.ApproveAuthorization(a.owner.Ctx, req))
	}

	neverRedirected := map[string]string{
		a.query("client_id", ids.New()):                       "invalid_client",
		a.query("client_id", "\x00"):                          "invalid_client",
		a.query("client_id", ""):                              "invalid_request",
		a.query("redirect_uri", ""):                           "invalid_request",
		a.query("redirect_uri", callback+"/more"):             "invalid_redirect_uri",
		a.query() + "&redirect_uri=https://other.example.com": "invalid_request",
		a.query() + "&x=%zz":                                  "invalid_request",
		a.query("state", strings.Repeat("s", 8<<10)):          "invalid_request",
	}
	for query, want := range neverRedirected {
		require.Equal(t, want, authtest.Outcome(a.check(query)), query)
		require.Equal(t, want, approve(query), query)
	}

	toldToTheClient := map[string]string{
		a.query("response_type", "token"):            "unsupported_response_type",
		a.query("response_mode", "fragment"):         "invalid_request",
		a.query("code_challenge", ""):                "invalid_request",
		a.query("code_challenge", "short"):           "invalid_request",
		a.query("code_challenge_method", ""):         "invalid_request",
		a.query("code_challenge_method", "plain"):    "invalid_request",
		a.query("resource", origin+".example.org"):   "invalid_target",
		a.query("resource", origin+":8443"):          "invalid_target",
		a.query() + "&resource=https://example.org/": "invalid_target",
	}
	for query, want := range toldToTheClient {
		res, err := a.check(query)
		require.NoError(t, err, query)
		require.NotEmpty(t, res.GetProblem(), query)
		require.Equal(t, url.Values{"error": {want}, "state": {"a b&c"}, "iss": {origin}},
			withoutDescription(a.paramsOf(res.GetRefusalUrl())), query)
		require.Equal(t, "invalid_request", approve(query), query)
	}
	require.Zero(t, a.rowsOf("connections"))

	for _, resource := range []string{"", origin, origin + "/", "HTTPS://Relay.example.com:443/a2a/Coder"} {
		res, err := a.check(a.query("resource", resource))
		require.NoError(t, err)
		require.Empty(t, res.GetProblem(), resource)
	}
}

func TestOnlyAMemberInABrowserApprovesAndOnlyForHerOwnAgent(t *testing.T) {
	t.Parallel()
	a := start(t)
	coder := a.agent.GetAgentId()
	revoked := a.Register(a.owner, "Gone")
	a.Revoke(a.owner, revoked)
	terminal := a.SignIn("owner")
	terminal.Via = principal.ViaCLI
	viewer := a.addMember("viewer", permission.Viewer)
	admin := a.addMember("admin", permission.Admin)

	for name, c := range map[string]struct {
		by            authtest.Caller
		agentID, name string
		want          string
	}{
		"a terminal":         {terminal, coder, "", "forbidden"},
		"an API token":       {a.AddToken(a.owner, "admin"), coder, "", "forbidden"},
		"an agent":           {a.agent, coder, "", "unauthorized"},
		"a viewer":           {viewer, "", "New", "forbidden"},
		"another's agent":    {admin, coder, "", "forbidden"},
		"a stranger's agent": {inBrowser(a.SignIn("stranger")), coder, "", "not_found"},
		"a malformed id":     {a.owner, "Coder", "", "not_found"},
		"a revoked agent":    {a.owner, revoked.GetAgentId(), "", "agent_revoked"},
		"a taken name":       {a.owner, "", "Coder", "name_taken"},
		"a bad name":         {a.owner, "", "two words", "invalid_name"},
		"no agent":           {a.owner, "", " ", "validation_error"},
		"two agents":         {a.owner, coder, "New", "validation_error"},
	} {
		require.Equal(t, c.want, authtest.Outcome(a.approveAs(c.by, c.agentID, c.name)), name)
	}
	require.Zero(t, a.rowsOf("connections"))
}

func TestApprovingForANewAgentMakesItAndIsAudited(t *testing.T) {
	t.Parallel()
	a := start(t)
	res, err := a.approveAs(a.owner, "", " Writer ")
	require.NoError(t, err)
	params := a.paramsOf(res.GetRedirectUrl())
	require.Equal(t, origin, params.Get("iss"))
	require.Equal(t, "a b&c", params.Get("state"))

	holder := a.Holder(principal.Agent, a.trade(params.Get("code")).Access)
	require.Equal(t, "Writer", holder.GetAgentName())
	require.Equal(t, a.owner.GetMemberId(), holder.GetMemberId())
	require.Equal(t, []string{"person agent.created", "person connection.approved Notes app.example.com"},
		authtest.Query[[]string](a.Service, `
			select array(
				select concat_ws(' ', actor_kind, action, details::json->>'client_name', details::json->>'destination')
				from auth.audit_entries where target_name = 'Writer' order by id)`))
}

func TestAnAgentsConnectionsAreLimited(t *testing.T) {
	t.Parallel()
	a := start(t)
	a.code()
	a.Exec(`
		insert into auth.connections (id, agent_id, member_id, client_id, client_name, redirect_uri, origin, code_hash,
			code_challenge, created_at, expires_at)
		select gen_random_uuid(), agent_id, member_id, client_id, client_name, redirect_uri, origin,
			uuid_send(gen_random_uuid()), code_challenge, created_at, expires_at
		from auth.connections, generate_series(1, 98)`)
	approve := func(int) string { return authtest.Outcome(a.approveAs(a.owner, a.agent.GetAgentId(), "")) }
	require.Equal(t, map[string]int{"": 1, "too_many_connections": 2}, authtest.Race(3, approve))

	a.Advance(day)
	require.Empty(t, approve(0), "an expired code takes no room")
}
