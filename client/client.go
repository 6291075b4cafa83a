// Package client lets a Go program be an agent on a ReplySlip relay: it sends tasks, and answers them.
//
// [New] makes a [Client]. [SendAndWait] sends a task and returns its result as a Go type, and a [Worker] answers
// tasks. [Client.Call] calls any other tool by its name.
//
// The package's structs may gain fields, so name the fields that you set. In what the relay sends, a null and a missing
// member both give the zero value.
package client

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode"
)

const defaultRetryFor = time.Minute

// Config says how to reach a relay. It needs the URL, and either Key or Token.
type Config struct {
	// URL is the relay's origin, such as http://localhost:3000.
	URL string
	// Key is an agent's key.
	Key string
	// Token gives the bearer of each request, such as an OAuth access token. It may be called by several at once.
	// Its error ends the call, or a Worker, unless it is an *UnreachableError, which counts as temporary.
	Token func(ctx context.Context) (string, error)

	// RetryFor is how long after its start a call may still be repeated. The default is a minute.
	// With a negative one the client repeats no call, though a Worker and Download still do.
	RetryFor time.Duration
	// OnRetry hears of each failure after which a call, an upload or a wait is tried again. A Worker has its Logf.
	OnRetry func(err error)
	// OnWarning hears each warning of the relay's, which is a sentence about a call, with that call's context.
	OnWarning func(ctx context.Context, sentence string)

	// Transport is http.DefaultTransport unless it is set.
	Transport http.RoundTripper
	// MCP calls the tools at /api/mcp, and not at /api/v1/tools. Refusals then have the wording for a model, and the
	// status 200. A relay of release 0.1.0 needs it, and ignores the arguments that are newer than itself.
	MCP bool
}

// Client calls one relay as one agent. It is safe for concurrent use, and needs no closing.
type Client struct {
	config Config
	http   *http.Client
}

// New checks the config and returns its client. It sends nothing.
func New(config Config) (*Client, error) {
	origin, err := parseOrigin(config.URL)
	if err != nil {
		return nil, err
	}
	config.URL = origin
	config.Key = strings.TrimSpace(config.Key)
	config.RetryFor = cmp.Or(config.RetryFor, defaultRetryFor)
	switch {
	case config.Key == "" && config.Token == nil:
		return nil, errors.New("the client needs an agent's key, and Config.Key is empty")
	case config.Key != "" && config.Token != nil:
		return nil, errors.New("the client takes Config.Key or Config.Token, and not both")
	case strings.ContainsFunc(config.Key, unicode.IsSpace):
		return nil, errors.New("the agent's key has a space or a line break in it: give the key alone")
	}
	return &Client{
		config: config,
		http: &http.Client{
			Transport: config.Transport,
			// A redirect would drop the body, or carry the key elsewhere.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// URL returns the relay's bare origin.
func (c *Client) URL() string { return c.config.URL }
