package connect

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// configOf writes a client's config file, and returns the client and the file's path.
func configOf(t *testing.T, name, content string) (Client, string) {
	t.Helper()
	client, err := Find(name)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), filepath.Base(client.configFiles("")[0]))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return client, path
}

// removeFrom saves the removal, and returns it with the file's new text.
func removeFrom(t *testing.T, client Client, path string) (*Removal, string) {
	t.Helper()
	removal, err := client.PlanRemoval(path)
	require.NoError(t, err)
	require.NoError(t, removal.Save())
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return removal, string(content)
}

func TestARemovalGivesBackTheFileAsItWas(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ client, content string }{
		{"claude", `{"id": 12345678901234567890, "s": "\u00e9<"}`},
		{"claude", "{\n  \"projects\": {\"/a\": {\"mcpServers\": {\"replyslip\": {\"url\": \"x\"}}}}\n}\n"},
		{"cursor", "{\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {\"url\": \"x\"} // mine\r\n\t}\r\n}\r\n"},
		{"gemini", "\uFEFF{\n  \"theme\": \"dark\",\n}\n"},
		{"opencode", "// top\n{\n  \"model\": \"m\"\n}\n"},
		{"vscode", "{\n  \"servers\": {\n    // \"old\": {}\n  }\n}\n"},
		{"codex", ""},
		{"codex", "model = \"m\" # mine\n\n[mcp_servers.other]\ncommand = \"x\"\n"},
		{"codex", "model = \"m\"\r\n"},
	} {
		client, path := configOf(t, test.client, test.content)
		edit, err := client.Plan(path, "PROGRAM", "AGENT", Compact)
		require.NoError(t, err)
		require.NoError(t, edit.Save())

		removal, content := removeFrom(t, client, path)
		require.Equal(t, test.content, content)
		require.Equal(t, "AGENT", removal.Agent)
		require.Empty(t, removal.OwnSettings)
	}
}

func TestARemovalNamesTheUsersSettingsThatGoWithTheEntry(t *testing.T) {
	t.Parallel()
	const next = "# About the other.\n[mcp_servers.other]\ncommand = \"x\"\n"
	client, path := configOf(t, "codex",
		"[mcp_servers.replyslip]\n"+codexEntry+"timeout = 9\n[mcp_servers.replyslip.env]\nA = \"b\"\n"+next)
	removal, content := removeFrom(t, client, path)
	require.Equal(t, []string{"env", "timeout"}, removal.OwnSettings)
	require.Equal(t, next, content)
}

func TestARemovalLeavesAnEntryThatIsNotOurs(t *testing.T) {
	t.Parallel()
	for _, entry := range []string{`{"url": "x"}`, `{"command": "other", "args": ["--default", "x"]}`} {
		before := `{"mcpServers": {"replyslip": ` + entry + `}}`
		client, path := configOf(t, "claude", before)
		removal, content := removeFrom(t, client, path)
		require.True(t, removal.IsForeign)
		require.Equal(t, before, content)
	}
}
