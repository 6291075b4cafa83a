// Package client calls a relay over HTTP.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
)

const (
	// MCPPath is where a relay serves its tools.
	MCPPath = "/api/mcp"
	// MaxReplyBytes is the most that is read of one reply.
	MaxReplyBytes = 32 << 20

	sessionCookie  = "replyslip_session"
	requestTimeout = 30 * time.Second
)

// FollowNoRedirect is a CheckRedirect for http.Client. A redirect would drop the body or carry a key elsewhere.
func FollowNoRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// Client calls one relay with one credential.
type Client struct {
	Origin string
	// Bearer is an agent key, a watcher key, a join code or an API token.
	Bearer string
	// Session is a person's cookie. A call that signs in sets it.
	Session string
	// Transport is nil for the default one.
	Transport http.RoundTripper
}

// IsPerson reports whether the client acts for a person, with her session or her API token.
func (c *Client) IsPerson() bool { return c.Session != "" || c.hasToken() }

func (c *Client) hasToken() bool { return strings.HasPrefix(c.Bearer, principal.TokenMark) }

// Ready returns nil when the origin is a relay that can serve.
func (c *Client) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var anyJSON json.RawMessage
	return c.send(ctx, http.MethodGet, "/readyz", nil, &anyJSON)
}

// send makes one HTTP request, with body as JSON unless that is nil. It fills reply from the JSON that comes back.
func (c *Client) send(ctx context.Context, method, path string, body, reply any) error {
	req, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return err
	}
	res, err := c.do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	return c.readReply(ctx, res, reply)
}

// do sends a request, and returns the response with its body unread.
func (c *Client) do(req *http.Request) (*http.Response, error) {
	httpClient := &http.Client{Transport: c.Transport, CheckRedirect: FollowNoRedirect}
	res, err := httpClient.Do(req)
	if err != nil {
		// After a sleep or a network change every connection is dead, and HTTP/2 would go on using its one.
		httpClient.CloseIdleConnections()
		return nil, Unreachable(c.Origin, err)
	}
	return res, nil
}

// readReply fills reply from the JSON of a response, or returns the refusal that the response holds.
func (c *Client) readReply(ctx context.Context, res *http.Response, reply any) error {
	text, err := io.ReadAll(io.LimitReader(res.Body, MaxReplyBytes))
	if err != nil {
		return Unreachable(c.Origin, err)
	}
	for _, cookie := range res.Cookies() {
		if cookie.Name == sessionCookie {
			c.Session = cookie.Value
		}
	}
	if res.StatusCode/100 != 2 {
		return c.describeFailure(res, text)
	}
	if err := json.Unmarshal(text, reply); err != nil {
		return NotRelay(c.Origin, res)
	}
	reportWarnings(ctx, text)
	return nil
}

func (c *Client) newRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	var text []byte
	if body != nil {
		var err error
		text, err = exactjson.Marshal(body)
		if err != nil {
			return nil, fmt.Errorf("encode a request for the relay: %w", err)
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.Origin+path, bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("make a request for the relay: %w", err)
	}
	req.Header.Set("User-Agent", "replyslip-cli/"+service.Version)
	req.Header.Set("Accept", "application/json, text/event-stream")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.Bearer != "" {
		req.Header.Set("Authorization", "Bearer "+c.Bearer)
	}
	if c.Session != "" {
		req.AddCookie(&http.Cookie{Name: sessionCookie, Value: c.Session})
	}
	return req, nil
}

// describeFailure returns the relay's refusal in a failed response, or a NotRelayError if it holds none.
func (c *Client) describeFailure(res *http.Response, text []byte) error {
	refusal := ParseRefusal(res.StatusCode, text)
	if refusal == nil {
		return NotRelay(c.Origin, res)
	}
	if res.StatusCode != http.StatusUnauthorized {
		return refusal
	}
	switch {
	case c.hasToken():
		refusal.Message = "the token in REPLYSLIP_TOKEN has expired, is revoked, or is unknown to " + c.Origin
	case c.Session != "":
		refusal.Message = "your session has ended: run replyslip login --url " + c.Origin
	}
	return refusal
}
