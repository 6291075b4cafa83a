// Package client adds to the public client what only the CLI needs: a person's session and routes, groups, and tasks
// that print as the relay sent them.
package client

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

const (
	// MCPPath is where a relay serves its tools.
	MCPPath = "/api/mcp"
	// MaxReplyBytes is the most that the bridge reads of one reply.
	MaxReplyBytes = 32 << 20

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

// Public returns the public client that makes this one's requests.
func (c *Client) Public() (*public.Client, error) {
	return public.New(public.Config{
		URL: c.Origin,
		// A person or a visitor has no bearer, which Key does not allow.
		Token: func(context.Context) (string, error) { return c.Bearer, nil },
		// A person would rather hear at once that the relay is away. What runs unattended calls RetryWhileAway.
		RetryFor:  -1,
		OnWarning: reportWarning,
		Transport: transport{c},
		// Every release has MCP. Its refusals also say what to call next, which the CLI turns into commands.
		MCP: true,
	})
}

// use makes requests with the public client, and says which of a person's credentials the relay has refused.
func (c *Client) use(request func(*public.Client) error) error {
	relay, err := c.Public()
	if err != nil {
		return err
	}
	err = request(relay)
	refusal, isRefused := errors.AsType[*RefusalError](err)
	if !isRefused || refusal.Status != http.StatusUnauthorized {
		return err
	}
	switch {
	case c.hasToken():
		refusal.Message = "the token in REPLYSLIP_TOKEN has expired, is revoked, or is unknown to " + c.Origin
	case c.Session != "":
		refusal.Message = "your session has ended: run replyslip login --url " + c.Origin
	}
	return err
}

// Ready returns nil when the origin is a relay that can serve.
func (c *Client) Ready(ctx context.Context) error {
	return c.send(ctx, http.MethodGet, "/readyz", nil, nil)
}

// send makes one HTTP request, with body as JSON unless that is nil. It fills reply from the JSON that comes back.
func (c *Client) send(ctx context.Context, method, path string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return c.use(func(relay *public.Client) error { return relay.Do(ctx, method, path, body, reply) })
}
