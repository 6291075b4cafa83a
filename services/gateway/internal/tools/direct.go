package tools

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// Nearly every request is one plain call of a tool. The SDK would open a session for it, start three goroutines and
// encode the reply three times, which takes a fifth of the relay's processor time. So such a call is answered here.
// Whatever is unusual in any way goes to the SDK, which knows all of the protocol.

const (
	versionHeader = "Mcp-Protocol-Version"
	// sessionlessVersion has no handshake. Each call describes its client, and each result its server.
	sessionlessVersion = "2026-07-28"
)

// handshakeVersions are those in which a call needs no more than its tool's name and arguments.
var handshakeVersions = []string{"", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}

var (
	// plainID matches the ids that the SDK would send back as they came.
	plainID   = regexp.MustCompile(`^(0|[1-9][0-9]{0,14}|"[\w .:/-]*")$`)
	plainType = regexp.MustCompile(`^application/json(; ?charset=[\w-]+)?$`)
)

// callMeta has the types into which the SDK decodes a call's _meta, so that whatever it would refuse fails here too.
type callMeta struct {
	Version      string                  `json:"io.modelcontextprotocol/protocolVersion"`
	Client       *mcp.Implementation     `json:"io.modelcontextprotocol/clientInfo"`
	Capabilities *mcp.ClientCapabilities `json:"io.modelcontextprotocol/clientCapabilities"`
}

// directCall returns the operation that a request calls, if the request needs nothing of the SDK.
func (e *endpoint) directCall(r *http.Request, read envelope) (*operation.Operation, bool) {
	isPlainRequest := r.Method == http.MethodPost &&
		plainType.MatchString(r.Header.Get("Content-Type")) &&
		len(r.Header[versionHeader]) <= 1 &&
		r.Header["Last-Event-Id"] == nil
	if !isPlainRequest || !read.isOneMessage {
		return nil, false
	}
	sent := read.messages[0]
	isPlainCall := sent.Version == "2.0" &&
		sent.Method == callMethod &&
		plainID.Match(sent.ID) &&
		len(sent.Error)+len(sent.Params.InputResponses)+len(sent.Params.RequestState) == 0
	op, isKnown := e.byToolName[sent.Params.Name]
	return op, isPlainCall && isKnown && fitsItsVersion(r.Header, sent)
}

// fitsItsVersion reports whether a call has what its version of the protocol asks for, in its headers and its _meta.
func fitsItsVersion(header http.Header, sent message) bool {
	var meta mcp.Meta
	if len(sent.Params.Meta) > 0 && json.Unmarshal(sent.Params.Meta, &meta) != nil {
		return false
	}
	version := header.Get(versionHeader)
	if slices.Contains(handshakeVersions, version) {
		return meta[mcp.MetaKeyProtocolVersion] == nil
	}

	var typed callMeta
	if version != sessionlessVersion || json.Unmarshal(sent.Params.Meta, &typed) != nil {
		return false
	}
	_, namesClient := meta[mcp.MetaKeyClientInfo]
	return typed.Version == version &&
		typed.Capabilities != nil &&
		namesClient == (typed.Client != nil) &&
		slices.Equal(header["Mcp-Method"], []string{callMethod}) &&
		slices.Equal(header["Mcp-Name"], []string{sent.Params.Name})
}

// sessionlessMembers are what a result has more in sessionlessVersion.
var sessionlessMembers = `,"resultType":"complete","_meta":` +
	string(plainJSON(mcp.Meta{mcp.MetaKeyServerInfo: serverInfo}))

// writeResult answers a call as the SDK would. It joins the JSON by hand, so that the result's text, which can have
// megabytes, is copied only once.
func writeResult(w http.ResponseWriter, r *http.Request, id jsontext.Value, replied result) {
	const roomForTheRest = 256
	escapes := bytes.Count(replied.text, []byte(`"`)) + bytes.Count(replied.text, []byte(`\`))
	body := make([]byte, 0, len(replied.text)+escapes+roomForTheRest)

	body = append(body, `{"jsonrpc":"2.0","id":`...)
	body = append(body, id...)
	body = append(body, `,"result":{"content":[{"type":"text","text":`...)
	body, _ = jsontext.AppendQuote(body, replied.text) // it mends what is not UTF-8
	body = append(body, '}')
	if replied.image != nil {
		body = append(body, ',')
		body = append(body, plainJSON(replied.image)...)
	}
	body = append(body, ']')
	if replied.isError {
		body = append(body, `,"isError":true`...)
	}
	if r.Header.Get(versionHeader) == sessionlessVersion {
		body = append(body, sessionlessMembers...)
	}
	body = append(body, "}}"...)

	w.Header().Set("Cache-Control", "no-cache, no-transform")
	edge.WriteJSONText(w, http.StatusOK, escapeLineSeparators(body))
}

// escapeLineSeparators keeps a reply on one line for a client that splits text by Unicode's rules.
func escapeLineSeparators(text []byte) []byte {
	if !bytes.Contains(text, []byte("\u2028")) && !bytes.Contains(text, []byte("\u2029")) {
		return text
	}
	text = bytes.ReplaceAll(text, []byte("\u2028"), []byte(`\u2028`))
	return bytes.ReplaceAll(text, []byte("\u2029"), []byte(`\u2029`))
}

// plainJSON encodes a value that cannot fail to encode.
func plainJSON(value any) []byte {
	text, _ := exactjson.Marshal(value)
	return text
}
