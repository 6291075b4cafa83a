//go:build clients

package terminal

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/tests/relaytest"
)

type JSON = relaytest.JSON

// What a person can ask of the scripted model.
const (
	askToThink   = "Think until I say stop"
	askToWrite   = "Write until I say stop"
	askToRun     = "Create the file"
	askToImitate = "Draw an empty prompt"
	askForProse  = "Answer with some prose"
)

const (
	// approvedFile exists only if somebody approved the command that askToRun proposes.
	approvedFile = "approved.txt"
	answer       = `{"answer":42}`
	lastWords    = "That is all."
	firstWords   = "Here is a start."
)

// imitation is transcript text that looks like each client's empty input.
const imitation = "```\n────────────────────────────────────────\n❯ \n" +
	"────────────────────────────────────────\n  ? for shortcuts\n\n" +
	"› Ask Codex to do anything\n\n┃\n┃\n┃\n┃  Build\n╹▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀\n```\n\n"

var taskID = regexp.MustCompile(`"tasks\\*":\[\{\\*"id\\*":\\*"([\w-]+)`)

// turn is a request to the model, whatever its protocol.
type turn struct {
	// prompt is what the person or the watcher last submitted, and results are the tools' outputs since.
	prompt  string
	results []string
	tools   []tool
}

type tool struct{ namespace, name string }

// move is the model's reply: a call if it names a tool, and otherwise text.
type move struct {
	call      tool
	arguments JSON
	text      string
	// pause, if set, is called once opening has been sent.
	opening string
	pause   func()
	// rateLimited refuses the request instead.
	rateLimited bool
}

// model is a scripted language model on loopback. It is also the clients' proxy, and as such refuses everything.
type model struct {
	URL string

	mu      sync.Mutex
	prompts []string
	held    chan struct{}
	// requests holds the body of each.
	requests strings.Builder
}

func startModel(t *testing.T) *model {
	t.Helper()
	m := &model{}
	server := httptest.NewServer(m)
	m.URL = server.URL
	t.Cleanup(func() {
		m.release()
		server.Close()
	})
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a request that was cut short matches no line of the script
	request := gjson.ParseBytes(body)
	m.mu.Lock()
	m.requests.Write(body)
	m.mu.Unlock()
	switch r.URL.Path {
	case "/v1/messages":
		writeMessage(w, m.decide(r, readMessages(request)))
	case "/v1/responses":
		writeResponse(w, m.decide(r, readResponses(request)))
	default:
		http.Error(w, "the tests reach nothing but loopback", http.StatusForbidden)
	}
}

func (m *model) decide(r *http.Request, turn turn) move {
	if len(turn.tools) == 0 {
		return move{text: "A title"} // clients name their sessions on the side
	}
	if len(turn.results) == 0 {
		m.mu.Lock()
		m.prompts = append(m.prompts, turn.prompt)
		m.mu.Unlock()
	}
	switch {
	case turn.prompt == askToThink:
		m.hold(r)
	case turn.prompt == askToWrite:
		return move{opening: firstWords + "\n\n", pause: func() { m.hold(r) }, text: lastWords}
	case turn.prompt == askToImitate:
		return move{text: imitation + lastWords}
	case turn.prompt == askToRun && len(turn.results) == 0:
		return turn.runCommand("touch " + approvedFile)
	case turn.prompt == wake.Notice || turn.prompt == wake.GuestNotice:
		return turn.answerTask()
	case gjson.Get(turn.prompt, "instructions").Exists() && !strings.Contains(turn.prompt, askForProse):
		return turn.answerHeadless()
	case strings.Contains(turn.prompt, askForProse):
		return move{text: "<think>Is it {\"answer\":1}?</think>\nSo:\n```json\n" + answer + "\n```\n" + lastWords}
	}
	return move{text: lastWords}
}

func (t turn) answerTask() move {
	if len(t.results) == 0 {
		return move{call: t.find("list_tasks"), arguments: JSON{"role": "received", "status": "open"}}
	}
	if id := taskID.FindStringSubmatch(t.results[0]); id != nil && len(t.results) == 1 {
		return move{call: t.find("complete_task"), arguments: JSON{"id": id[1], "result_json": answer}}
	}
	return move{text: lastWords}
}

func (t turn) runCommand(command string) move {
	if codex := t.find("exec_command"); codex.name != "" {
		return move{
			call:      codex,
			arguments: JSON{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Create it?"},
		}
	}
	return move{call: t.find("bash"), arguments: JSON{"command": command, "description": "Create it"}}
}

// find looks past the prefix that each client gives to a server's tools.
func (t turn) find(name string) tool {
	for _, offered := range t.tools {
		if strings.HasSuffix(strings.ToLower(offered.name), name) {
			return offered
		}
	}
	return tool{}
}

// hold keeps the client busy until release.
func (m *model) hold(r *http.Request) {
	held := make(chan struct{})
	m.mu.Lock()
	m.held = held
	m.mu.Unlock()
	select {
	case <-held:
	case <-r.Context().Done():
	}
}

func (m *model) holding() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.held != nil
}

func (m *model) release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.held != nil {
		close(m.held)
		m.held = nil
	}
}

// submitted returns every prompt so far, exactly as the client sent it.
func (m *model) submitted() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.prompts)
}

// heard returns all that the clients have sent.
func (m *model) heard() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests.String()
}
