package tools

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// result is what a call of a tool gives.
type result struct {
	// text is JSON.
	text    string
	isError bool
	// image follows the text, if there is one.
	image *mcp.ImageContent
}

func resultOf(reply any, warnings []string) (result, error) {
	text, err := exactjson.Marshal(view.WithWarnings(reply, warnings))
	if err != nil {
		return result{}, fmt.Errorf("encode the reply: %w", err)
	}
	replied := result{text: string(text)}
	if read, ok := reply.(operation.ReadFileReply); ok && read.Image != nil {
		replied.image = &mcp.ImageContent{Data: read.Image, MIMEType: read.File.MediaType}
	}
	return replied, nil
}

func (r result) forSDK() *mcp.CallToolResult {
	content := []mcp.Content{&mcp.TextContent{Text: r.text}}
	if r.image != nil {
		content = append(content, r.image)
	}
	return &mcp.CallToolResult{IsError: r.isError, Content: content}
}

// toolRefusal is a refusal as a model reads it. Its message says what to call next.
type toolRefusal struct {
	Error   string          `json:"error"`
	Message string          `json:"message"`
	Details json.RawMessage `json:"details,omitempty"`
}

// refusalText has the warnings too, since a misspelt argument is often why a required one is missing.
func refusalText(refusal *fault.Error, warnings []string) string {
	worded := view.WithWarnings(wordForModel(refusal), warnings)
	text, _ := exactjson.Marshal(worded) // its details are JSON that package fault has written
	return string(text)
}

func wordForModel(refusal *fault.Error) any {
	if refusal.Code == plan.LimitCode {
		return view.PlanRefusalOf(refusal)
	}
	worded := toolRefusal{Error: refusal.Code, Message: refusal.Message}
	// Clients expect details in every refusal but an internal error.
	switch {
	case refusal.Kind == fault.Internal:
	case len(refusal.Details) == 0:
		worded.Details = json.RawMessage("null")
	default:
		worded.Details = refusal.Details
	}
	return worded
}

// whatWasSent names the mistake in a request that has no agent key as its bearer.
func whatWasSent(r *http.Request) string {
	credential := edge.Bearer(r)
	switch {
	case strings.HasPrefix(r.Header.Get("Authorization"), principal.AgentKeyMark):
		return "The word Bearer is missing before the key."
	case strings.HasPrefix(credential, principal.JoinCodeMark):
		return "That is a join code, not an agent key."
	case strings.HasPrefix(credential, principal.WatcherKeyMark):
		return "That is a watcher key, not an agent key."
	case strings.HasPrefix(credential, principal.TokenMark):
		return "That is an API token, which works only under /api/v1. It is not an agent key."
	case credential != "":
		return "The bearer is not an agent key; if it is a variable, it was not expanded."
	}
	return "No agent key was sent."
}

// keyRefusal has the form of an OAuth error, which MCP clients know.
type keyRefusal struct {
	Error       string `json:"error"`
	Description string `json:"error_description"`
}

func refuseKey(w http.ResponseWriter, problem string) {
	description := problem + " Send the header Authorization: Bearer rsk_... " +
		"To get a key, ask the workspace's owner for a join code (rjc_...) " +
		"and register with it at POST /api/v1/agents/register."
	w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="invalid_token", error_description=%q`, description))
	edge.WriteJSON(w, http.StatusUnauthorized, keyRefusal{Error: "invalid_token", Description: description})
}
