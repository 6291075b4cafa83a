package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

var shownOutput = regexp.MustCompile("(?s)```text\n(.*?)```")

func TestTheRecipesAsWritten(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "git", "jq")
	page, err := os.ReadFile(filepath.Join(proc.Root(), "docs", "guides", "recipes.md"))
	require.NoError(t, err)
	recipes := strings.Split(string(page), "\n## ")[1:]
	require.NotEmpty(t, recipes)
	for _, recipe := range recipes {
		title, _, _ := strings.Cut(recipe, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			m := signedInMachine(t, rt.Start(t)).
				with("PATH", filepath.Dir(rt.Binary(t, "replyslip"))+":"+os.Getenv("PATH"))
			cmd := proc.Command(m.home, m.env, "sh", "-ec", "exec > printed\n"+strings.Join(shellBlocks(recipe), ""))
			// A recipe that fails halfway leaves its workers running.
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			shell := start(t, cmd)
			t.Cleanup(func() { _ = syscall.Kill(-shell.PID(), syscall.SIGKILL) })
			require.Zero(t, shell.Wait(), shell.Output.String())
			require.Regexp(t, "\n"+regexp.QuoteMeta(shownOutput.FindStringSubmatch(recipe)[1])+"$", m.read("printed"),
				shell.Output.String())
		})
	}
}
