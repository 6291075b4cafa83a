package faults

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/pkg/pause"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	firstRetryPause = 50 * time.Millisecond
	// Longer pauses would leave the relay idle after a fault.
	longestRetryPause = 200 * time.Millisecond
	callPatience      = 3 * time.Minute

	// unanswered is the code of a call that got no answer which counts.
	unanswered = "unanswered"
)

// passingCodes are the refusals that a fault can cause.
var passingCodes = []string{
	unanswered, "unavailable", "internal_error", "overloaded", "disk_full", "upload_incomplete", "transfer_stalled",
}

type request struct {
	method, path string
	header       http.Header
	body         []byte
}

// reply is a tool's result or a route's response.
type reply struct {
	gjson.Result
	// body is the response as it came, or why none did.
	body []byte
	// code is that of the refusal, and empty for a success.
	code     string
	attempts int
	// at is when it arrived.
	at time.Time
}

func (r reply) ok() bool { return r.code == "" }

func describe(req request, got reply) string {
	return fmt.Sprintf("at %s, %s %s %.300q got %.500s",
		time.Now().Format(time.RFC3339Nano), req.method, req.path, req.body, got.body)
}

func bearer(secret string) http.Header {
	return http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + secret}}
}

func session(of rt.Owner) http.Header {
	return http.Header{"Content-Type": {"application/json"}, "Cookie": {"replyslip_session=" + of.Session}}
}

func mcpRequest(agent rt.Agent, body []byte) request {
	return request{method: http.MethodPost, path: "/api/mcp", header: bearer(agent.Key), body: body}
}

func toolRequest(agent rt.Agent, id int, tool, arguments string) request {
	const envelope = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`
	return mcpRequest(agent, fmt.Appendf(nil, envelope, id, tool, arguments))
}

// routeRequest takes a route under /api/v1, such as "GET /agents".
func routeRequest(header http.Header, route, body string) request {
	method, path, _ := strings.Cut(route, " ")
	return request{method: method, path: "/api/v1" + path, header: header, body: []byte(body)}
}

// tool calls a tool. Any refusal but those given abandons the story.
func (p *play) tool(agent rt.Agent, name, arguments string, refusals ...string) reply {
	return p.call(toolRequest(agent, 0, name, arguments), refusals...)
}

// route calls a route as a person. Any refusal but those given abandons the story.
func (p *play) route(by rt.Owner, route, body string, refusals ...string) reply {
	return p.call(routeRequest(session(by), route, body), refusals...)
}

func (p *play) call(req request, refusals ...string) reply {
	got := p.load.call(p.ctx, req)
	if !got.ok() && !slices.Contains(refusals, got.code) {
		p.abandon("a call was refused as %s: %s", got.code, describe(req, got))
	}
	return got
}

// call repeats a request until it succeeds, or is refused for good.
func (l *load) call(ctx context.Context, req request) reply {
	l.calls.Add(1)
	began := time.Now()
	for attempts := 1; ; attempts++ {
		got := l.attempt(ctx, req)
		got.attempts = attempts
		if !slices.Contains(passingCodes, got.code) || time.Since(began) > callPatience {
			return got
		}
		err := pause.For(ctx, min(time.Duration(attempts)*firstRetryPause, longestRetryPause))
		if err != nil {
			return got
		}
		l.retries.Add(1)
	}
}

// attempt sends a request once. If retries are forbidden as it begins, it must not fail.
func (l *load) attempt(ctx context.Context, req request) reply {
	if strings.HasPrefix(req.path, "/api/v1/files") {
		l.fileCalls.Add(1)
	}
	// This never waits. It fails only while forbidRetries is ending the ban.
	if !l.unretried.TryRLock() {
		return l.exchange(ctx, req)
	}
	if !l.noRetries.Load() {
		l.unretried.RUnlock()
		return l.exchange(ctx, req)
	}
	defer l.unretried.RUnlock()
	l.unretriedCalls.Add(1)
	got := l.exchange(ctx, req)
	if slices.Contains(passingCodes, got.code) && ctx.Err() == nil {
		l.complain(problem{what: "a call failed during a rolling restart: " + describe(req, got)})
	}
	return got
}

// forbidRetries says whether a failed attempt is a problem from now on. Ending the ban waits for the attempts that
// began under it, so that the next fault cannot strike them.
func (l *load) forbidRetries(forbidden bool) {
	l.unretried.Lock()
	defer l.unretried.Unlock()
	l.noRetries.Store(forbidden)
}

func (l *load) exchange(ctx context.Context, req request) reply {
	status, body, err := l.relay.balancer.do(ctx, req.method, req.path, req.header, req.body)
	if err != nil {
		return reply{code: unanswered, body: []byte(err.Error())}
	}
	got := reply{body: body, at: time.Now()}
	switch {
	case status >= http.StatusInternalServerError:
		got.code = unanswered
	case status >= http.StatusBadRequest:
		got.code = cmp.Or(gjson.GetBytes(body, "error.code").Str, http.StatusText(status))
	case req.path == "/api/mcp" && status == http.StatusOK:
		got.Result = gjson.Parse(gjson.GetBytes(body, "result.content.0.text").Str)
		got.code = got.Get("error").Str
		if !got.IsObject() {
			got.code = unanswered
		}
	default:
		got.Result = gjson.ParseBytes(body)
	}
	return got
}
