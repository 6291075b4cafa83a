package connect

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/relaytest"
)

const codexEntry = `command = "PROGRAM"
args = ["bridge", "--default", "AGENT", "--compact"]
env_vars = ["REPLYSLIP_AGENT", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"]
default_tools_approval_mode = "approve"
`

// expand puts the machine's binary and the agent's name in place of "PROGRAM" and "AGENT".
func (m *machine) expand(text, agent string) string {
	return strings.NewReplacer(`"PROGRAM"`, `"`+m.binary+`"`, `"AGENT"`, `"`+agent+`"`).Replace(text)
}

func TestEachClientsEntryActsAsItsAgentAndHoldsNoKey(t *testing.T) {
	t.Parallel()
	w, m := newWorkspace(t), newMachine(t)
	vscodeFile := ".config/Code/User/mcp.json"
	if runtime.GOOS == "darwin" {
		vscodeFile = "Library/Application Support/Code/User/mcp.json"
	}
	for _, client := range []struct{ typed, agent, file, group string }{
		{"Claude Code", "claude", ".claude.json", "mcpServers"},
		{"CURSOR", "cursor", ".cursor/mcp.json", "mcpServers"},
		{"OpenCode", "opencode", ".config/opencode/opencode.json", "mcp"},
		{"gemini-cli", "gemini", ".gemini/settings.json", "mcpServers"},
		{"vs-code", "vscode", vscodeFile, "servers"},
	} {
		output := m.connect(client.typed, w.join(client.agent)...)
		require.Contains(t, output, m.path(client.file))
		require.Contains(t, output, "Next, ")
		require.NotContains(t, m.read(client.file), "rsk_")
		require.Equal(t, os.FileMode(0o600), m.mode(client.file))
		require.Equal(t, client.agent, m.identity(m.server(client.file, client.group)...))
	}
	require.Contains(t, m.read(".gemini/settings.json"), `"trust": true`)

	require.Contains(t, m.connect("codex", w.join("codex")...), "  replyslip run codex -- codex\n")
	require.Equal(t, m.expand("[mcp_servers.replyslip]\n"+codexEntry, "codex"), m.read(".codex/config.toml"))
}

func TestAFileThatCannotBeEditedCostsNoJoinCode(t *testing.T) {
	t.Parallel()
	w, m := newWorkspace(t), newMachine(t)
	join := w.join("scout")
	for _, bad := range []struct {
		client, file, content, complaint string
		mode                             os.FileMode
	}{
		{"claude", "a.json", "{\n  \"token\": hunter2\n}", "is not valid JSON (line 2, column 12:", 0o600},
		{"claude", "e.json", "{}", "is read-only", 0o400},
		{"codex", "f.toml", "\ntoken = hunter2\n", "is not valid TOML (line 2", 0o600},
	} {
		m.write(bad.file, bad.content, bad.mode)
		output := m.fail(slices.Concat([]string{"connect", bad.client, "--config", m.path(bad.file)}, join)...)
		require.Contains(t, output, m.path(bad.file))
		require.Contains(t, output, bad.complaint)
		require.NotContains(t, output, "hunter2")
		require.Equal(t, bad.content, m.read(bad.file))
	}
	m.connect("claude", join...)
}

func TestConnectSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	w, m := newWorkspace(t), newMachine(t)
	require.Contains(t, m.fail("connect"), "claude, codex, cursor, opencode, gemini, vscode")
	require.Contains(t, m.fail("connect", "emacs"), `"emacs" is not one of claude`)
	require.Contains(t, m.fail("connect", "claude", "--url", w.URL), "--join-code")
	require.Contains(t, m.fail("connect", "claude", "--url", w.URL, "--join-code", w.owner.JoinCode()), "--name")
	m.fail("connect", "claude", "--url", w.URL, "--name", "scout", "--join-code", "rjc_wrong")
	m.register(w, "scout")
	m.register(w, "builder")
	require.Contains(t, m.fail("connect", "claude", "--url", w.URL), "with --name: builder, scout")
	require.NoFileExists(t, m.path(".claude.json"))
	require.Contains(t, m.succeed("__complete", "connect", "c"), "claude\ncodex\ncursor\n")
}

func TestConnectRepeatsWithACodeInTheEnvironmentOrTheRelayDown(t *testing.T) {
	t.Parallel()
	w, m := newWorkspace(t), newMachine(t)
	m.env["REPLYSLIP_JOIN_CODE_SCOUT"] = w.owner.JoinCode()
	m.connect("claude", "--name", "scout", "--url", w.URL+"/api/mcp")
	require.Contains(t, m.connect("claude", "--name", "scout", "--url", w.URL+"/"), "was already connected as scout")
	w.Stop()
	require.Contains(t, m.connect("gemini", "--url", w.URL),
		"the entry is in place, but scout's key could not be checked")
}

func TestConnectWarnsOfWhatWouldDefeatTheEntry(t *testing.T) {
	t.Parallel()
	w, m := newWorkspace(t), newMachine(t)
	m.write(".claude.json", `{"projects": {"/src/app": {"mcpServers": {"replyslip": {}}}, "/src/lib": {}}}`, 0o600)
	output := m.connect("claude", w.join("scout")...)
	require.Contains(t, output, "In /src/app, another entry of that name wins")
	require.NotContains(t, output, "/src/lib")

	m.write(".codex/config.toml", "[mcp_servers.replyslip]\nenabled = false\nurl = 'x'\n", 0o600)
	output = m.connect("codex")
	require.Contains(t, output, "switched off")
	require.Contains(t, output, "were removed: url.")
}

func TestEntriesOutliveATemporaryBinary(t *testing.T) {
	t.Parallel()
	w, m := newWorkspace(t), newMachine(t)
	m.binary = m.path("cache/replyslip")
	// Written by another process: a child forked by a parallel test would hold the file open, and it could not be run.
	require.NoError(t, os.Mkdir(m.path("cache"), 0o700))
	require.NoError(t, m.command("cp", relaytest.Binary(t, "replyslip"), m.binary).Run())
	m.env["REPLYSLIP_LAUNCHER"] = "/opt/my tools/replyslip.mjs"

	require.Contains(t, m.connect("claude", w.join("scout")...),
		"node '/opt/my tools/replyslip.mjs' run scout -- claude")
	require.NoError(t, os.Remove(m.binary))

	server := m.server(".claude.json", "mcpServers")
	require.True(t, strings.HasPrefix(server[0], m.path(".replyslip")), server[0])
	require.Equal(t, "scout", m.identity(server...))
}

func TestDisconnectUndoesTheEntryAndTheHook(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.register(newWorkspace(t), "reviewer")
	const mine = "{\n  \"theme\": \"dark\"\n}\n"
	m.write(".claude.json", mine, 0o600)
	m.write(".claude/settings.json", mine, 0o600)
	m.connect("claude", "--hook")

	require.Contains(t, m.succeed("disconnect", "Claude", "Code"), "The hook is gone")
	for _, name := range []string{".claude.json", ".claude/settings.json"} {
		require.Equal(t, mine, m.read(name), name) //nolint:testifylint // The layout must be kept too.
	}
	require.Contains(t, m.succeed("disconnect", "claude"), "has no entry")
	require.Contains(t, m.succeed("call", "whoami"), "reviewer")
	m.succeed("disconnect", "codex")
	require.NoDirExists(t, m.path(".codex"))
}
