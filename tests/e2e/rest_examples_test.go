package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestTheRESTGuideAsWritten(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "curl", "jq")
	page, err := os.ReadFile(filepath.Join(proc.Root(), "docs", "guides", "rest.md"))
	require.NoError(t, err)
	relay := rt.Start(t)
	steps := shellBlocks(strings.ReplaceAll(string(page), "http://127.0.0.1:3000", relay.URL))

	searchPath := filepath.Dir(rt.Binary(t, "replyslip")) + ":" + os.Getenv("PATH")
	machine := signedInMachine(t, relay).with("PATH", searchPath)
	// The later blocks start the examples, which have a test of their own.
	ran := machine.shell("exec > printed\n" + steps[0] + steps[1])
	require.Contains(t, machine.read("printed"), shownOutput.FindStringSubmatch(string(page))[1], ran)
}

func TestTheTypeScriptExampleSendsATaskToThePythonOne(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "node", "python3")
	relay, _, planner, coder := pair(t)
	sendScript := buildTypeScriptExample(t, relay)
	as := func(agent rt.Agent) rt.Settings {
		return rt.Settings{"REPLYSLIP_URL": relay.URL, "REPLYSLIP_API_KEY": agent.Key}
	}
	send := func(to string) (string, error) {
		output, err := proc.Command(t.TempDir(), as(planner), "node", sendScript, to, "one two three").CombinedOutput()
		return string(output), err
	}

	unanswerable := planner.Send(coder, `{"type":"string"}`)
	planner.Call("send_message", JSON{"to": coder.Name, "body": "Hello"}).OK()
	// -S keeps installed packages out of reach.
	worker := filepath.Join(proc.Root(), "examples", "python", "worker.py")
	start(t, proc.Command(t.TempDir(), as(coder), "python3", "-S", worker))
	rt.Eventually(t, "the worker has read all that awaited it", func() bool { return unreadCount(coder) == 0 })

	output, err := send(coder.Name)
	require.NoError(t, err, output)
	require.Equal(t, "3 words\n", output)
	planner.Task(unanswerable).Has("task.fail_reason", `"I only count words."`)

	output, err = send("Nobody")
	require.Error(t, err)
	require.Regexp(t, `^\w+: .*Nobody`, output)
}

// buildTypeScriptExample compiles a copy of the example, on types generated from the relay's own OpenAPI document.
// It returns the path of the script.
func buildTypeScriptExample(t *testing.T, relay *rt.Relay) string {
	t.Helper()
	source := filepath.Join(proc.Root(), "examples", "typescript")
	_, err := os.Stat(filepath.Join(source, "node_modules"))
	rt.Needs(t, err == nil, "the packages of examples/typescript, which make test installs")
	dir := t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(source, "node_modules"), filepath.Join(dir, "node_modules")))
	for _, name := range []string{"package.json", "tsconfig.json", "send.ts"} {
		text, err := os.ReadFile(filepath.Join(source, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	run := func(program string, args ...string) {
		output, err := proc.Command(dir, nil, filepath.Join(dir, "node_modules", ".bin", program), args...).
			CombinedOutput()
		require.NoError(t, err, string(output))
	}
	run("openapi-typescript", relay.URL+"/api/v1/openapi.json", "--output", "replyslip.d.ts")
	run("tsc")
	return filepath.Join(dir, "dist", "send.js")
}
