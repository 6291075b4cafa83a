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
)

const (
	// maxReplyBytes is the most that is read of one reply.
	maxReplyBytes  = 32 << 20
	requestTimeout = 30 * time.Second
)

// Do makes one request to a route that is no tool, such as GET /api/v1/files/ID, and never repeats it.
// It sends body as JSON, and fills reply from the JSON that comes back. Either may be nil.
// Only ctx limits how long it takes.
func (c *Client) Do(ctx context.Context, method, path string, body, reply any) error {
	// Anything else could turn the origin into another host's name.
	if !strings.HasPrefix(path, "/") {
		return fmt.Errorf("the path %q must start with a slash", path)
	}
	req, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return err
	}
	res, err := c.send(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	return c.readReply(ctx, res, reply)
}

func (c *Client) newRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	var text []byte
	if body != nil {
		var err error
		text, err = marshalExactly(body)
		if err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.config.URL+path, bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("make a request for the relay: %w", err)
	}
	req.Header.Set("User-Agent", "replyslip-go")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	bearer, err := c.bearer(ctx)
	if err != nil {
		return nil, err
	}
	if bearer != "" {
		req.Header.Set("Authorization", "Bearer "+bearer)
	}
	return req, nil
}

func (c *Client) bearer(ctx context.Context) (string, error) {
	if c.config.Token == nil {
		return c.config.Key, nil
	}
	token, err := c.config.Token(ctx)
	if err != nil {
		return "", fmt.Errorf("get a token for the relay: %w", err)
	}
	return token, nil
}

// send returns the response with its body unread.
func (c *Client) send(req *http.Request) (*http.Response, error) {
	res, err := c.http.Do(req)
	if err != nil {
		// After a sleep or a network change every connection is dead, and HTTP/2 would go on using its one.
		c.http.CloseIdleConnections()
		return nil, c.unreachable(err)
	}
	return res, nil
}

// readReply fills reply from the JSON of a response, or returns the refusal that the response holds.
func (c *Client) readReply(ctx context.Context, res *http.Response, reply any) error {
	text, err := io.ReadAll(io.LimitReader(res.Body, maxReplyBytes))
	if err != nil {
		return c.unreachable(err)
	}
	c.reportWarnings(ctx, text)
	if res.StatusCode/100 != 2 {
		return c.describeFailure(res, text)
	}
	if !json.Valid(text) {
		return c.notRelay(res)
	}
	return decodeReply(text, reply)
}

// describeFailure returns the relay's refusal in a failed response, or a NotRelayError if it holds none.
func (c *Client) describeFailure(res *http.Response, text []byte) error {
	refusal := ParseError(res.StatusCode, text)
	if refusal == nil {
		return c.notRelay(res)
	}
	refusal.RetryAfter = parseRetryAfter(res.Header)
	return refusal
}

// reportWarnings passes on the warnings of one reply, if anyone listens.
func (c *Client) reportWarnings(ctx context.Context, reply []byte) {
	// Few replies have any, and the others need not be parsed twice.
	if c.config.OnWarning == nil || !bytes.Contains(reply, []byte(`"warnings"`)) {
		return
	}
	var top struct {
		Warnings []string `json:"warnings"`
	}
	_ = json.Unmarshal(reply, &top) // The caller reports a reply that does not parse.
	for _, sentence := range top.Warnings {
		c.config.OnWarning(ctx, sentence)
	}
}

func decodeReply(text []byte, reply any) error {
	if reply == nil {
		return nil
	}
	if err := json.Unmarshal(text, reply); err != nil {
		return fmt.Errorf("read the relay's reply: %w", err)
	}
	return nil
}

// marshalExactly keeps the callers' JSON inside value as it is, which json.Marshal would escape for HTML.
func marshalExactly(value any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, fmt.Errorf("encode a request for the relay: %w", err)
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), nil
}
