package deploy

import (
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
	"github.com/replyslip-go/replyslip/tests/release"
)

func TestServeBacksUpAnOldReleasesDataWhichThatReleaseServesAgain(t *testing.T) {
	t.Parallel()
	home := openHome(t)
	oldProgram := release.Get(t, release.First).Binary("replyslip")
	process, relay := startServe(t, proc.Command(home, ownPostgres(), oldProgram, serveArgs("data")...))
	relay.EarlierRelease = true
	owner := relay.SignIn("owner")
	planner, coder := owner.Agent("Planner"), owner.Agent("Coder")
	id := planner.Send(coder, anyObject)
	succeed(t, replyslip(t, home, nil, "backup", "of the running release", "--data-dir", "data"))
	require.Zero(t, process.Signal(syscall.SIGTERM))

	// A backup that cannot be saved stops the start.
	folder := filepath.Join(home, "data", "backups")
	require.NoError(t, os.WriteFile(folder, nil, 0o600))
	require.Contains(t, refusal(t, replyslip(t, home, ownPostgres(), serveArgs("data")...)), "Nothing was migrated")
	require.NoError(t, os.Remove(folder))

	require.NoError(t, os.Mkdir(folder, 0o700))
	const oldest, older = "before-migration-001-001-001.tar.gz", "before-migration-002-001-001.tar.gz"
	for _, name := range []string{oldest, older, "mine"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	keepTwo := with(ownPostgres(), rt.Settings{"REPLYSLIP_MIGRATION_BACKUPS": "2"})
	process, relay = startServe(t, replyslip(t, home, keepTwo, serveArgs("data")...))
	saved, err := process.Await(`Saved (\S+)`)
	require.NoError(t, err)
	left, err := filepath.Glob(filepath.Join(folder, "*"))
	require.NoError(t, err)
	require.Equal(t, []string{filepath.Join(folder, older), saved[1], filepath.Join(folder, "mine")}, left)
	coder.Via(relay).Call("complete_task", JSON{"id": id, "result": JSON{}}).OK()
	require.Zero(t, process.Signal(syscall.SIGTERM))

	// The way back, as the guide gives it.
	restore := []string{"restore", saved[1], "--data-dir", "data", "--reuse-bucket"}
	require.Contains(t, refusal(t, replyslip(t, home, ownPostgres(), restore...)), "has a database already")
	require.NoError(t, os.Rename(filepath.Join(home, "data", "postgres"), filepath.Join(home, "data", "migrated")))
	require.Contains(t, succeed(t, replyslip(t, home, ownPostgres(), restore...)), "To go back, start that release")
	_, relay = startServe(t, proc.Command(home, ownPostgres(), oldProgram, serveArgs("data")...))
	planner.Via(relay).Call("get_task", JSON{"id": id}).OK().Has("task.status", `"open"`)
}

// newestPostgres returns a folder with the programs of the Postgres that .ci/run installs.
// It is a copy, because the user that Postgres runs as under root may not be able to enter the checkout.
func newestPostgres(t *testing.T) string {
	t.Helper()
	installed := filepath.Join(proc.Root(), "bin", "postgres18")
	_, err := os.Stat(installed)
	rt.Needs(t, err == nil, "Postgres 18, where .ci/run installs it")
	folder := openHome(t)
	succeed(t, proc.Command(installed, nil, "cp", "-R", "-P", "bin", "lib", "share", folder))
	return filepath.Join(folder, "bin")
}

func TestServeSaysHowToMoveToAnotherPostgresAndThatWorks(t *testing.T) {
	t.Parallel()
	const dataDir = "the relay's data"
	home := openHome(t)
	newer := with(ownPostgres(), rt.Settings{"REPLYSLIP_POSTGRES_BIN": newestPostgres(t)})
	process, relay := startServe(t, replyslip(t, home, ownPostgres(), serveArgs(dataDir)...))
	held := populate(t, relay)
	uploader := relay.SignIn("uploader").Agent("Uploader")
	content := randomBytes(1 << 20)
	fileID := uploader.NewFile("random.bin", content)
	require.Zero(t, process.Signal(syscall.SIGTERM))
	oldVersion := read(t, home, dataDir, "postgres", "data", "PG_VERSION")
	rt.Needs(t, oldVersion != "18\n", "a Postgres other than 18 for the other tests")

	advice := refusal(t, replyslip(t, home, newer, serveArgs(dataDir)...))
	commands := regexp.MustCompile(`(?m)(^  \S.*\n)+`).FindString(advice)
	require.NotEmpty(t, commands, advice)
	succeed(t, proc.Command(home, newer, "sh", "-c", commands))
	require.Equal(t, "18\n", read(t, home, dataDir, "postgres", "data", "PG_VERSION"))

	process, relay = startServe(t, replyslip(t, home, newer, serveArgs(dataDir)...))
	require.NotContains(t, process.Output.String(), "backed up first")
	held.requireWorking(t, relay)
	requireDownload(t, uploader.Via(relay), fileID, content)
}
