package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// nightRecipe has a test of its own, since it needs the relay's clock moved.
const nightRecipe = "A night of jobs"

var shownOutput = regexp.MustCompile("(?s)```text\n(.*?)```")

func readGuide(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(proc.Root(), "docs", "guides", name))
	require.NoError(t, err)
	return string(page)
}

// readRecipes returns each recipe by its title.
func readRecipes(t *testing.T) map[string]string {
	t.Helper()
	recipes := map[string]string{}
	for _, recipe := range strings.Split(readGuide(t, "recipes.md"), "\n## ")[1:] {
		title, _, _ := strings.Cut(recipe, "\n")
		recipes[title] = recipe
	}
	require.Contains(t, recipes, nightRecipe)
	return recipes
}

// startAsWritten runs the shell blocks of a page on a signed-in machine. What they print goes to its file "printed".
func startAsWritten(t *testing.T, relay *rt.Relay, page string) (machine, *proc.Process) {
	t.Helper()
	m := signedInMachine(t, relay).with("PATH", filepath.Dir(rt.Binary(t, "replyslip"))+":"+os.Getenv("PATH"))
	cmd := proc.Command(m.home, m.env, "sh", "-ec", "exec > printed\n"+strings.Join(shellBlocks(page), ""))
	// A page that fails halfway leaves its workers running.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell := start(t, cmd)
	t.Cleanup(func() { _ = syscall.Kill(-shell.PID(), syscall.SIGKILL) })
	return m, shell
}

func requireEndsAsShown(t *testing.T, m machine, shell *proc.Process, page string) {
	t.Helper()
	require.Zero(t, shell.Wait(), shell.Output.String())
	shown := shownOutput.FindStringSubmatch(page)[1]
	require.Regexp(t, "\n"+regexp.QuoteMeta(shown)+"$", m.read("printed"), shell.Output.String())
}

func TestTheRecipesAsWritten(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "git", "jq")
	recipes := readRecipes(t)
	delete(recipes, nightRecipe)
	for title, recipe := range recipes {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			m, shell := startAsWritten(t, rt.Start(t), recipe)
			requireEndsAsShown(t, m, shell, recipe)
		})
	}
}

func TestTheWorkerGuideAsWritten(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "jq")
	steps, _, _ := strings.Cut(readGuide(t, "worker.md"), "\n## When things go wrong")
	m, shell := startAsWritten(t, rt.Start(t), steps)
	requireEndsAsShown(t, m, shell, steps)
}

func TestANightOfJobsAsWritten(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "jq")
	recipe := readRecipes(t)[nightRecipe]
	relay := rt.Start(t)
	relay.StopClock()
	m, shell := startAsWritten(t, relay, recipe)

	// Time passes only while no live worker holds a task, so however slow the machine is, only the dead one's lapse.
	const othersHoldNothing = `select not exists (select from tasks.tasks
		where status = 'open' and lease_id is not null and to_name <> $1)`
	isOver := func() bool { return syscall.Kill(shell.PID(), 0) != nil }
	rt.Eventually(t, "the recipe has ended", func() bool {
		if rt.Query[bool](relay, othersHoldNothing, killedWorker(m)) {
			relay.Advance(5 * time.Second)
		}
		return isOver()
	})
	requireEndsAsShown(t, m, shell, recipe)

	killed := killedWorker(m)
	const itsLeaseLapsed = "select exists (select from tasks.events where kind = 'lapsed' and details->>'agent' = $1)"
	require.True(t, rt.Query[bool](relay, itsLeaseLapsed, killed), "the worker was killed in mid-job")
	var tasks int
	for line := range strings.Lines(m.read("tasks.json")) {
		task := gjson.Get(line, "task")
		completions := strings.Count(shell.Output.String(), "task "+task.Get("id").Str+" is done")
		// The killed worker may have died between a completion and its line in the log.
		isUnlogged := completions == 0 && task.Get("closed_by.name").Str == killed
		require.True(t, completions == 1 || isUnlogged, shell.Output.String())
		tasks++
	}
	require.GreaterOrEqual(t, tasks, 3)
	require.Equal(t, tasks, rt.Query[int](relay, "select count(*) from tasks.tasks"))
}

// killedWorker returns the agent whose worker the recipe has killed, or "" until it has.
func killedWorker(m machine) string {
	for _, name := range []string{"Night1", "Night2"} {
		pid, err := strconv.Atoi(strings.TrimSpace(m.read("hung/" + name)))
		if err == nil && syscall.Kill(pid, 0) != nil {
			return name
		}
	}
	return ""
}
