package deploy

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

var keepDump = flag.Bool("keep-dump", false, "write this version's dump into testdata")

func postgresProgram(t *testing.T, name string, args ...string) string {
	t.Helper()
	path := filepath.Join(rt.PostgresBin(), name)
	_, err := os.Stat(path)
	rt.Needs(t, err == nil, name+" beside the tests' Postgres")
	return succeed(t, proc.Command(t.TempDir(), nil, path, args...))
}

// startUnderRoles runs the migration step and then the four binaries.
func (d database) startUnderRoles() *rt.Relay {
	d.t.Helper()
	d.setUp()
	log := &proc.Transcript{}
	for _, name := range proc.Services {
		d.settings[addressSetting(name)] = freeAddress(d.t)
	}
	for _, name := range proc.Services {
		d.settings["DATABASE_URL"] = d.as(name)
		d.settings["REPLYSLIP_LISTEN"] = d.settings[addressSetting(name)]
		cmd := proc.Command(d.t.TempDir(), d.settings, rt.Binary(d.t, "replyslip-"+name))
		_, err := background(d.t, cmd, log, syscall.SIGKILL).Await("msg=listening service=" + name)
		require.NoError(d.t, err)
	}
	return rt.At(d.t, "http://"+d.settings["REPLYSLIP_GATEWAY_ADDR"], log)
}

func addressSetting(service string) string { return "REPLYSLIP_" + strings.ToUpper(service) + "_ADDR" }

func TestDumpAndRestore(t *testing.T) {
	t.Parallel()
	original := newDatabase(t)
	contents := populate(t, original.startUnderRoles())
	file := filepath.Join(t.TempDir(), "backup.dump")
	postgresProgram(t, "pg_dump", "--format=custom", "--file", file, original.as("owner"))

	restored := newDatabase(t)
	postgresProgram(t, "pg_restore", "--no-owner", "--no-acl", "--exit-on-error",
		"--dbname", restored.as("owner"), file)
	contents.requireWorking(t, restored.startUnderRoles())

	if *keepDump {
		keepInTestdata(t, original, contents)
	}
}

// keepInTestdata saves a database as plain SQL under this version's name, with the list of what it holds.
func keepInTestdata(t *testing.T, db database, held contents) {
	t.Helper()
	script := postgresProgram(t, "pg_dump", "--no-owner", "--no-acl", "--inserts", db.as("owner"))
	// This drops comments, psql's own commands, the settings that older servers lack, and empty lines.
	script = regexp.MustCompile(`(?m)^(--.*|\\.*|SET \w+_timeout.*|)\n`).ReplaceAllString(script, "")
	listing, err := json.MarshalIndent(held, "", "  ")
	require.NoError(t, err)
	dir := filepath.Join("testdata", service.Version)
	require.NoError(t, os.MkdirAll(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dump.sql"), []byte(script), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "contents.json"), append(listing, '\n'), 0o644))
	archive := succeed(t, replyslip(t, t.TempDir(), db.ownerSettings(), "backup", "-"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, keptBackup), []byte(archive), 0o644))
}

func TestUpgradeFromEachKeptDump(t *testing.T) {
	t.Parallel()
	versions, err := os.ReadDir("testdata")
	require.NoError(t, err)
	require.NotEmpty(t, versions)
	for _, version := range versions {
		t.Run(version.Name(), func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t)
			_, err := connect(t, db.as("owner")).Exec(t.Context(), read(t, "testdata", version.Name(), "dump.sql"))
			require.NoError(t, err)
			var kept contents
			require.NoError(t, json.Unmarshal([]byte(read(t, "testdata", version.Name(), "contents.json")), &kept))
			kept.requireWorking(t, db.startUnderRoles())
			requireStorageAddsUp(t, db)
		})
	}
}

// requireStorageAddsUp checks that the rows of an older release count toward their workspaces' stored bytes.
func requireStorageAddsUp(t *testing.T, db database) {
	t.Helper()
	var counted, stored int64
	err := connect(t, db.as("owner")).QueryRow(t.Context(), `select
		(select sum(bytes) from tasks.storage),
		(select sum(tasks.task_bytes(t)) from tasks.tasks t)
			+ (select sum(tasks.message_bytes(body)) from tasks.messages)`,
	).Scan(&counted, &stored)
	require.NoError(t, err)
	require.Positive(t, stored)
	require.Equal(t, stored, counted)
}
