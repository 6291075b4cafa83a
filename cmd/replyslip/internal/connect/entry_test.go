package connect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	bridgeArgs = `["bridge", "--default", "AGENT"]`
	codexVars  = `"REPLYSLIP_AGENT", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"`
	codexEntry = `command = "PROGRAM"
args = ` + bridgeArgs + `
env_vars = [` + codexVars + `]
default_tools_approval_mode = "approve"
`
	oneLineEntry = `{"type": "stdio", "command": "PROGRAM", "args": ` + bridgeArgs + `}`
	newJSONFile  = `{
  "mcpServers": {
    "replyslip": {
      "type": "stdio",
      "command": "PROGRAM",
      "args": ` + bridgeArgs + `
    }
  }
}
`
)

// edits has config files before and after the entry for AGENT is put in.
var edits = []struct{ name, client, before, after string }{
	{"empty.json", "claude", "", newJSONFile},
	{"only-a-comment.json", "claude", "// mine\n", "// mine\n" + newJSONFile},
	{"null-group.json", "claude", "{\n  \"mcpServers\": null\n}\n", newJSONFile},
	{"one-line.json", "claude", `{"id": 12345678901234567890, "s": "\u00e9<"}`,
		`{"id": 12345678901234567890, "s": "\u00e9<", "mcpServers": {"replyslip": ` + oneLineEntry + `}}`},
	{"comments-and-tabs.json", "claude", `// top
{
	"z": 1, /* why */
	"mcpServers": {
		"other": {"url": "x"} // keep me here
	},
	"a": [1,2,],
}
// last, with no break`, `// top
{
	"z": 1, /* why */
	"mcpServers": {
		"other": {"url": "x"}, // keep me here
		"replyslip": {
			"type": "stdio",
			"command": "PROGRAM",
			"args": ` + bridgeArgs + `
		}
	},
	"a": [1,2,],
}
// last, with no break`},
	{"url-entry.json", "claude", `{
    "mcpServers": {
        "replyslip": {
            "type": "http",
            "url": "https://old.example.com/api/mcp",
            // ten minutes
            "timeout": 600000,
            "headers": {
                "Authorization": "Bearer rsk_old"
            },
        },
    },
}
`, `{
    "mcpServers": {
        "replyslip": {
            "type": "stdio",
            // ten minutes
            "timeout": 600000,
            "command": "PROGRAM",
            "args": ` + bridgeArgs + `,
        },
    },
}
`},
	{"url-last.json",
		"claude",
		`{"mcpServers": {"replyslip": {"type": "http", "command": "x", "args": [], "url": "y"}}}`,
		`{"mcpServers": {"replyslip": {"type": "stdio", "command": "PROGRAM", "args": ` + bridgeArgs + `}}}`},
	{"other-tables.toml", "codex", `# mine
notes = """
[mcp_servers.replyslip]
"""

[mcp_servers.other] # theirs
url = 'x'`, `# mine
notes = """
[mcp_servers.replyslip]
"""

[mcp_servers.other] # theirs
url = 'x'

[mcp_servers.replyslip]
` + codexEntry},
	{"url-entry.toml", "codex", `[ mcp_servers."replyslip" ]
  url = "https://old.example.com/api/mcp"
  env_vars = [
    "MINE", { name = "B", source = "local" },
  ]
  default_tools_approval_mode = "prompt" # my choice
[mcp_servers.replyslip.http_headers]
Authorization = "Bearer rsk_old"
[mcp_servers.replyslip.tools.whoami]
approval_mode = "approve"

# about the TUI
[tui]
`, `[ mcp_servers."replyslip" ]
  env_vars = ["MINE", { "name" = "B", "source" = "local" }, ` + codexVars + `]
  default_tools_approval_mode = "prompt" # my choice
  command = "PROGRAM"
  args = ` + bridgeArgs + `
[mcp_servers.replyslip.tools.whoami]
approval_mode = "approve"

# about the TUI
[tui]
`},
	{"dotted.toml", "codex", "[mcp_servers]\nreplyslip.url = 'x'\nother.url = 'y'\n",
		"[mcp_servers]" + strings.ReplaceAll("\n"+strings.TrimSpace(codexEntry), "\n",
			"\nreplyslip.") + "\nother.url = 'y'\n"},
	{"braces.toml", "codex", "[mcp_servers]\nreplyslip = { tool_timeout_sec = 9, url = 'x' } # mine\n",
		"[mcp_servers]\nreplyslip = { default_tools_approval_mode = \"approve\", " +
			"env_vars = [" + codexVars + "], args = " + bridgeArgs +
			", command = \"PROGRAM\", tool_timeout_sec = 9} # mine\n"},
}

// planEntry writes a config file, and plans the named client's entry in it.
func planEntry(t *testing.T, clientName, fileName, content string) *Edit {
	t.Helper()
	path := filepath.Join(t.TempDir(), fileName)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	target, err := Find(clientName)
	require.NoError(t, err)
	edit, err := target.Plan(path, "PROGRAM", "AGENT", Full)
	require.NoError(t, err)
	return edit
}

// asWindowsWritesIt gives a text of several lines a byte order mark and CRLF.
func asWindowsWritesIt(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }

func TestEditsChangeOnlyOurEntry(t *testing.T) {
	t.Parallel()
	for _, test := range edits {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			spellings := map[string]string{test.before: test.after}
			if strings.Contains(test.before, "\n") {
				spellings[asWindowsWritesIt(test.before)] = asWindowsWritesIt(test.after)
			}
			for before, after := range spellings {
				edit := planEntry(t, test.client, test.name, before)
				require.NoError(t, edit.Save())
				saved, err := os.ReadFile(edit.Path)
				require.NoError(t, err)
				require.Equal(t, after, string(saved))
				require.False(t, planEntry(t, test.client, test.name, after).Changed(), "a second time changes nothing")
			}
		})
	}
}

func TestAnEditSaysWhatItFound(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]Edit{
		`{}`: {},
		`{"mcpServers": {"replyslip": {"args": ["bridge", "--default", "scout"]}}}`: {Previous: "scout"},
		`{"mcpServers": {"replyslip": {"args": ["bridge", "--default"]}}}`:          {},

		`{"mcpServers": {"replyslip": {"headers": {}, "url": "x"}}}`: {Removed: []string{"url", "headers"}},

		`{"mcpServers": {"replyslip": {"enabled": false}}}`: {Disabled: true},
		`{"mcpServers": {"replyslip": {"disabled": true}}}`: {Disabled: true},

		`{"projects": {"/a": {"mcpServers": {"replyslip": {}}}, "/b": {}}}`: {OverriddenIn: []string{"/a"}},
	} {
		edit := planEntry(t, "claude", "config.json", content)
		want.File = edit.File
		require.Equal(t, want, *edit, content)
	}
}
