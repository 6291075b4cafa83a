package headless

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

var claude = Client{
	Name: "claude",
	Variables: []string{
		"ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*",
	},
	args:     []string{"-p", "--output-format", "json"},
	ownFlags: []string{"--output-format", "--input-format", "--json-schema"},
	forRun:   prepareClaude,
}

// prepareClaude lets Claude Code read the task's files and write its own, which it would otherwise ask about.
func prepareClaude(run Run) (Launch, error) {
	// With =, a flag takes one value, and that value cannot be read as a flag.
	args := []string{
		"--add-dir=" + run.InputDir,
		"--add-dir=" + run.OutputDir,
		// In a rule, an absolute path starts with two slashes.
		"--allowedTools=Edit(/" + filepath.ToSlash(run.OutputDir) + "/**)",
	}
	shape, ok := shapeOf(run.Schema, lenient)
	if ok {
		args = append(args, "--json-schema="+shape)
	}
	// Claude Code would take @PATH in a task's text for its user's wish to attach that file, and ask nobody.
	return Launch{Args: args, Env: []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}}, nil
}

var codex = Client{
	Name:      "codex",
	Variables: []string{"OPENAI_*", "CODEX_HOME", "CODEX_API_KEY"},
	args:      []string{"exec", "--json", "--skip-git-repo-check"},
	ownFlags:  []string{"--json", "--skip-git-repo-check", "--output-schema"},
	forRun:    prepareCodex,
}

// prepareCodex grants nothing. Codex's sandbox reads everywhere, and whether it writes is its user's choice.
func prepareCodex(run Run) (Launch, error) {
	shape, ok := shapeOf(run.Schema, strict)
	if !ok {
		return Launch{}, nil
	}
	path := filepath.Join(run.Dir, "shape.json")
	if err := os.WriteFile(path, []byte(shape), 0o600); err != nil {
		return Launch{}, fmt.Errorf("save the schema for codex: %w", err)
	}
	return Launch{Args: []string{"--output-schema=" + path}}, nil
}

const opencodePermissions = "OPENCODE_PERMISSION"

var opencode = Client{
	Name:      "opencode",
	Variables: []string{"OPENCODE_CONFIG*", opencodePermissions, "ANTHROPIC_*", "OPENAI_*"},
	args:      []string{"run", "--format", "json"},
	ownFlags:  []string{"--format"},
	forRun:    prepareOpencode,
}

// prepareOpencode lets opencode into the task's folders. It has no flag for a schema.
func prepareOpencode(run Run) (Launch, error) {
	if os.Getenv(opencodePermissions) != "" {
		return Launch{}, nil // The user's rules may forbid things, so they are never replaced.
	}
	folders := map[string]string{
		filepath.Join(run.InputDir, "*"):  "allow",
		filepath.Join(run.OutputDir, "*"): "allow",
	}
	rules, err := json.Marshal(map[string]any{"external_directory": folders})
	if err != nil {
		return Launch{}, fmt.Errorf("encode opencode's permissions: %w", err)
	}
	return Launch{Env: []string{opencodePermissions + "=" + string(rules)}}, nil
}
