package a2a

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replyslip-go/replyslip/pkg/input"
)

// maxParts leaves room for as many files as a task can have.
const maxParts = 100

// message is what a client has sent, sorted by what it becomes in the relay.
type message struct {
	*a2a.Message
	// text joins the text parts.
	text string
	// data is the JSON of the one data part, or an array of several. It is nil if there is none.
	data []byte
	// files holds the parts with bytes or a URL.
	files []*a2a.Part
	// metadata has the message's own and, beneath that, the request's, by plainKey.
	metadata map[string]json.RawMessage
}

// exactParams holds the values of a send that must keep their text.
type exactParams struct {
	Message struct {
		Parts    []struct{ Data json.RawMessage }
		Metadata map[string]json.RawMessage
	}
	Metadata map[string]json.RawMessage
}

// readMessage checks a message that the SDK has decoded, and takes its JSON values from the request's body.
func (r *request) readMessage(sent *a2a.Message) (*message, error) {
	if err := checkMessage(sent); err != nil {
		return nil, err
	}
	exact, err := r.exactParams()
	if err != nil {
		return nil, err
	}

	read := &message{Message: sent, metadata: map[string]json.RawMessage{}}
	for _, metadata := range []map[string]json.RawMessage{exact.Metadata, exact.Message.Metadata} {
		for _, key := range slices.Sorted(maps.Keys(metadata)) {
			read.metadata[plainKey(key)] = metadata[key]
		}
	}
	var texts []string
	var values [][]byte
	for i, part := range sent.Parts {
		switch part.Content.(type) {
		case a2a.Text:
			texts = append(texts, part.Text())
		case a2a.Data:
			values = append(values, exact.Message.Parts[i].Data)
		default:
			read.files = append(read.files, part)
		}
	}
	read.text = strings.Join(texts, "\n\n")
	if strings.TrimSpace(read.text) == "" {
		read.text = ""
	}
	switch {
	case len(values) == 1:
		read.data = values[0]
	case len(values) > 1:
		read.data = fmt.Appendf(nil, "[%s]", bytes.Join(values, []byte(",")))
	case read.text == "" && len(read.files) == 0:
		return nil, input.Refuse("message.parts", "must hold some text, data or a file")
	}
	return read, nil
}

func checkMessage(sent *a2a.Message) error {
	switch {
	case sent == nil:
		return input.Refuse("message", "is required")
	case strings.TrimSpace(sent.ID) == "":
		return input.Refuse("message.messageId", "is required; make a new one, such as a UUID, for each message")
	case sent.Role != a2a.MessageRoleUser && sent.Role != a2a.MessageRoleAgent:
		return input.Refuse("message.role", "must be %s or %s", a2a.MessageRoleUser, a2a.MessageRoleAgent)
	case len(sent.Parts) == 0 || len(sent.Parts) > maxParts || slices.Contains(sent.Parts, nil):
		return input.Refuse("message.parts", "must have from 1 to %d parts, each an object", maxParts)
	default:
		return nil
	}
}

// exactParams reads the body a second time. It refuses what could make the two readings differ, or change a text.
func (r *request) exactParams() (exactParams, error) {
	var params exactParams
	if !jsontext.Value(r.body).IsValid() {
		return params, input.Refuse("the body", "must be UTF-8 JSON in which no object repeats a key")
	}
	text := json.RawMessage(r.body)
	if r.path == "" {
		var envelope struct{ Params json.RawMessage }
		if err := json.Unmarshal(r.body, &envelope); err != nil {
			return params, fmt.Errorf("read the envelope again: %w", err)
		}
		text = envelope.Params
	}
	if err := json.Unmarshal(text, &params); err != nil {
		return params, fmt.Errorf("read the message again: %w", err)
	}
	return params, nil
}

// metadataText returns the string that the metadata has under a key, or "".
func (m *message) metadataText(key string) (string, error) {
	var text string
	value, isGiven := m.metadata[plainKey(key)]
	if isGiven && json.Unmarshal(value, &text) != nil {
		return "", input.Refuse("metadata."+key, "must be a string")
	}
	return strings.TrimSpace(text), nil
}

// plainKey makes one key of result_schema, as the relay writes it, and resultSchema, as A2A would.
func plainKey(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "")) }

// idempotencyKey is the same for a message that is sent again. It covers more than the messageId, since A2A lets a
// client use one id with several agents, and does not forbid it for another message.
func (m *message) idempotencyKey(address string) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %q %q %q", address, m.ID, m.ContextID, m.TaskID, m.ReferenceTasks, m.text, m.data)
	for _, part := range m.files {
		// A signed URL's query differs each time that it is made.
		fileURL, _, _ := strings.Cut(string(part.URL()), "?")
		fmt.Fprintf(hash, " %q %q %x", part.Filename, fileURL, sha256.Sum256(part.Raw()))
	}
	// The rest of the metadata may differ between tries, as a trace's id does.
	for _, key := range settingKeys {
		fmt.Fprintf(hash, " %q", m.metadata[key])
	}
	return "a2a:" + hex.EncodeToString(hash.Sum(nil))
}
