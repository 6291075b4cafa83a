package a2a_test

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// The kit is a2aproject/a2a-tck (Apache-2.0), which is kept outside the repository.
func TestTheProtocolsTestKit(t *testing.T) {
	t.Parallel()
	python := filepath.Join(proc.Root(), "bin", "a2a-tck", "bin", "python")
	_, err := os.Stat(python)
	rt.Needs(t, err == nil, "the Python of the A2A test kit, which .ci/run installs")
	kit := copyKit(t)
	_, err = net.DefaultResolver.LookupHost(t.Context(), "example.com")
	require.ErrorContains(t, err, errNoDNS.Error(), "the relay must not be able to reach the kit's push URLs")

	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	coder := owner.Agent("Coder")
	proxy := startProxy(t, relay, owner.Agent("Planner").Key)
	pytest := proc.Command(kit, nil, python, "-m", "pytest", "tests/compatibility", "-p", "no:cacheprovider", "-q",
		"--sut-host="+proxy+"/a2a/Coder", "--transport=jsonrpc,http_json", "--webhook-host=127.0.0.1",
		"--junitxml=results.xml", "--tb=line")
	// pytest fails for the listed tests too, so its report decides.
	output, _ := runBeside(t, pytest, coder, func(task rt.Reply) { playScenario(coder, task) })
	report, err := os.ReadFile(filepath.Join(kit, "results.xml"))
	require.NoError(t, err, output)
	judge(t, report)
}

// copyKit returns a copy of the kit, in which it may write.
func copyKit(t *testing.T) string {
	t.Helper()
	source := cmp.Or(os.Getenv("A2A_TCK"), filepath.Join(proc.Root(), "..", "shared", "a2a-tck"))
	_, err := os.Stat(source)
	rt.Needs(t, err == nil, "the A2A test kit; set A2A_TCK to the folder with tck and specification")
	kit := t.TempDir()
	require.NoError(t, os.CopyFS(kit, os.DirFS(source)))

	// Its receiver of pushes would listen on every interface, and has no option for that.
	receiver := filepath.Join(kit, "tck", "webhook", "server.py")
	text, err := os.ReadFile(receiver)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(receiver, bytes.ReplaceAll(text, []byte("0.0.0.0"), []byte("127.0.0.1")), 0o600))
	return kit
}

var messageID = regexp.MustCompile(`"messageId": ?"tck-[^"]*`)

// startProxy returns the URL of a proxy that adds the key, for which the kit has no option. It keeps the request's
// Host, so that the card leads back to it.
//
// It also numbers the messages. The kit sends one message under one id again and again, and expects a new task each
// time. The relay takes that for a retry, as the protocol allows, and most tests would then skip.
func startProxy(t *testing.T, relay *rt.Relay, key string) string {
	t.Helper()
	target, err := url.Parse(relay.URL)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	var sent atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // The relay refuses a short body.
		body = messageID.ReplaceAll(body, fmt.Appendf(nil, "${0}-%d", sent.Add(1)))
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.ContentLength = int64(len(body))
		r.Header.Set("Authorization", "Bearer "+key)
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// playScenario does with the relay's ordinary tools what the kit's scenarios ask for the prefix of a message's id.
// It ignores refusals, since the kit may have cancelled the task, and judges the outcome itself.
func playScenario(agent rt.Agent, task rt.Reply) {
	id := task.At("task.id")
	is := func(prefix string) bool { return strings.HasPrefix(task.At("task.a2a.message_id"), "tck-"+prefix) }
	// The id of an answer's message is not shown, so its text stands for it.
	lastAnswer := task.At("task.answers|@reverse|0.answer")
	wantsMore := lastAnswer == "" || strings.HasPrefix(lastAnswer, "TCK history message")
	switch {
	case is("input-required") && wantsMore:
		agent.Call("ask", rt.JSON{"id": id, "question": "What else?"})
	case is("reject-task"):
		agent.Call("fail_task", rt.JSON{"id": id, "reason": "rejected"})
	case is("artifact-text"):
		agent.Complete(id, `"Generated text content"`)
	case is("artifact-file"), is("stream-artifact-file"):
		file := agent.NewFile("output.txt", "Generated file content")
		agent.Call("complete_task", rt.JSON{"id": id, "result": "", "files": []string{file}})
	default:
		agent.Complete(id, `"Hello from TCK"`)
	}
}

// verdict is one test in pytest's report. One that has passed has none of the three notes.
type verdict struct {
	Name    string `xml:"name,attr"`
	Failure *note  `xml:"failure"`
	Error   *note  `xml:"error"`
	// Skipped is also set for a SHOULD or a MAY that is not met.
	Skipped *note `xml:"skipped"`
}

type note struct {
	Message string `xml:"message,attr"`
}

// isForGRPC reports whether the test was skipped because it is for the binding that the relay does not offer.
func (v verdict) isForGRPC() bool {
	return v.Skipped != nil && strings.Contains(strings.ToLower(v.Name+v.Skipped.Message), "grpc")
}

// judge requires that each test has passed or is listed, and that no listed test has passed.
// A skip counts as a failure, since the kit skips a test whose preparation has gone wrong.
func judge(t *testing.T, report []byte) {
	t.Helper()
	var results struct {
		Verdicts []verdict `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal(report, &results))

	var passed, excused int
	used := map[string]bool{}
	for _, test := range results.Verdicts {
		problem := cmp.Or(test.Failure, test.Error, test.Skipped)
		listed, isListed := exceptions[test.Name]
		switch {
		case test.isForGRPC():
		case problem == nil:
			assert.False(t, isListed, "%s passes, so take it off the list", test.Name)
			passed++
		case isListed:
			assert.Contains(t, problem.Message, listed.says, "%s is listed because %s", test.Name, listed.because)
			excused++
		default:
			t.Errorf("%s: %s", test.Name, problem.Message)
		}
		used[test.Name] = true
	}
	for name := range exceptions {
		assert.True(t, used[name], "%s is listed, but the kit has no such test", name)
	}
	t.Logf("%d tests passed, and %d are listed", passed, excused)
}
