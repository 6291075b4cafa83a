package client

import (
	"context"
	"fmt"
	"net/http"
)

const mcpPath = "/api/mcp"

// toolResponse is the JSON-RPC answer to a call of a tool.
type toolResponse struct {
	Result struct {
		IsError bool
		Content []struct{ Text string }
	}
	Error struct{ Message string }
}

// callOverMCP needs no session. The endpoint is stateless, so one request is the whole exchange.
func (c *Client) callOverMCP(ctx context.Context, name string, arguments, reply any) error {
	request := map[string]any{
		"jsonrpc": "2.0",
		"id":      1,
		"method":  "tools/call",
		"params":  map[string]any{"name": name, "arguments": arguments},
	}
	var response toolResponse
	if err := c.Do(ctx, http.MethodPost, mcpPath, request, &response); err != nil {
		return err
	}
	if len(response.Result.Content) == 0 {
		return fmt.Errorf("the relay gave no result for %s: %s", name, response.Error.Message)
	}
	text := []byte(response.Result.Content[0].Text)
	c.reportWarnings(ctx, text)
	if response.Result.IsError {
		return toolRefusal(text)
	}
	return decodeReply(text, reply)
}

// toolRefusal reads the result of a tool that failed. Text that is not the relay's JSON becomes the message.
func toolRefusal(text []byte) error {
	refusal := ParseError(http.StatusOK, text)
	if refusal == nil {
		return &Error{Status: http.StatusOK, Message: string(text)}
	}
	return refusal
}
