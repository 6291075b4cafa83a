package oauth

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// client is a real terminal agent, and how its user sets it up.
type client struct {
	name string
	env  map[string]string
	// config is the file that has the relay's entry.
	config string
	// entry is that file's text. In it, URL is the relay's, MODEL is a model's, and KEY is the key's setting.
	entry string
	// keySetting takes the key.
	keySetting string
	// login signs in, and connect has the client list the relay's tools.
	login, connect []string
	// document is how the client's id starts where a server takes metadata documents. Without one, it always registers.
	document string
	// wrongKey is what connect says about a key that the relay does not know.
	wrongKey string
}

var clients = []client{
	{
		name: "claude",
		env: map[string]string{
			"DISABLE_AUTOUPDATER":                                  "1",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC":             "1",
			"CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
		},
		config:     ".claude.json",
		entry:      `{"mcpServers": {"relay": {"type": "http", "url": "URL" KEY}}}`,
		keySetting: `, "headers": {"Authorization": "Bearer %s"}`,
		login:      []string{"mcp", "login", "relay"},
		connect:    []string{"mcp", "list"},
		document:   "https://claude.ai/",
		wrongKey:   "This relay does not know that agent key",
	},
	{
		name:   "codex",
		config: ".codex/config.toml",
		entry: `model = "none"
model_provider = "none"
mcp_oauth_credentials_store = "file"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { daemon_auto_start = false, plugins = false, apps = false }
model_providers.none = { name = "None", base_url = "MODEL", request_max_retries = 0, stream_max_retries = 0 }

[mcp_servers.relay]
url = "URL"
required = true
startup_timeout_sec = 60
KEY`,
		keySetting: `http_headers = { Authorization = "Bearer %s" }`,
		login:      []string{"mcp", "login", "relay"},
		// Its mcp list sends no request. A turn connects first, and then fails for want of a model.
		connect:  []string{"exec", "--skip-git-repo-check", "Hello"},
		document: "https://chatgpt.com/",
		wrongKey: "Auth required",
	},
	{
		name: "opencode",
		env: map[string]string{
			"OPENCODE_DISABLE_AUTOUPDATE":      "1",
			"OPENCODE_DISABLE_MODELS_FETCH":    "1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
			"npm_config_offline":               "true",
		},
		config:     ".config/opencode/opencode.json",
		entry:      `{"mcp": {"relay": {"type": "remote", "url": "URL", "timeout": 60000 KEY}}}`,
		keySetting: `, "headers": {"Authorization": "Bearer %s"}`,
		login:      []string{"mcp", "auth", "relay"},
		connect:    []string{"mcp", "list"},
		wrongKey:   "needs authentication",
	},
}

// setUp returns a machine on which the client knows the site, and the client's path. The key may be empty.
func (c client) setUp(t *testing.T, s *site, key string) (machine, string) {
	t.Helper()
	m := newMachine(t, c.env)
	keySetting := ""
	if key != "" {
		keySetting = fmt.Sprintf(c.keySetting, key)
	}
	m.write(c.config, strings.NewReplacer("URL", s.mcpURL(), "KEY", keySetting, "MODEL", m.deadEnd).Replace(c.entry))
	return m, installed(t, "tests/clients/agents/node_modules/.bin/"+c.name)
}

// unknownLike returns a key of the same form, which no relay knows.
func unknownLike(key string) string { return "rsk_" + strings.Repeat("a", len(key)-len("rsk_")) }

func TestEachRealClientSignsInAndRefreshes(t *testing.T) {
	t.Parallel()
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			if c.document != "" {
				m, path := c.setUp(t, s, "")
				login := m.startInTerminal(path, c.login...)
				id := clientOf(t, login.await(authorizationRequest))
				login.stop()
				require.True(t, strings.HasPrefix(id, c.document), "the client's id is %s", id)
				// No test may fetch that document, so the client is made to register instead.
				s.hidesDocuments.Store(true)
			}
			m, path := c.setUp(t, s, "")
			b := signedInBrowser(t, s)
			connect := func() { m.run(path, c.connect...) }
			const listed = "200 POST /api/mcp/compact rso_ tools/list"

			login := m.startInTerminal(path, c.login...)
			b.open(login.await(authorizationRequest))
			b.approveAs("Coder")
			require.Zero(t, login.finish())
			require.Contains(t, s.during(connect), listed)

			s.expireToken(t)
			later := s.during(connect)
			require.Contains(t, later, refreshed)
			require.Contains(t, later, listed)
		})
	}
}

func TestAStaticKeyFaresTheSameWithOAuthOnAndOff(t *testing.T) {
	t.Parallel()
	for _, c := range clients {
		for _, oauth := range []string{"0", "1"} {
			t.Run(c.name+"/REPLYSLIP_OAUTH="+oauth, func(t *testing.T) {
				t.Parallel()
				s := newSite(t, rt.Settings{"REPLYSLIP_OAUTH": oauth})
				key := s.owner.Agent("Coder").Key

				m, path := c.setUp(t, s, key)
				m.run(path, c.connect...)
				require.Contains(t, s.traffic.String(), "200 POST /api/mcp/compact rsk_ tools/list")

				m, path = c.setUp(t, s, unknownLike(key))
				require.Contains(t, m.run(path, c.connect...), c.wrongKey)
				require.NotContains(t, s.traffic.String(), "/oauth/", "the client has turned to OAuth")
			})
		}
	}
}
