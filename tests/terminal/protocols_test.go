//go:build clients

package terminal

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/pkg/wake"
)

// readMessages reads a request to Anthropic's Messages API, which Claude Code and opencode speak.
func readMessages(request gjson.Result) (t turn) {
	for _, name := range request.Get("tools.#.name").Array() {
		t.tools = append(t.tools, tool{name: name.String()})
	}
	for _, content := range request.Get(`messages.#(role=="user")#.content`).Array() {
		for _, block := range content.Array() {
			switch {
			case block.Type == gjson.String:
				t.hear(block.String())
			case block.Get("type").String() == "tool_result":
				t.results = append(t.results, block.Get("content").Raw)
			default:
				t.hear(block.Get("text").String())
			}
		}
	}
	return t
}

// readResponses reads a request to OpenAI's Responses API, which Codex speaks.
func readResponses(request gjson.Result) (t turn) {
	for _, offered := range request.Get("tools").Array() {
		t.tools = append(t.tools, tool{name: offered.Get("name").String()})
		for _, name := range offered.Get("tools.#.name").Array() {
			t.tools = append(t.tools, tool{namespace: offered.Get("name").String(), name: name.String()})
		}
	}
	for _, item := range request.Get("input").Array() {
		switch {
		case item.Get("role").String() == "user":
			t.hear(item.Get("content.0.text").String())
		case item.Get("type").String() == "function_call_output":
			t.results = append(t.results, item.Get("output").Raw)
		}
	}
	return t
}

// hear starts a new turn, unless text is one of the tagged notes that clients add in the user's name.
// A hook's notice comes in such a note.
func (t *turn) hear(text string) {
	text = strings.TrimSpace(text)
	isHooksNotice := strings.Contains(text, "<task-notification>") && strings.Contains(text, wake.Notice)
	if isHooksNotice {
		text = wake.Notice
	}
	if !strings.HasPrefix(text, "<") {
		t.prompt = text
		t.results = nil
	}
}

func writeMessage(w http.ResponseWriter, m move) {
	if m.rateLimited {
		writeRateLimit(w)
		return
	}
	usage := JSON{"input_tokens": 1, "output_tokens": 1}
	stop := "end_turn"
	emit(w, "message_start", JSON{"message": JSON{
		"id":      "msg_" + rand.Text(),
		"type":    "message",
		"role":    "assistant",
		"model":   "scripted",
		"content": []any{},
		"usage":   usage,
	}})
	if m.call.name != "" {
		stop = "tool_use"
		emit(w, "content_block_start", JSON{"index": 0, "content_block": JSON{
			"type": "tool_use", "id": "toolu_" + rand.Text(), "name": m.call.name, "input": JSON{},
		}})
		emit(w, "content_block_delta", JSON{
			"index": 0,
			"delta": JSON{"type": "input_json_delta", "partial_json": encode(m.arguments)},
		})
	} else {
		emit(w, "content_block_start", JSON{"index": 0, "content_block": JSON{"type": "text", "text": ""}})
		m.speak(func(text string) {
			emit(w, "content_block_delta", JSON{"index": 0, "delta": JSON{"type": "text_delta", "text": text}})
		})
	}
	emit(w, "content_block_stop", JSON{"index": 0})
	emit(w, "message_delta", JSON{"delta": JSON{"stop_reason": stop}, "usage": usage})
	emit(w, "message_stop", JSON{})
}

func writeResponse(w http.ResponseWriter, m move) {
	if m.rateLimited {
		writeRateLimit(w)
		return
	}
	response := JSON{"id": "resp_" + rand.Text()}
	emit(w, "response.created", JSON{"response": response})
	item := JSON{
		"type":      "function_call",
		"call_id":   "call_" + rand.Text(),
		"name":      m.call.name,
		"arguments": encode(m.arguments),
	}
	if m.call.namespace != "" {
		item["namespace"] = m.call.namespace
	}
	if m.call.name == "" {
		item = JSON{"type": "message", "id": "msg_" + rand.Text(), "role": "assistant", "content": []any{}}
		emit(w, "response.output_item.added", JSON{"item": item})
		m.speak(func(text string) { emit(w, "response.output_text.delta", JSON{"delta": text}) })
		item["content"] = []JSON{{"type": "output_text", "text": m.opening + m.text}}
	}
	emit(w, "response.output_item.done", JSON{"item": item})
	emit(w, "response.completed", JSON{"response": response})
}

func (m move) speak(say func(text string)) {
	if m.pause != nil {
		say(m.opening)
		m.pause()
	}
	say(m.text)
}

// emit sends one server-sent event.
func emit(w http.ResponseWriter, kind string, event JSON) {
	event["type"] = kind
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
	_ = http.NewResponseController(w).Flush() // the client may have gone
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
