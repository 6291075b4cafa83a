package bridge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/pkg/service"
)

var httpClient = &http.Client{CheckRedirect: client.FollowNoRedirect}

// forward posts one message and passes on what comes back. It fails if that held no answer.
func (b *Bridge) forward(ctx context.Context, request message, text []byte) error {
	res, err := b.post(ctx, request, text)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if hasContentType(res, "text/event-stream") {
		return b.passEvents(request, res.Body)
	}
	body, err := io.ReadAll(io.LimitReader(res.Body, client.MaxReplyBytes))
	if err != nil {
		return fmt.Errorf("lost the relay at %s before it answered: %w", b.Origin, err)
	}
	reply := decode(body)
	isBatchAnswer := res.StatusCode == http.StatusOK && json.Valid(body) && bytes.HasPrefix(body, []byte("["))
	if !reply.hasID() && !isBatchAnswer {
		return b.describeFailure(res, body)
	}
	b.passReply(request, reply, body)
	return nil
}

// post sends a message to the preferred endpoint, or to /api/mcp if the relay has no such route.
// That can differ from one start to the next, since replyslip run can choose an agent of another relay.
func (b *Bridge) post(ctx context.Context, request message, text []byte) (*http.Response, error) {
	if b.PreferredPath == "" || b.lacksPreferred.Load() {
		return b.postTo(ctx, client.MCPPath, request, text)
	}
	res, err := b.postTo(ctx, b.PreferredPath, request, text)
	if err != nil || res.StatusCode != http.StatusNotFound {
		return res, err
	}
	_ = res.Body.Close()

	res, err = b.postTo(ctx, client.MCPPath, request, text)
	if err != nil {
		return nil, err
	}
	// A second 404 shows that the first was about the message, or came from a proxy whose relay is away.
	b.lacksPreferred.Store(res.StatusCode != http.StatusNotFound)
	return res, nil
}

func (b *Bridge) postTo(ctx context.Context, path string, request message, text []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, b.Origin+path, bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("make a request for the relay: %w", err)
	}
	b.addHeaders(req.Header, request)
	res, err := httpClient.Do(req)
	if err != nil {
		return nil, client.Unreachable(b.Origin, err)
	}
	return res, nil
}

// addHeaders adds the agent's key, and the headers in which MCP over HTTP repeats parts of the message.
func (b *Bridge) addHeaders(header http.Header, request message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for name, value := range map[string]string{
		"Authorization":        "Bearer " + b.Key,
		"User-Agent":           "replyslip-bridge/" + service.Version,
		"Content-Type":         "application/json",
		"Accept":               "application/json, text/event-stream",
		"MCP-Protocol-Version": cmp.Or(request.Params.Meta.Version, b.version),
		"Mcp-Method":           request.Method,
		"Mcp-Name":             cmp.Or(request.Params.Name, request.Params.URI),
	} {
		if value != "" {
			header.Set(name, value)
		}
	}
}

// passEvents passes on a stream, whose last message is the answer. The relay puts each message on one line.
func (b *Bridge) passEvents(request message, stream io.Reader) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, client.MaxReplyBytes)
	for lines.Scan() {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if !isData || !json.Valid(data) {
			continue
		}
		reply := decode(data)
		b.passReply(request, reply, data)
		if reply.Method == "" {
			return nil // Only an answer has no method.
		}
	}
	return fmt.Errorf("lost the relay at %s before it answered", b.Origin)
}

// passReply writes a message to the client, and remembers the protocol version that initialize agrees on.
func (b *Bridge) passReply(request, reply message, text []byte) {
	if request.Method == "initialize" {
		b.mu.Lock()
		b.version = reply.Result.ProtocolVersion
		b.mu.Unlock()
	}
	b.write(text)
}

// describeFailure puts an HTTP failure into words, since the client sees no status.
func (b *Bridge) describeFailure(res *http.Response, body []byte) error {
	var reason string
	refusal := client.ParseRefusal(res.StatusCode, body)
	switch {
	case refusal != nil:
		reason = refusal.Message
	case res.StatusCode == http.StatusBadRequest && hasContentType(res, "text/plain"):
		reason = fmt.Sprintf("%.300s", bytes.TrimSpace(body))
	default:
		reason = decode(body).Error.Message
	}
	if reason == "" {
		return client.NotRelay(b.Origin, res)
	}
	return fmt.Errorf("the relay at %s refused %s (HTTP %d): %s", b.Origin, b.Agent, res.StatusCode, reason)
}

func hasContentType(res *http.Response, mediaType string) bool {
	return strings.HasPrefix(res.Header.Get("Content-Type"), mediaType)
}
