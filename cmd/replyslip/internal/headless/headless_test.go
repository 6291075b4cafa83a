package headless

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func installed(t *testing.T, name string) *Client {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o700))
	t.Setenv("PATH", dir)
	client, err := Find(" " + strings.ToUpper(name))
	require.NoError(t, err)
	return client
}

func TestTheUsersFlagsFollowTheClientsOwn(t *testing.T) {
	argv, err := installed(t, "codex").Command([]string{"--sandbox", "workspace-write"})
	require.NoError(t, err)
	require.Equal(t, strings.Fields("codex exec --json --skip-git-repo-check --sandbox workspace-write"), argv)
}

func TestArgumentsThatAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"claude --dangerously-skip-permissions":            "never runs claude with",
		"claude --allow-dangerously-skip-permissions":      "never runs",
		"claude --permission-mode bypassPermissions":       "never runs",
		"codex --dangerously-bypass-approvals-and-sandbox": "never runs",
		"codex --yolo":                  "never runs",
		"codex -sdanger-full-access":    "never runs",
		"opencode --auto=true":          "never runs",
		"claude --output-format=text":   "leave out --output-format",
		"claude claude -p":              `"claude" is none`,
		"claude --model opus -- prompt": "a second --",
	} {
		words := strings.Fields(line)
		_, err := installed(t, words[0]).Command(words[1:])
		require.ErrorContains(t, err, want, line)
	}
	_, err := installed(t, "claude").Command([]string{"--autocompact", "auto"})
	require.NoError(t, err)
}

func TestAClientThatIsUnknownOrMissingIsNamed(t *testing.T) {
	_, err := Find("gemini")
	require.ErrorContains(t, err, "claude, codex, opencode")
	installed(t, "claude")
	_, err = codex.Command(nil)
	require.ErrorContains(t, err, "--client codex needs that program installed")
}

func TestTheUsersPermissionsForOpencodeAreKept(t *testing.T) {
	t.Setenv(opencodePermissions, `{"bash":"deny"}`)
	launch, err := opencode.Prepare(Run{Dir: "/tmp/run"})
	require.NoError(t, err)
	require.Empty(t, launch.Env)
}

func TestOnlyALimitMeansBusy(t *testing.T) {
	for failure, want := range map[string]bool{
		"exceeded retry limit, last status: 429 Too Many Requests": true,
		"You've hit your weekly limit · resets 5pm":                true,
		`{"type":"overloaded_error"}`:                              true,
		"Invalid API key · Please run /login":                      false,
		"Prompt is too long: 214290 tokens exceed the limit":       false,
	} {
		require.Equal(t, want, IsBusy(failure), failure)
	}
}

func TestAShapeKeepsTheOrderAndDropsWhatAClientMayRefuse(t *testing.T) {
	const schema = `{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "description": "--help",
		"$defs": {"Line": {"type": "integer", "minimum": 1}},
		"type": "object", "required": ["why", "lines", "verdict", "description"],
		"properties": {
			"why": {"type": "string", "pattern": "(?P<word>\\w+)", "format": "prose"},
			"lines": {"type": "array", "items": {"$ref": "#/$defs/Line", "title": "Line"}},
			"verdict": {"enum": ["approve", "reject"]},
			"description": {"anyOf": [{"type": "integer", "const": 12345678901234567890}, {"type": "null"}]}
		}
	}`
	const rest = `"properties":{"why":{"type":"string"},"lines":{"items":{"type":"integer"},"type":"array"},` +
		`"verdict":{"enum":["approve","reject"],"type":"string"},` +
		`"description":{"anyOf":[{"enum":[12345678901234567890],"type":"integer"},{"type":"null"}]}},` +
		`"required":["why","lines","verdict","description"],"type":"object"}`
	shapes := map[strictness]string{lenient: "{" + rest, strict: `{"additionalProperties":false,` + rest}
	for level, want := range shapes {
		shape, ok := shapeOf([]byte(schema), level)
		require.True(t, ok)
		require.Equal(t, want, shape)
	}
}

func withProperty(schema string) string {
	return fmt.Sprintf(`{"type":"object","required":["a"],"properties":{"a":%s},`+
		`"$defs":{"Loop":{"$ref":"#/$defs/Loop"},"Tree":{"type":"array","items":{"$ref":"#/$defs/Tree"}}}}`, schema)
}

func TestSchemasThatOnlyThePromptCarries(t *testing.T) {
	for _, schema := range []string{
		`{}`, `true`, `null`, `{"type":"string"}`, `{"type":"array","items":{"type":"string"}}`,
		`{"type":["object","null"]}`, `{"type":"OBJECT"}`, `{"anyOf":[{"type":"object"}]}`,
		`{"name":"wrapped","schema":{"type":"object"}}`,
		`{"type":"object","properties":{"a b":{"type":"string"}}}`,
		`{"type":"object","patternProperties":{"^x":{}},"additionalProperties":false}`,
		withProperty(`{"type":"string","nullable":true}`),
		withProperty(`{"type":"array","items":[{"type":"string"}]}`),
		withProperty(`{"$ref":"#/$defs/Loop"}`),
		withProperty(`{"$ref":"#/$defs/Tree"}`),
		withProperty(`{"$ref":"#"}`),
		withProperty(`{"const":"` + strings.Repeat("x", maxShapeBytes) + `"}`),
	} {
		for _, level := range []strictness{lenient, strict} {
			_, ok := shapeOf([]byte(schema), level)
			require.False(t, ok, schema)
		}
	}
}

func TestSchemasThatAreNotStrict(t *testing.T) {
	for _, schema := range []string{
		`{"type":"object"}`,
		`{"type":"object","properties":{"optional":{"type":"string"}}}`,
		`{"type":"object","required":["a"],"properties":{"a":{"type":"string"}},"additionalProperties":true}`,
		withProperty(`{}`),
		withProperty(`{"type":"array"}`),
		withProperty(`{"enum":["a",null]}`),
	} {
		_, ok := shapeOf([]byte(schema), strict)
		require.False(t, ok, schema)
		_, ok = shapeOf([]byte(schema), lenient)
		require.True(t, ok, schema)
	}
}
