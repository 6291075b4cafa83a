package deploy

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
	"github.com/replyslip-go/replyslip/tests/seaweed"
)

// keptBackup is beside each release's dump in testdata.
const keptBackup = "backup.tar.gz"

// openHome returns a folder that Postgres's user can pass through when the tests run as root.
func openHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	require.NoError(t, os.Chmod(filepath.Dir(home), 0o755))
	return home
}

func with(settings, more rt.Settings) rt.Settings {
	both := maps.Clone(settings)
	maps.Copy(both, more)
	return both
}

// ownPostgres is the settings of a serve that starts its own Postgres.
func ownPostgres() rt.Settings {
	return rt.Settings{"REPLYSLIP_POSTGRES_BIN": rt.PostgresBin(), "REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS": "1"}
}

func (d database) ownerSettings() rt.Settings {
	return with(d.settings, rt.Settings{"DATABASE_URL": d.as("owner")})
}

func replyslip(t *testing.T, home string, settings rt.Settings, args ...string) *exec.Cmd {
	t.Helper()
	return proc.Command(home, settings, rt.Binary(t, "replyslip"), args...)
}

func serveArgs(dataDir string) []string {
	return []string{"serve", "--listen", "127.0.0.1:0", "--data-dir", dataDir}
}

func startServe(t *testing.T, cmd *exec.Cmd) (*proc.Process, *rt.Relay) {
	t.Helper()
	process := background(t, cmd, &proc.Transcript{}, syscall.SIGTERM)
	url, err := process.Await(`running at (\S+)\n`)
	require.NoError(t, err)
	return process, rt.At(t, url[1], process.Output)
}

func randomBytes(size int) string {
	content := make([]byte, size)
	_, _ = rand.Read(content)
	return string(content)
}

func requireDownload(t *testing.T, caller rt.Caller, id, want string) {
	t.Helper()
	if caller.Download(id).OK().Text != want {
		t.Fatalf("the file %s has changed", id)
	}
}

// workload sends and completes tasks, and lists those whose completion the relay has acknowledged.
type workload struct {
	mu        sync.Mutex
	completed []string
	stop      func()
}

func startWorkload(t *testing.T, sender, recipient rt.Agent) *workload {
	t.Helper()
	var (
		work    workload
		clients sync.WaitGroup
		stopped = make(chan struct{})
	)
	for range 4 {
		clients.Go(func() {
			for {
				select {
				case <-stopped:
					return
				default:
					work.cycle(sender, recipient)
				}
			}
		})
	}
	work.stop = sync.OnceFunc(func() {
		close(stopped)
		clients.Wait()
	})
	t.Cleanup(work.stop)
	return &work
}

func (w *workload) cycle(sender, recipient rt.Agent) {
	id := sender.Send(recipient, anyObject)
	recipient.Complete(id, exactResult).OK()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.completed = append(w.completed, id)
}

func (w *workload) acknowledged() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.completed
}

