package release_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// exchange is one line of a recording. Whatever differs from run to run stands in it as a placeholder.
type exchange struct {
	Request request         `json:"request"`
	Reply   json.RawMessage `json:"reply"`
	// TypesOnly is for counts and texts that depend on the time of day or on the machine.
	TypesOnly bool `json:"types_only,omitempty"`
	// Settles is for a read that follows background work. The replay repeats it until it matches.
	Settles bool `json:"settles,omitempty"`
}

type request struct {
	// Call is a route such as "GET /healthz", "tool NAME", "rpc METHOD", listTools or nextWebhook.
	Call    string            `json:"call"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    json.RawMessage   `json:"body,omitempty"`
}

const (
	// listTools gives each tool's input schema under its name.
	listTools = "tools"
	// nextWebhook is no call: it gives the next request that the relay made of the receiver.
	nextWebhook = "webhook"
)

// quickRetries lets a wake use up its attempts within a test.
var quickRetries = rt.Settings{"REPLYSLIP_RETRY_BASE": "1ms"}

// placeholder matches one such as {{id-3}}.
var placeholder = regexp.MustCompile(`\{\{[a-z]+(-\d+)?\}\}`)

// keptHeaders are the headers of a response that clients act on.
var keptHeaders = []string{"Content-Type", "Cache-Control", "Set-Cookie", "WWW-Authenticate", "Location"}

// conversation sends a recording's requests to one relay.
type conversation struct {
	t        *testing.T
	relay    *rt.Relay
	caller   rt.Caller
	receiver *rt.Receiver
	// values holds what each placeholder stands for on this relay.
	values map[string]string
}

func newConversation(t *testing.T, relay *rt.Relay, caller rt.Caller) *conversation {
	t.Helper()
	receiver := rt.NewReceiver(t)
	receiver.Respond(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/down") {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	return &conversation{
		t:        t,
		relay:    relay,
		caller:   caller,
		receiver: receiver,
		values: map[string]string{
			"{{relay}}":    relay.URL,
			"{{receiver}}": strings.TrimSuffix(receiver.URL, "/hook"),
		},
	}
}

// send makes a request, and returns the status, headers and body of its reply as one JSON object.
func (c *conversation) send(req request) string {
	c.t.Helper()
	reply := c.call(req)
	if req.Call == "POST /api/v1/auth/request-code" && reply.Status == http.StatusOK {
		c.readSignInCode(gjson.GetBytes(req.Body, "email").Str)
	}

	headers := map[string]string{}
	for _, name := range keptHeaders {
		if value := reply.Header.Get(name); value != "" {
			// A challenge has gained this last parameter, as a reply may gain a field.
			headers[name], _, _ = strings.Cut(value, ", resource_metadata=")
		}
	}
	envelope := JSON{"status": reply.Status, "headers": headers}
	switch {
	case req.Call == listTools:
		envelope["body"] = inputSchemas(reply)
	case req.Call == "GET /api/v1/openapi.json":
		// Its routes are replayed one by one.
	case strings.HasPrefix(headers["Content-Type"], "application/json"):
		envelope["body"] = Raw(reply.Text)
	}
	return encode(c.t, envelope)
}

func (c *conversation) call(req request) rt.Reply {
	c.t.Helper()
	caller := c.caller
	for name, value := range req.Headers {
		caller = caller.With(name, c.expand(value))
	}
	body := c.expand(string(req.Body))
	kind, name, _ := strings.Cut(req.Call, " ")
	switch {
	case req.Call == nextWebhook:
		return c.receiver.Next()
	case req.Call == listTools:
		return caller.RPC("tools/list", JSON{})
	case kind == "tool":
		return caller.Call(name, Raw(body))
	case kind == "rpc":
		return caller.RPC(name, Raw(body))
	case body == "":
		return caller.Do(c.expand(req.Call))
	default:
		return caller.Do(c.expand(req.Call), body)
	}
}

// expand replaces the placeholders in text with their values.
func (c *conversation) expand(text string) string {
	c.t.Helper()
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		value, known := c.values[name]
		require.True(c.t, known, "no earlier reply gave a value for %s in %s", name, text)
		return value
	})
}

// readSignInCode takes the code that was just sent to an address from the log. Each address asks for one only.
func (c *conversation) readSignInCode(email string) {
	c.t.Helper()
	match, err := c.relay.Log.Await(`sign-in code for `+regexp.QuoteMeta(email)+`: (\d{6})\n`, 0)
	require.NoError(c.t, err)
	c.values["{{code}}"] = match[1]
}

// inputSchemas leaves out the descriptions, which any release may reword.
func inputSchemas(toolList rt.Reply) JSON {
	schemas := JSON{}
	for _, tool := range toolList.Get("result.tools").Array() {
		arguments := JSON{}
		for name, argument := range tool.Get("inputSchema.properties").Map() {
			keywords := argument.Value().(JSON)
			delete(keywords, "description")
			arguments[name] = keywords
		}
		schemas[tool.Get("name").Str] = JSON{
			"arguments": arguments,
			"required":  tool.Get("inputSchema.required").Value(),
			"read_only": tool.Get("annotations.readOnlyHint").Bool(),
		}
	}
	return schemas
}

func encode(t *testing.T, value any) string {
	t.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	require.NoError(t, encoder.Encode(value))
	return strings.TrimSpace(text.String())
}
