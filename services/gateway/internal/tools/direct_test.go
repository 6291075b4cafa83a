package tools

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/gateway/internal/backend"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// oneTask stands in for the tasks service. Its task has text that encoders treat differently.
type oneTask struct{ grpc.ClientConnInterface }

func (oneTask) Invoke(ctx context.Context, _ string, req, res any, _ ...grpc.CallOption) error {
	wanted, isRead := req.(*tasksv1.GetTaskRequest)
	if !isRead || wanted.GetId() != "1" {
		return fault.Missing("task")
	}
	warning.Add(ctx, `Is "this" it?`)
	res.(*tasksv1.GetTaskResponse).Task = &tasksv1.Task{
		Title:  "<é>\\\x01\u2028",
		Result: []byte("{\"b\":12345678901234567890.0,\"a\":\"\u2028\u2029\\ud800😀\"}"),
	}
	return nil
}

// bothWays is an endpoint whose requests are admitted already, and can be forced through the SDK.
type bothWays struct{ *endpoint }

func newBothWays() bothWays {
	log := slog.New(slog.DiscardHandler)
	e := &endpoint{
		relay:    &operation.Relay{Services: backend.Over(oneTask{}), Log: log},
		observer: telemetry.New("gateway", prometheus.NewRegistry(), nil, log),
	}
	e.start("")
	return bothWays{e}
}

// requireEqual answers a request both ways. It returns the answer, and whether the SDK was spared.
func (b bothWays) requireEqual(t *testing.T, header http.Header, body string) (*httptest.ResponseRecorder, bool) {
	t.Helper()
	ctx := principal.With(t.Context(), &principal.Principal{Kind: principal.Agent})
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/api/mcp", nil)
	r.Header = header.Clone()
	read, err := readEnvelope([]byte(body))
	require.NoError(t, err)
	req := &request{ctx: ctx, body: []byte(body), envelope: read}

	_, isDirect := b.directCall(r, read)
	got := httptest.NewRecorder()
	b.answer(ctx, got, r, req)
	if !isDirect {
		return got, false
	}
	bySDK := httptest.NewRecorder()
	b.answerBySDK(ctx, bySDK, r, req)

	what := fmt.Sprint(header, body)
	require.Equal(t, bySDK.Code, got.Code, what)
	require.JSONEq(t, bySDK.Body.String(), got.Body.String(), what)
	require.False(t, strings.ContainsAny(got.Body.String(), "\u2028\u2029"))
	for name := range bySDK.Header() {
		require.Equal(t, bySDK.Header()[name], got.Header()[name], what)
	}
	return got, true
}

// headerOf adds lines such as "Name: value" to a Content-Type of JSON, unless they have their own.
func headerOf(lines ...string) http.Header {
	header := http.Header{}
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ": ")
		header.Add(name, value)
	}
	if header["Content-Type"] == nil {
		header.Set("Content-Type", "application/json")
	}
	return header
}

// callWith returns a call of get_task that has more params.
func callWith(more string) string {
	params := `{"name":"get_task","arguments":{"id":"1"}` + more + `}`
	return `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":` + params + `}`
}

func metaWith(members ...string) string {
	return callWith(`,"_meta":{` + strings.Join(members, ",") + `}`)
}

const (
	newest       = "Mcp-Protocol-Version: 2026-07-28"
	namesMethod  = "Mcp-Method: tools/call"
	namesTool    = "Mcp-Name: get_task"
	version      = `"io.modelcontextprotocol/protocolVersion":"2026-07-28"`
	clientKey    = `"io.modelcontextprotocol/clientInfo":`
	abilitiesKey = `"io.modelcontextprotocol/clientCapabilities":`
	client       = clientKey + `{"name":"a","title":"A","version":"1","websiteUrl":"https://example.com"}`
	abilities    = abilitiesKey + `{"roots":{"listChanged":true},"elicitation":{"form":{}},"extensions":{"a/b":{}}}`
)