func TestABackupUnderLoadHasAllThatWasAcknowledged(t *testing.T) {
	t.Parallel()
	home := openHome(t)
	_, relay := startServe(t, replyslip(t, home, ownPostgres(), serveArgs("live data")...))
	held := populate(t, relay)
	owner := relay.SignIn("busy")
	sender, recipient := owner.Agent("Sender"), owner.Agent("Recipient")
	content := randomBytes(3 << 20)
	fileID := sender.NewFile("random.bin", content)
	work := startWorkload(t, sender, recipient)
	rt.Eventually(t, "the load runs", func() bool { return len(work.acknowledged()) >= 40 })

	acknowledged := work.acknowledged()
	backup := background(t, replyslip(t, home, nil, "backup", "~/my backup", "--data-dir", "live data"),
		&proc.Transcript{}, syscall.SIGKILL)
	require.Zero(t, backup.Wait(), backup.Output.String())
	work.stop()
	saved, err := os.Stat(filepath.Join(home, "my backup"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), saved.Mode())
	key := read(t, home, "live data", "secrets", "ENCRYPTION_KEY")
	require.NotContains(t, backup.Output.String(), key)

	requireRestored := func(restored *rt.Relay) {
		for _, id := range acknowledged {
			reply := sender.Via(restored).Call("get_task", JSON{"id": id}).OK()
			require.Equal(t, exactResult, reply.Get("task.result").Raw)
		}
		requireDownload(t, sender.Via(restored), fileID, content)
		held.requireWorking(t, restored)
	}
	succeed(t, replyslip(t, home, ownPostgres(), "restore", "my backup", "--data-dir", "copy"))
	_, restored := startServe(t, replyslip(t, home, ownPostgres(), serveArgs("copy")...))
	requireRestored(restored)

	// Another Postgres, whose owner is no superuser, under the services' roles.
	db := newDatabase(t)
	require.Contains(t, refusal(t, replyslip(t, home, db.ownerSettings(), "restore", "my backup")),
		"ENCRYPTION_KEY is not the key")
	db.settings["ENCRYPTION_KEY"] = key
	succeed(t, replyslip(t, home, db.ownerSettings(), "restore", "my backup"))
	requireRestored(db.startUnderRoles())

	require.Contains(t, refusal(t, replyslip(t, home, db.ownerSettings(), "restore", "my backup")), "is not empty")
	require.Contains(t, refusal(t, replyslip(t, home, nil, "restore", "my backup", "--data-dir", "copy")), "is in use")
	asService := with(db.settings, rt.Settings{"DATABASE_URL": db.as("tasks")})
	require.Contains(t, refusal(t, replyslip(t, home, asService, "backup", "other")), "the database's owner")
	wrongKey := with(db.ownerSettings(), rt.Settings{"ENCRYPTION_KEY": strings.Repeat("A", 43) + "="})
	require.Contains(t, refusal(t, replyslip(t, home, wrongKey, "backup", "other")), "ENCRYPTION_KEY is not the key")
	require.NoFileExists(t, filepath.Join(home, "other"))
}

// tableRows returns every table's rows, but for those of the tables that a backup leaves out.
func tableRows(t *testing.T, db database) map[string]string {
	t.Helper()
	var rows map[string]string
	err := connect(t, db.as("owner")).QueryRow(t.Context(), `
		select json_object_agg(oid::regclass,
			query_to_xml(format('select t::text from %s t order by 1', oid::regclass), true, false, '')::text)
		from pg_class
		where relnamespace::regnamespace::text in ('auth', 'tasks', 'wakes')
			and relkind in ('r', 'p', 'm') and relpersistence = 'p' and relname <> 'migrations'`).Scan(&rows)
	require.NoError(t, err)
	return rows
}

