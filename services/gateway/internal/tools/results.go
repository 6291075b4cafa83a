package tools

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// result is what a call of a tool gives.
type result struct {
	// text is JSON.
	text    []byte
	isError bool
	// image follows the text, if there is one.
	image *mcp.ImageContent
}

func resultOf(reply any, warnings []string) (result, error) {
	text, err := exactjson.Marshal(view.WithWarnings(reply, warnings))
	if err != nil {
		return result{}, fmt.Errorf("encode the reply: %w", err)
	}
	return result{text: text, image: imageOf(reply)}, nil
}

// imageOf returns nil for a reply that has no image.
func imageOf(reply any) *mcp.ImageContent {
	read, isFile := reply.(operation.ReadFileReply)
	if !isFile || read.Image == nil {
		return nil
	}
	return &mcp.ImageContent{Data: read.Image, MIMEType: read.File.MediaType}
}

func (r result) forSDK() *mcp.CallToolResult {
	content := []mcp.Content{&mcp.TextContent{Text: string(r.text)}}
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

// keyRefusal has the form of an OAuth error, which MCP clients know.
type keyRefusal struct {
	Error       string `json:"error"`
	Description string `json:"error_description"`
}

func (e *endpoint) refuseKey(w http.ResponseWriter, r *http.Request) {
	refusal := e.desk().ChallengeAgent(w, r)
	edge.WriteJSON(w, http.StatusUnauthorized, keyRefusal{Error: "invalid_token", Description: refusal.Message})
}