func TestWhateverIsAnsweredDirectlyIsAnsweredAsByTheSDK(t *testing.T) {
	t.Parallel()
	headers := []http.Header{
		headerOf(),
		headerOf("Content-Type: application/json; charset=utf-8"),
		headerOf("Content-Type: application/json;;"),
		headerOf("Content-Type: text/plain"),
		headerOf("Last-Event-Id: "),
		headerOf("Mcp-Session-Id: old"),
		headerOf("Mcp-Protocol-Version: 2025-06-18", "Mcp-Protocol-Version: 2025-06-18"),
		headerOf("Mcp-Protocol-Version: 2025-06-18", "Mcp-Method: ping"),
		headerOf("Mcp-Protocol-Version: 2099-01-01", namesMethod, namesTool),
		headerOf(newest, namesMethod, namesTool),
		headerOf(newest, namesMethod, namesTool, namesTool),
		headerOf(newest, namesMethod, "Mcp-Name: wait"),
		headerOf(newest, namesMethod),
		headerOf(newest, namesTool),
	}
	for _, old := range handshakeVersions {
		headers = append(headers, headerOf("Mcp-Protocol-Version: "+old))
	}
	bodies := []string{
		callWith(`,"_meta":null`),
		callWith(`,"_meta":[]`),
		callWith(`,"task":{"ttl":1}`),
		callWith(`,"requestState":5`),
		callWith(`,"inputResponses":5`),
		callWith(`,"Name":"wait"`),
		callWith(`,"name":"wait"`),
		metaWith(`"progressToken":1e999`),
		metaWith(`"io.modelcontextprotocol/protocolVersion":"2025-06-18"`),
		metaWith(`"io.modelcontextprotocol/protocolVersion":5`),
		metaWith(version),
		metaWith(version, abilities),
		metaWith(version, abilities, clientKey+`null`),
		metaWith(version, abilities, clientKey+`{"name":5}`),
		metaWith(version, abilitiesKey+`null`),
		metaWith(version, abilitiesKey+`{"sampling":true}`),
		metaWith(version, abilities, `"io.modelcontextprotocol/logLevel":5`),
		metaWith(abilities, client),
	}
	for _, plain := range []string{callWith(""), metaWith(version, client, abilities)} {
		bodies = append(bodies, plain, "["+plain+"]", plain+plain)
		for from, others := range map[string][]string{
			`"id":7`:     {`"id":0`, `"id":-1`, `"id":7.0`, `"id":"a-1"`, `"id":"<"`, `"id":null`, `"id":7,"error":5`},
			`"2.0"`:      {`"1.0"`, `"2.0","result":5`},
			`get_task`:   {`no_such_tool`},
			`{"id":"1"}`: {`{"id":"2"}`, `{"di":"1"}`, `{"id":"1","id":"1"}`, `null`, `[]`, `"{\"id\":\"1\"}"`},
		} {
			for _, other := range others {
				bodies = append(bodies, strings.Replace(plain, from, other, 1))
			}
		}
	}

	ways := newBothWays()
	for _, header := range headers {
		for _, body := range bodies {
			ways.requireEqual(t, header, body)
		}
	}
}

func TestTheCallsThatClientsSendAreAnsweredDirectly(t *testing.T) {
	t.Parallel()
	const accept = "Accept: application/json, text/event-stream"
	ways := newBothWays()
	for body, header := range map[string]http.Header{
		callWith(""): headerOf("Content-Type: application/json; charset=utf-8"),
		metaWith(`"progressToken":2,"claudecode/toolUseId":"toolu_1"`): headerOf(accept, versionHeader+": 2025-11-25"),
		metaWith(`"progressToken":"a","turn":{"id":"1"}`):              headerOf(accept, versionHeader+": 2025-06-18"),
		metaWith(version, client, abilities, `"progressToken":2`):      headerOf(newest, namesMethod, namesTool),
	} {
		got, isDirect := ways.requireEqual(t, header, body)
		require.True(t, isDirect, body)
		require.Contains(t, got.Body.String(), "12345678901234567890.0")
	}
}

func TestTheCallsOfTheSDKsClientAreAnsweredDirectly(t *testing.T) {
	t.Parallel()
	ways := newBothWays()
	var directCalls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got, isDirect := ways.requireEqual(t, r.Header, string(body))
		if isDirect {
			directCalls.Add(1)
		}
		maps.Copy(w.Header(), got.Header())
		w.WriteHeader(got.Code)
		_, _ = got.Body.WriteTo(w)
	}))
	defer server.Close()

	transport := &mcp.StreamableClientTransport{Endpoint: server.URL}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	defer session.Close()
	require.Equal(t, sessionlessVersion, session.InitializeResult().ProtocolVersion)
	call := &mcp.CallToolParams{Name: "get_task", Arguments: map[string]any{"id": "1"}}
	got, err := session.CallTool(t.Context(), call)
	require.NoError(t, err)
	require.False(t, got.IsError)
	require.EqualValues(t, 1, directCalls.Load())
}
