package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

var yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")

func workflowOfTheGuide(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(proc.Root(), "docs", "guides", "ci.md"))
	require.NoError(t, err)
	return string(yamlBlock.FindSubmatch(page)[1])
}

func TestActionlintAcceptsTheWorkflow(t *testing.T) {
	t.Parallel()
	program := cmp.Or(os.Getenv("ACTIONLINT"), filepath.Join(proc.Root(), "bin", "actionlint", "bin", "actionlint"))
	_, err := os.Stat(program)
	rt.Needs(t, err == nil, "actionlint; set ACTIONLINT to the path of its program")
	m := machine{t: t, home: t.TempDir()}
	workflow := m.write("review.yml", workflowOfTheGuide(t))
	// The linters that it would find on PATH differ between machines.
	m.finish(proc.Command(m.home, nil, program, "-shellcheck=", "-pyflakes=", workflow)).exits(0)
}

// workflowStep is a step of a GitHub Actions job.
type workflowStep struct {
	Run string
	Env map[string]string
}

// runStep runs a step as GitHub does with shell: bash. It gives each expression in env its value.
func runStep(m machine, step workflowStep, expressions map[string]string) outcome {
	m.t.Helper()
	env := rt.Settings{"RUNNER_TEMP": m.t.TempDir()}
	for name, expression := range step.Env {
		require.Contains(m.t, expressions, expression)
		env[name] = expressions[expression]
	}
	script := m.write("step.sh", step.Run)
	return m.finish(proc.Command(m.home, env, "bash", "--noprofile", "--norc", "-eo", "pipefail", script))
}

// mergeCommit leaves a repository as actions/checkout does for a pull request, which here tries to hide its change.
const mergeCommit = `
git init -q -b main && git config user.name Author && git config user.email author@example.com
git commit -q --allow-empty -m start
git checkout -q -b change
echo 'the change' > new.txt && echo '* -diff' > .gitattributes
git add new.txt .gitattributes && git commit -q -m change
git checkout -q main
echo 'already merged' > other.txt && git add other.txt && git commit -q -m other
git merge -q --no-edit change`

func TestTheWorkflowGatesAPullRequest(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "bash", "curl", "git", "jq", "node")
	var workflow struct {
		Jobs map[string]struct{ Steps []workflowStep }
	}
	require.NoError(t, yaml.Unmarshal([]byte(workflowOfTheGuide(t)), &workflow))
	step := workflow.Jobs["review"].Steps[1]
	require.NotContains(t, step.Run, "${{")

	relay := rt.Start(t, offeringCLI(t))
	owner := signedInMachine(t, relay)
	owner.run("agent", "add", "CI", "Reviewer").exits(0)
	owner.write("verdict", "approve")
	owner.start("work", "--as", "Reviewer", "--", "sh", "-c",
		`cat > task.json; cp "$REPLYSLIP_INPUT_DIR/change.diff" .
		echo '{"verdict":"'$(cat verdict)'","reason":"why"}'`)
	runner := machine{t: t, home: t.TempDir()}
	runner.shell(mergeCommit).exits(0)
	const title = `@verdict.json "quoted" $(echo expanded)`
	expressions := map[string]string{
		"${{ vars.REPLYSLIP_URL }}":               relay.URL,
		"${{ secrets.REPLYSLIP_API_KEY }}":        owner.newKey("CI"),
		"${{ github.event.pull_request.number }}": "7",
		"${{ github.event.pull_request.title }}":  title,
	}

	runStep(runner, step, expressions).exits(0, `{"verdict":"approve","reason":"why"}`)
	require.Equal(t, title, gjson.Get(owner.read("task.json"), "task.input.title").Str)
	require.Contains(t, owner.read("change.diff"), "+the change")
	require.NotContains(t, owner.read("change.diff"), "already merged")

	owner.write("verdict", "reject")
	runStep(runner, step, expressions).exits(5, `/verdict is "reject", not "approve"`)
	expressions["${{ secrets.REPLYSLIP_API_KEY }}"] = ""
	runStep(runner, step, expressions).exits(1, "from a fork")
}
