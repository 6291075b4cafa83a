package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const toolsPath = "/api/v1/tools"

// tool is the name of a tool that this package calls, with the types of its arguments and its reply.
type tool[Input, Reply any] string

// Call calls any tool by its name. It sends arguments as a JSON object, and fills reply. Either may be nil.
//
// It repeats the call after a temporary failure, for up to Config.RetryFor, unless that could do its work twice.
// A tool that takes an idempotency_key gets a random one for this, if the arguments have none.
func (c *Client) Call(ctx context.Context, name string, arguments, reply any) error {
	if arguments == nil {
		arguments = struct{}{}
	}
	isRepeatable := slices.Contains(repeatableTools, name)
	if slices.Contains(keyedTools, name) && c.retries() {
		var err error
		arguments, err = withIdempotencyKey(arguments)
		if err != nil {
			return err
		}
		isRepeatable = true
	}
	mayRepeat := didNothing
	if isRepeatable {
		mayRepeat = IsTemporary
	}
	return c.retry(ctx, mayRepeat, func() error { return c.callOnce(ctx, name, arguments, reply) })
}

// withIdempotencyKey returns the members of arguments, with a random key unless they have their own.
func withIdempotencyKey(arguments any) (map[string]json.RawMessage, error) {
	text, err := marshalExactly(arguments)
	if err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	err = json.Unmarshal(text, &members)
	if err != nil || members == nil {
		return nil, errors.New("the arguments of a send must be a JSON object")
	}
	given := string(members["idempotency_key"])
	if given == "null" || strings.Trim(given, `" `) == "" {
		members["idempotency_key"] = json.RawMessage(`"` + rand.Text() + `"`)
	}
	return members, nil
}

// call is Call with the tool's types.
func (t tool[Input, Reply]) call(ctx context.Context, c *Client, input Input) (Reply, error) {
	var reply Reply
	err := c.Call(ctx, string(t), input, &reply)
	return reply, err
}

// withoutRetries returns a client for a caller that has its own rule for trying again.
func (c *Client) withoutRetries() *Client {
	single := *c
	single.config.RetryFor = -1
	return &single
}

func (c *Client) callOnce(ctx context.Context, name string, arguments, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout(name))
	defer cancel()
	if c.config.MCP {
		return c.callOverMCP(ctx, name, arguments, reply)
	}
	err := c.Do(ctx, http.MethodPost, toolsPath+"/"+url.PathEscape(name), arguments, reply)
	// The code alone would pass for that of a missing task.
	if name != "" && HasCode(err, "not_found") && strings.HasPrefix(err.Error(), "No such route") {
		return fmt.Errorf("the relay at %s is too old to have %s: upgrade it, or set Config.MCP", c.URL(), toolsPath)
	}
	return err
}

// toolTimeout allows more time for the tools whose calls the relay may hold.
func toolTimeout(name string) time.Duration {
	if name == string(waitTool) || name == string(createTaskTool) {
		return requestTimeout + longestWait
	}
	return requestTimeout
}