// definitions returns pg_dump's description of the schemas, without its comments and commands.
func definitions(t *testing.T, db database) []string {
	t.Helper()
	script := postgresProgram(t, "pg_dump", "--no-owner", "--no-acl", "--schema-only", db.as("owner"))
	var lines []string
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(line, "--") && !strings.HasPrefix(line, `\`) {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestARestoreRepeatsEveryRowAndDefinition(t *testing.T) {
	t.Parallel()
	original, restored := newDatabase(t), newDatabase(t)
	// The relay stops as the subtest ends, so that the rows stand still.
	t.Run("populate", func(t *testing.T) {
		relay := rt.Start(t, original.ownerSettings())
		populate(t, relay)
		relay.SignIn("host").Agent("Uploader").NewFile("notes.txt", "tab\t, line\n, \\. and \x00")
	})
	const nextRun = "select nextval(pg_get_serial_sequence('tasks.schedule_runs', 'position'))"
	var before, after int64
	require.NoError(t, connect(t, original.as("owner")).QueryRow(t.Context(), nextRun).Scan(&before))

	restore := replyslip(t, t.TempDir(), restored.ownerSettings(), "restore", "-")
	restore.Stdin = strings.NewReader(succeed(t, replyslip(t, t.TempDir(), original.ownerSettings(), "backup", "-")))
	succeed(t, restore)
	require.Equal(t, tableRows(t, original), tableRows(t, restored))
	require.Equal(t, definitions(t, original), definitions(t, restored))
	require.NoError(t, connect(t, restored.as("owner")).QueryRow(t.Context(), nextRun).Scan(&after))
	require.Equal(t, before+1, after)
}

func TestEachKeptBackupIsRestored(t *testing.T) {
	t.Parallel()
	versions, err := os.ReadDir("testdata")
	require.NoError(t, err)
	for _, version := range versions {
		db := newDatabase(t)
		restore := replyslip(t, t.TempDir(), db.ownerSettings(), "restore", "-")
		restore.Stdin = strings.NewReader(read(t, "testdata", version.Name(), keptBackup))
		succeed(t, restore)
		var kept contents
		require.NoError(t, json.Unmarshal([]byte(read(t, "testdata", version.Name(), "contents.json")), &kept))
		kept.requireWorking(t, db.startUnderRoles())
	}
}

func TestAFailedRestoreLeavesNoDataDirectory(t *testing.T) {
	t.Parallel()
	home := openHome(t)
	whole := read(t, "testdata", "0.1.0", keptBackup)
	start := whole[:len(whole)-100]
	cutShort := replyslip(t, home, ownPostgres(), "restore", "-", "--data-dir", "data")
	cutShort.Stdin = strings.NewReader(start)
	require.Contains(t, refusal(t, cutShort), "cut short or damaged")
	require.NoDirExists(t, filepath.Join(home, "data"))

	// This one waits for the rest of its input, and so is interrupted in mid-restore.
	stalled := replyslip(t, home, ownPostgres(), "restore", "-", "--data-dir", "data")
	input, err := stalled.StdinPipe()
	require.NoError(t, err)
	process := background(t, stalled, &proc.Transcript{}, syscall.SIGKILL)
	_, err = io.WriteString(input, whole)
	require.NoError(t, err)
	rt.Eventually(t, "its Postgres starts", func() bool {
		_, err := os.Stat(filepath.Join(home, "data", "postgres-restoring", "data", "postmaster.pid"))
		return err == nil
	})
	require.Equal(t, 1, process.Signal(syscall.SIGINT))
	require.Contains(t, process.Output.String(), "nothing was restored")
	require.NoDirExists(t, filepath.Join(home, "data"))
}

func TestServeMakesNoEmptyRelayWhereARestoreHasNotFinished(t *testing.T) {
	t.Parallel()
	home := openHome(t)
	for _, folder := range []string{"postgres-restoring", "postgres-migrated", "postgres-15"} {
		dataDir := "with " + folder
		require.NoError(t, os.MkdirAll(filepath.Join(home, dataDir, folder), 0o711))
		require.Contains(t, refusal(t, replyslip(t, home, ownPostgres(), serveArgs(dataDir)...)), "has not finished")
		require.NoDirExists(t, filepath.Join(home, dataDir, "postgres"))
	}

	again := replyslip(t, home, ownPostgres(), "restore", "-", "--data-dir", "with postgres-restoring")
	again.Stdin = strings.NewReader(read(t, "testdata", "0.1.0", keptBackup))
	succeed(t, again)
}

func TestComposeBacksUpAndRestoresAsTheGuideSays(t *testing.T) {
	t.Parallel()
	shell := rt.Settings{"REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS": "1"}
	old := newStack(t, readCompose(t, shell), nil)
	old.up("gateway")
	held := populate(t, rt.At(t, "http://"+old.addresses["gateway:3000"], old.log))
	archive := succeed(t, old.command("backup", nil))

	extract := proc.Command(t.TempDir(), nil, "tar", "-xzOf", "-", "secrets/ENCRYPTION_KEY")
	extract.Stdin = strings.NewReader(archive)
	shell["ENCRYPTION_KEY"] = succeed(t, extract)
	t.Run("on new volumes", func(t *testing.T) {
		fresh := newStack(t, readCompose(t, shell), nil)
		fresh.up("postgres")
		restore := fresh.command("backup", nil, "replyslip", "restore", "-")
		restore.Stdin = strings.NewReader(archive)
		succeed(t, restore)
		fresh.up("gateway")
		held.requireWorking(t, rt.At(t, "http://"+fresh.addresses["gateway:3000"], fresh.log))
	})
}

// expire has the sweeper discard a file, and returns once it has.
func expire(t *testing.T, relay *rt.Relay, fileID string) {
	t.Helper()
	relay.Exec("update tasks.files set sweep_at = '2000-01-01' where id = $1", fileID)
	const isReady = "select exists (select from tasks.files where id = $1 and state = 'ready')"
	rt.Eventually(t, "the file is discarded", func() bool { return !rt.Query[bool](relay, isReady, fileID) })
}

func TestABackupHoldsTheBucketsFilesAndARestoreSharesNone(t *testing.T) {
	t.Parallel()
	_, err := seaweed.Program()
	rt.Needs(t, err == nil, "SeaweedFS")
	store, err := seaweed.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(store.Stop)
	inBucket := rt.Settings{"REPLYSLIP_FILES_URL": store.FilesURL()}
	noBucket := rt.Settings{"REPLYSLIP_FILES_URL": ""}
	home := t.TempDir()
	settings := with(rt.Defaults(t), inBucket)
	live := rt.Start(t, settings)
	agent := live.SignIn("owner").Agent("Uploader")
	files := map[string]string{}
	var ids []string
	for _, content := range []string{randomBytes(6 << 20), "swept in mid-backup", "swept after it", ""} {
		ids = append(ids, agent.NewFile("file.bin", content))
		files[ids[len(ids)-1]] = content
	}

	// While nobody reads its output, the backup stands still in the first file.
	backup := replyslip(t, home, settings, "backup", "-")
	output, err := backup.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, backup.Start())
	t.Cleanup(func() { _ = backup.Process.Kill() })
	var archive bytes.Buffer
	_, err = io.CopyN(&archive, output, 1)
	require.NoError(t, err)
	// Once the second is discarded, the sweeper has had its turn to delete the first.
	expire(t, live, ids[1])
	expire(t, live, ids[2])
	_, err = io.Copy(&archive, output)
	require.NoError(t, err)
	require.NoError(t, backup.Wait())
	require.NoError(t, os.WriteFile(filepath.Join(home, "whole"), archive.Bytes(), 0o600))

	for _, target := range []rt.Settings{noBucket, inBucket} {
		target = with(rt.Defaults(t), target)
		succeed(t, replyslip(t, home, target, "restore", "whole"))
		restored := rt.Start(t, target)
		for id, content := range files {
			requireDownload(t, agent.Via(restored), id, content)
		}
		expire(t, restored, ids[0])
		rt.Eventually(t, "the copy has deleted its file", func() bool {
			return rt.Query[int](restored, "select count(*) from tasks.files where id = $1", ids[0]) == 0
		})
		requireDownload(t, agent.Caller, ids[0], files[ids[0]])
	}

	require.Contains(t, refusal(t, replyslip(t, home, with(settings, noBucket), "backup", "part")),
		"the relay has files in s3://files/relay")
	succeed(t, replyslip(t, home, settings, "backup", "part", "--without-bucket"))
	heir := with(rt.Defaults(t), inBucket)
	require.Contains(t, refusal(t, replyslip(t, home, heir, "restore", "part")), "--reuse-bucket")
	succeed(t, replyslip(t, home, heir, "restore", "part", "--reuse-bucket"))
	requireDownload(t, agent.Via(rt.Start(t, heir)), ids[0], files[ids[0]])

	live.Exec("update tasks.files set store_key = gen_random_uuid() where id = $1", ids[0])
	require.Contains(t, refusal(t, replyslip(t, home, settings, "backup", "lacking")), "has lost: "+ids[0]+"\n")
	report := succeed(t, replyslip(t, home, with(rt.Defaults(t), noBucket), "restore", "lacking"))
	require.Contains(t, report, "before the backup: "+ids[0]+".")
}
