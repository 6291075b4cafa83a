package relaytest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/proc"
)

// IdleConnTimeout is well below the 10 s after which a gateway closes a connection that has carried no request.
// A request that crosses such a close is reset, so a client must close first.
const IdleConnTimeout = 5 * time.Second

var httpClient = &http.Client{
	Transport: &http.Transport{
		MaxIdleConnsPerHost:   64,
		IdleConnTimeout:       IdleConnTimeout,
		ExpectContinueTimeout: proc.Patience,
	},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// JSON is an object to send.
type JSON = map[string]any

// Raw is JSON text to send as it is.
type Raw = json.RawMessage

// Caller sends HTTP requests with fixed headers.
type Caller struct {
	t           *testing.T
	url         string
	headers     map[string]string
	timeout     time.Duration
	lenient     bool
	otherServer bool
	// belowMCP follows /api/mcp in the path of its tools.
	belowMCP string
}

// OtherServer returns the caller for a server that is no relay but has an /api/v1 too, such as Prometheus.
func (c Caller) OtherServer() Caller {
	c.otherServer = true
	return c
}

// Lenient returns the caller for input that the relay accepts but its OpenAPI document does not offer.
func (c Caller) Lenient() Caller {
	c.lenient = true
	return c
}

// Within returns the caller with a shorter patience.
func (c Caller) Within(timeout time.Duration) Caller {
	c.timeout = timeout
	return c
}

// Visitor returns a caller with no credential.
func (r *Relay) Visitor() Caller {
	return Caller{t: r.t, url: r.URL, headers: map[string]string{}, otherServer: r.EarlierRelease}
}

// With returns the caller with one more header.
func (c Caller) With(name, value string) Caller {
	c.headers = maps.Clone(c.headers)
	c.headers[name] = value
	return c
}

// WithBearer returns the caller with a key or join code.
func (c Caller) WithBearer(secret string) Caller { return c.With("Authorization", "Bearer "+secret) }

// WithSession returns the caller with the session cookie.
func (c Caller) WithSession(token string) Caller { return c.With("Cookie", "replyslip_session="+token) }

// Via returns the caller on another replica.
func (c Caller) Via(r *Relay) Caller {
	c.url = r.URL
	c.otherServer = r.EarlierRelease
	return c
}

// API calls a route under /api/v1, such as "GET /agents". A string is sent as it is; any other body as JSON.
func (c Caller) API(route string, body ...any) Reply {
	c.t.Helper()
	return c.Do(strings.Replace(route, " ", " /api/v1", 1), body...)
}

// Do calls any route, such as "GET /healthz". Under /api/v1, the test fails if the OpenAPI document does not describe
// the call.
func (c Caller) Do(route string, body ...any) Reply {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), cmp.Or(c.timeout, 2*proc.Patience))
	defer cancel()
	content, sentText := c.encode(body)
	reply := c.send(c.newRequest(ctx, route, content))
	if c.otherServer {
		return reply
	}

	wasStreamed := content != nil && sentText == nil
	exchange := Exchange{
		Route:       route,
		Sent:        sentText,
		Lenient:     c.lenient || wasStreamed,
		Status:      reply.Status,
		ContentType: reply.Header.Get("Content-Type"),
		Body:        reply.Text,
	}
	if err := exchange.CheckAgainstOpenAPI(); err != nil {
		c.t.Errorf("%.200s differs from the OpenAPI document: %.2000s", route, err)
	}
	return reply
}

func (c Caller) newRequest(ctx context.Context, route string, content io.Reader) *http.Request {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(ctx, method, c.url+path, content)
	require.NoError(c.t, err)
	if content != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	for name, value := range c.headers {
		req.Header.Set(name, value)
	}
	req.Host = c.headers["Host"]
	return req
}

func (c Caller) send(req *http.Request) Reply {
	c.t.Helper()
	res, err := httpClient.Do(req)
	require.NoError(c.t, err)
	defer res.Body.Close()
	var content io.Reader = res.Body
	if res.Header.Get("Content-Type") == "text/event-stream" {
		// A stream has no end, so its first byte must do.
		content = io.LimitReader(content, 1)
	}
	text, err := io.ReadAll(content)
	require.NoError(c.t, err)
	return Reply{
		Result: gjson.ParseBytes(text),
		Status: res.StatusCode,
		Header: res.Header,
		Text:   string(text),
		t:      c.t,
	}
}

// encode turns Do's optional body into a request's content. It also returns the text, unless the body is a stream.
func (c Caller) encode(body []any) (io.Reader, []byte) {
	if len(body) == 0 {
		return nil, nil
	}
	switch body := body[0].(type) {
	case string:
		return strings.NewReader(body), []byte(body)
	case io.Reader:
		return body, nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	require.NoError(c.t, encoder.Encode(body[0]))
	return &text, text.Bytes()
}

// Tool calls a tool by its REST route.
func (c Caller) Tool(name string, arguments any) Reply {
	c.t.Helper()
	return c.API("POST /tools/"+name, arguments)
}

// Compact returns a caller whose RPC and Call go to /api/mcp/compact.
func (c Caller) Compact() Caller {
	c.belowMCP = "/compact"
	return c
}

// RPC posts one JSON-RPC request to /api/mcp, with no handshake.
func (c Caller) RPC(method string, params any) Reply {
	c.t.Helper()
	return c.Do("POST /api/mcp"+c.belowMCP, JSON{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

// Call runs a tool and returns the JSON in its one text block. For an image, use RPC.
func (c Caller) Call(tool string, arguments any) Reply {
	c.t.Helper()
	reply := c.RPC("tools/call", JSON{"name": tool, "arguments": arguments})
	if reply.Status != http.StatusOK {
		return reply
	}
	require.Len(c.t, reply.Get("result.content").Array(), 1, reply.Text)
	isError := reply.Get("result.isError").Bool()
	reply.Text = reply.At("result.content.0.text")
	reply.Result = gjson.Parse(reply.Text)
	require.Equal(c.t, isError, reply.Code() != "", reply.Text)
	return reply
}
