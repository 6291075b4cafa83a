package tools

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// Nearly every request is one plain call of a tool. The SDK would open a session for it, start three goroutines and
// encode the reply three times, which takes a fifth of the relay's processor time. So such a call is answered here.
// Whatever is unusual in any way goes to the SDK, which knows all of the protocol.

// directVersions are the protocol's versions in which a call needs no more than its tool's name and arguments.
var directVersions = []string{"", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}

// plainID matches the ids that the SDK would send back as they came.
var plainID = regexp.MustCompile(`^(0|[1-9][0-9]{0,14}|"[\w .:/-]*")$`)

// directCall returns the operation that a request calls, if the request needs nothing of the SDK.
func (e *endpoint) directCall(r *http.Request, read envelope) (*operation.Operation, bool) {
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	isPlainRequest := r.Method == http.MethodPost &&
		mediaType == "application/json" &&
		slices.Contains(directVersions, r.Header.Get("Mcp-Protocol-Version")) &&
		r.Header.Get("Last-Event-Id") == ""
	if !isPlainRequest || !read.isOneMessage {
		return nil, false
	}
	sent := read.messages[0]
	isPlainCall := sent.Version == "2.0" &&
		sent.Method == callMethod &&
		plainID.Match(sent.ID) &&
		sent.Params.Meta.ProtocolVersion == ""
	op, isKnown := e.byToolName[sent.Params.Name]
	return op, isPlainCall && isKnown
}

// callResponse is the JSON-RPC response to a call, as the SDK writes it.
type callResponse struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  struct {
		Content []any `json:"content"`
		IsError bool  `json:"isError,omitempty"`
	} `json:"result"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// writeResult answers a call with its result.
func writeResult(w http.ResponseWriter, id jsontext.Value, replied result) {
	response := callResponse{Version: "2.0", ID: json.RawMessage(id)}
	response.Result.Content = []any{textBlock{Type: "text", Text: replied.text}}
	if replied.image != nil {
		response.Result.Content = append(response.Result.Content, replied.image)
	}
	response.Result.IsError = replied.isError
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	edge.WriteJSON(w, http.StatusOK, response)
}
