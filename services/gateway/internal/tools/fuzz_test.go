package tools

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// membersOf matches names exactly, which decoding into a struct would not.
func membersOf(t *testing.T, object []byte) map[string]json.RawMessage {
	t.Helper()
	var members map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(object, &members))
	return members
}

func FuzzADirectCallIsReadAsTheSDKWould(f *testing.F) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"wait","arguments":{"to":"A","b":1}}}`
	for _, change := range [][2]string{
		{"", ""}, {`"id":1`, `"id" : "a-1"`}, {`"id":1`, `"id":1,"ID":2,"result":null`}, {`"wait"`, `"w\u0061it"`},
		{`"name"`, `"_meta":{"progressToken":1},"name"`}, {`"b"`, `"\u0074o"`}, {`{"to":"A","b":1}`, ` "{}" `},
		{`"name"`, `"arguments":null,"name"`}, {`,"arguments"`, `,"Arguments"`}, {`}}}`, `}}} {}`}, {`{"j`, `[{"j`},
	} {
		f.Add([]byte(strings.Replace(call, change[0], change[1], 1)))
	}
	e := &endpoint{byToolName: map[string]*operation.Operation{"wait": {}}}
	r := &http.Request{Method: http.MethodPost, Header: http.Header{"Content-Type": {"application/json"}}}

	f.Fuzz(func(t *testing.T, body []byte) {
		read, err := readEnvelope(body)
		if err != nil {
			return
		}
		require.LessOrEqual(t, len(read.messages), maxBatch)
		require.LessOrEqual(t, len(read.forSDK), maxEnvelopeBytes)
		if _, isDirect := e.directCall(r, read); !isDirect {
			return
		}
		sent := read.messages[0]

		require.True(t, json.Valid(body))
		decoded, err := jsonrpc.DecodeMessage(body)
		require.NoError(t, err)
		request, isRequest := decoded.(*jsonrpc.Request)
		require.True(t, isRequest)
		require.Equal(t, callMethod, request.Method)
		id, err := json.Marshal(request.ID.Raw())
		require.NoError(t, err)
		require.Equal(t, string(id), string(sent.ID))

		params := membersOf(t, request.Params)
		require.JSONEq(t, `"wait"`, string(params["name"]))
		require.Equal(t, string(params["arguments"]), string(sent.Params.Arguments.text))
		if read.recipient() != "" {
			require.Equal(t, `"`+read.recipient()+`"`, string(membersOf(t, params["arguments"])["to"]))
		}
	})
}
