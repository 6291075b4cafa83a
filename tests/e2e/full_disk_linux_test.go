package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// smallDisk is a tmpfs that only the test's own goroutine, and the programs that it starts, can see.
type smallDisk struct {
	t   *testing.T
	dir string
}

func mountSmallDisk(t *testing.T, sizeMiB int) smallDisk {
	t.Helper()
	dir := openDir(t)
	// A mount namespace belongs to a thread. This one is never unlocked, so both end with the test.
	runtime.LockOSThread()
	err := syscall.Unshare(syscall.CLONE_NEWNS)
	rt.Needs(t, err == nil, "the right to make a mount namespace, which root has")
	require.NoError(t, syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""))
	require.NoError(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "mode=755,size="+strconv.Itoa(sizeMiB)+"m"))
	t.Cleanup(func() { require.NoError(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return smallDisk{t, dir}
}

func (d smallDisk) serve() *exec.Cmd {
	return serveCommand(d.t, d.t.TempDir(), localPostgres(), "--data-dir", filepath.Join(d.dir, "relay"))
}

// fill takes all the free space, as another program might, until free is called.
func (d smallDisk) fill() (free func()) {
	d.t.Helper()
	file, err := os.CreateTemp(d.dir, "filler-")
	require.NoError(d.t, err)
	defer file.Close()
	_, err = io.Copy(file, rand.Reader)
	require.ErrorIs(d.t, err, syscall.ENOSPC)
	return func() { require.NoError(d.t, os.Remove(file.Name())) }
}

// awaitReserve waits until this many of the reserve's files are whole.
func (d smallDisk) awaitReserve(files int) {
	d.t.Helper()
	rt.Eventually(d.t, "the reserve has "+strconv.Itoa(files)+" files", func() bool {
		found, err := filepath.Glob(filepath.Join(d.dir, "relay", "postgres", "data", "reserve-for-*"))
		require.NoError(d.t, err)
		return len(found) == files
	})
}

func (d smallDisk) database() *rt.Relay {
	return databaseAt(d.t, "postgres://replyslip@/postgres?host="+filepath.Join(d.dir, "relay", "postgres", "data"))
}

// incompressible returns text that takes its full size in Postgres.
func incompressible(size int) string {
	random := make([]byte, size*3/4)
	_, _ = rand.Read(random) // documented never to fail
	return base64.StdEncoding.EncodeToString(random)
}

func TestServeStartsOnAFullDiskAndSaysWhatToDo(t *testing.T) {
	t.Parallel()
	disk := mountSmallDisk(t, 256)
	process, relay := awaitServing(t, disk.serve())
	owner := relay.SignIn("owner")
	planner, coder := owner.Agent("Planner"), owner.Agent("Coder")
	id := planner.Send(coder, anyObject)
	disk.awaitReserve(2)
	require.NotContains(t, process.Output.String(), "disk")
	require.Zero(t, process.Signal(syscall.SIGTERM))

	freeFirst := disk.fill()
	process, relay = awaitServing(t, disk.serve())
	require.Regexp(t, `(?s)has run out.*Free space on that disk`, process.Output.String())
	coder.Caller = coder.Via(relay)
	coder.Complete(id, `{"kept":true}`).OK()
	require.Zero(t, process.Signal(syscall.SIGTERM))

	// The reserve is spent, so this time only the operator can help.
	freeSecond := disk.fill()
	requireFailure(t, disk.serve(), "is full", "Free space on that disk", "Delete nothing in")

	freeFirst()
	freeSecond()
	_, relay = awaitServing(t, disk.serve())
	planner.Via(relay).Call("get_task", JSON{"id": id}).Has("task.result", `{"kept":true}`)
	disk.awaitReserve(2)
}

func TestADiskThatFillsUnderServeLeavesRoomToAnswerAndToStartAgain(t *testing.T) {
	t.Parallel()
	disk := mountSmallDisk(t, 256)
	process, relay := awaitServing(t, disk.serve())
	owner := relay.SignIn("owner")
	planner, coder := owner.Agent("Planner"), owner.Agent("Coder")
	first, second := planner.Send(coder, `{}`), planner.Send(coder, `{}`)
	disk.awaitReserve(2)

	// Postgres is idle, and the filler is done before the reserve is given up.
	require.NoError(t, syscall.Kill(process.PID(), syscall.SIGSTOP))
	disk.fill()
	require.NoError(t, syscall.Kill(process.PID(), syscall.SIGCONT))
	awaitOutput(t, process, `(?s)has run out.*Free space on that disk`)
	result := quoted(incompressible(500 << 10))
	coder.Complete(first, result).OK()
	disk.awaitReserve(1)

	process.Signal(syscall.SIGKILL)
	disk.fill()
	_, relay = awaitServing(t, disk.serve())
	planner.Via(relay).Call("get_task", JSON{"id": first}).OK().Has("task.status", `"done"`)
	coder.Caller = coder.Via(relay)
	coder.Complete(second, result).OK()
}

func TestTheWriteAheadLogFitsASmallDisk(t *testing.T) {
	t.Parallel()
	disk := mountSmallDisk(t, 256)
	_, relay := awaitServing(t, disk.serve())
	database := disk.database()
	database.Exec("create table churn (body text)")

	// This writes more to the log than the disk holds, and keeps little.
	body := incompressible(1 << 20)
	for range 80 {
		database.Exec("insert into churn select $1 from generate_series(1, 4)", body)
		database.Exec("truncate churn")
	}
	require.Zero(t, rt.Query[int](database, "select count(*) from churn"))
	relay.SignIn("owner")
}

func TestServeWithADatabaseElsewhereStartsOnAFullDisk(t *testing.T) {
	t.Parallel()
	disk := mountSmallDisk(t, 1)
	settings := rt.Settings{"DATABASE_URL": rt.NewDatabase(t)}
	process, _ := awaitServing(t, serveCommand(t, t.TempDir(), settings, "--data-dir", disk.dir))
	require.Zero(t, process.Signal(syscall.SIGTERM))

	disk.fill()
	process, relay := awaitServing(t, serveCommand(t, t.TempDir(), settings, "--data-dir", disk.dir))
	require.Contains(t, process.Output.String(), "free space on that disk")
	relay.SignIn("owner")
}

func TestABackupThatHasNoRoomLeavesNothingAndStopsAMigration(t *testing.T) {
	t.Parallel()
	disk := mountSmallDisk(t, 1)
	settings := rt.Defaults(t)
	command := func(args ...string) *exec.Cmd {
		return proc.Command(t.TempDir(), settings, rt.Binary(t, "replyslip"), args...)
	}
	oldRelay := filepath.Join(proc.Root(), "tests", "deploy", "testdata", "0.1.0", "backup.tar.gz")
	output, err := command("restore", oldRelay).CombinedOutput()
	require.NoError(t, err, string(output))
	// This leaves room for the backup, but not for the twentieth of the disk that it must spare.
	require.NoError(t, os.WriteFile(filepath.Join(disk.dir, "filler"), make([]byte, 980<<10), 0o600))

	folder := filepath.Join(disk.dir, "backups")
	requireFailure(t, serveCommand(t, t.TempDir(), settings, "--data-dir", disk.dir),
		"has no room for the backup", "Nothing was migrated", "REPLYSLIP_MIGRATION_BACKUPS=0")
	requireFailure(t, command("backup", filepath.Join(folder, "mine")), "has no room for the backup")
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Empty(t, left)

	settings["REPLYSLIP_MIGRATION_BACKUPS"] = "0"
	awaitServing(t, serveCommand(t, t.TempDir(), settings, "--data-dir", disk.dir))
}
