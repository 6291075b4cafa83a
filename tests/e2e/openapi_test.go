package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/services/gateway"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestTheRelayServesItsOpenAPIDocument(t *testing.T) {
	t.Parallel()
	require.Equal(t, string(gateway.OpenAPI()), rt.Start(t).Visitor().API("GET /openapi.json").OK().Text)
}

func TestOpenAPIHasEveryRouteWithItsCredential(t *testing.T) {
	t.Parallel()
	schemes := map[secretKinds]string{
		byBrowser:  "session",
		bySession:  "session",
		byPerson:   "apiToken",
		watcherKey: "watcherKey",
		joinCode:   "joinCode",
		signedURL:  "signedURL",

		byPerson | agentKey: "agentKey",
	}
	want, described, ids := map[string]string{}, map[string]string{}, map[string]bool{}
	for _, route := range allRoutes(t) {
		if strings.Contains(route, " /api/v1/") {
			want[route] = schemes[intendedFor(route).takes]
		}
	}
	for tool := range intendedTools {
		want["POST /api/v1/tools/"+tool] = "agentKey"
	}
	for path, item := range gjson.GetBytes(gateway.OpenAPI(), "paths").Map() {
		for method, operation := range item.Map() {
			// The last alternative is the least that will do.
			described[strings.ToUpper(method)+" /api/v1"+path] = operation.Get("security|@reverse|0|@keys|0").Str
			ids[operation.Get("operationId").Str] = true
		}
	}
	require.Equal(t, want, described)
	require.Len(t, ids, len(described), "operation ids are unique")
	require.NotContains(t, string(gateway.OpenAPI()), `"additionalProperties": false`,
		"a new field must break no client")
}

func TestTheOpenAPICheckNoticesDifferences(t *testing.T) {
	t.Parallel()
	const sent = `{"name":"Scout"}`
	reply := rt.Start(t).SignIn("owner").API("POST /agents", sent).OK()
	actual := rt.Exchange{
		Route:       "POST /api/v1/agents",
		Sent:        []byte(sent),
		Status:      reply.Status,
		ContentType: "application/json",
		Body:        reply.Text,
	}
	require.NoError(t, actual.CheckAgainstOpenAPI())

	replacing := func(old, with string) func(*rt.Exchange) {
		return func(e *rt.Exchange) { e.Body = strings.Replace(e.Body, old, with, 1) }
	}
	for complaint, change := range map[string]func(*rt.Exchange){
		"additional properties 'extra'":     replacing(`"url_set":`, `"extra":1,"url_set":`),
		"missing property 'shared'":         replacing(`"shared":false,`, ""),
		"got null, want array":              replacing(`"pools":[]`, `"pools":null`),
		"got null, want string":             replacing(reply.Get("agent.created_at").Raw, "null"),
		"not valid date-time":               replacing(reply.At("agent.created_at"), "today"),
		"not valid uuid":                    replacing(reply.At("agent.id"), "7"),
		"value must be one of":              replacing(`"mode":"none"`, `"mode":"pigeon"`),
		"status 200":                        func(e *rt.Exchange) { e.Status = 200 },
		"missing property 'error'":          func(e *rt.Exchange) { e.Status = 409 },
		`"text/html" is not described`:      func(e *rt.Exchange) { e.ContentType = "text/html" },
		"the route is not described":        func(e *rt.Exchange) { e.Route = "PUT /api/v1/agents" },
		"parameter colour is not described": func(e *rt.Exchange) { e.Route += "?colour=red" },
		"missing property 'name'":           func(e *rt.Exchange) { e.Sent = []byte(`{}`) },
		"additional properties 'colour'": func(e *rt.Exchange) {
			e.Sent = []byte(`{"name":"Scout","colour":"red"}`)
		},
	} {
		changed := actual
		change(&changed)
		require.ErrorContains(t, changed.CheckAgainstOpenAPI(), complaint)
	}
}
