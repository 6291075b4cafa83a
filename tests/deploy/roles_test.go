package deploy

import (
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/network"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

var schemaOf = map[string]string{"auth": "auth", "tasks": "tasks", "dispatcher": "wakes"}

// database belongs to a role that is no superuser, as on a managed Postgres.
type database struct {
	t        *testing.T
	settings rt.Settings
	url      url.URL
}

func newDatabase(t *testing.T) database {
	t.Helper()
	settings := rt.Defaults(t)
	parsed, err := url.Parse(settings["DATABASE_URL"])
	require.NoError(t, err)
	name := strings.TrimPrefix(parsed.Path, "/")
	handOver := fmt.Sprintf("create role %[1]s_owner login createrole; alter database %[1]s owner to %[1]s_owner", name)
	_, err = connect(t, parsed.String()).Exec(t.Context(), handOver)
	require.NoError(t, err)
	return database{t: t, settings: settings, url: *parsed}
}

func connect(t *testing.T, databaseURL string) *pgx.Conn {
	t.Helper()
	network.RequireDatabaseHost(t, databaseURL)
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

// as returns the URL for "owner" or a service.
func (d database) as(who string) string {
	d.url.User = url.UserPassword(d.url.Path[1:]+"_"+who, "it's a {role} p@ssword")
	return d.url.String()
}

func (d database) setUp() {
	d.t.Helper()
	settings := rt.Settings{"DATABASE_URL": d.as("owner")}
	for service := range schemaOf {
		settings["REPLYSLIP_"+strings.ToUpper(service)+"_DATABASE_URL"] = d.as(service)
	}
	succeed(d.t, proc.Command(d.t.TempDir(), settings, rt.Binary(d.t, "replyslip"), "setup", "database"))
}

func (d database) service(name string) *exec.Cmd {
	d.settings["DATABASE_URL"] = d.as(name)
	d.settings["REPLYSLIP_LISTEN"] = "127.0.0.1:0"
	d.settings["REPLYSLIP_AUTH_ADDR"] = freeAddress(d.t)
	return proc.Command(d.t.TempDir(), d.settings, rt.Binary(d.t, "replyslip-"+name))
}

func TestEachRoleIsRefusedOutsideItsSchema(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.setUp()
	db.setUp()
	// What later migrations would do.
	owner := connect(t, db.as("owner"))
	_, err := owner.Exec(t.Context(), `
		create table auth.later (id serial);
		create table tasks.later (id serial);
		create table wakes.later (id serial);
		alter table wakes.outbox add column later integer`)
	require.NoError(t, err)
	// This lists each table with one column that can be written.
	rows, _ := owner.Query(t.Context(), `
		select table_schema || '.' || table_name,
			min(column_name::text) filter (where is_identity = 'NO' and is_generated = 'NEVER')
		from information_schema.columns
		where table_schema in ('auth', 'tasks', 'wakes') and is_updatable = 'YES' group by 1`)
	tables, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Name, Column string }])
	require.NoError(t, err)
	require.Greater(t, len(tables), 20)

	for service, schema := range schemaOf {
		conn := connect(t, db.as(service))
		expect := func(allowed bool, statement string) {
			_, err := conn.Exec(t.Context(), statement)
			if allowed {
				require.NoError(t, err, "%s: %s", service, statement)
			} else {
				require.ErrorContains(t, err, "SQLSTATE 42501", "%s: %s", service, statement)
			}
		}
		for _, table := range tables {
			own := strings.HasPrefix(table.Name, schema+".")
			writable := own && table.Name != schema+".migrations"
			// The tasks service adds wakes, and checks the version of their schema.
			outbox := service == "tasks" && table.Name == "wakes.outbox"
			outboxVersion := service == "tasks" && table.Name == "wakes.migrations"
			expect(own || outbox || outboxVersion, "select from "+table.Name)
			expect(writable || outbox, "insert into "+table.Name+" ("+table.Column+") select null where false")
			expect(writable || outbox, "update "+table.Name+" set "+table.Column+" = null where false")
			expect(writable, "delete from "+table.Name+" where false")
		}
		expect(true, "insert into "+schema+".later default values")
		expect(false, "drop table "+schema+".later")
		expect(false, "create table "+schema+".mine ()")
		expect(false, "create schema mine")
	}
}

func TestDispatcherRoleCanVacuumTheOutbox(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.setUp()
	// Without the right, VACUUM succeeds with a warning and does nothing.
	warnings := func(service string) (said string) {
		config, err := pgx.ParseConfig(db.as(service))
		require.NoError(t, err)
		config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { said += notice.Message }
		conn, err := pgx.ConnectConfig(t.Context(), config)
		require.NoError(t, err)
		defer conn.Close(t.Context())
		_, err = conn.Exec(t.Context(), "vacuum (truncate false, skip_locked true) wakes.outbox")
		require.NoError(t, err)
		return said
	}
	require.Empty(t, warnings("dispatcher"))
	require.Contains(t, warnings("tasks"), "skipping")
}

func TestServiceUnderItsRoleSaysWhenTheSchemaIsBehind(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.setUp()
	owner := connect(t, db.as("owner"))
	_, err := owner.Exec(t.Context(), "delete from wakes.migrations where version_id > 1; drop schema auth cascade")
	require.NoError(t, err)
	for _, service := range []string{"tasks", "dispatcher"} {
		require.Regexp(t, `the schema wakes is behind, at version 1 of \d+.*run replyslip setup database`,
			refusal(t, db.service(service)))
	}
	require.Regexp(t, `neither read nor create the schema auth: run replyslip setup database`,
		refusal(t, db.service("auth")))
}

func TestSetupRefusesWrongURLsWithoutQuotingThem(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	secrets := []string{"setup", "secrets", "out"}
	database := []string{"setup", "database"}
	for _, c := range []struct {
		args     []string
		settings rt.Settings
		want     string
	}{
		{secrets, nil, "DATABASE_URL is not set"},
		{secrets, rt.Settings{"DATABASE_URL": "postgres://me@host/db?password=hunter"}, "not in its query"},
		{secrets, rt.Settings{"DATABASE_URL": "postgres://me:hunter%@/db"}, "DATABASE_URL must be of the form"},
		{database, rt.Settings{
			"DATABASE_URL":                db.as("owner"),
			"REPLYSLIP_AUTH_DATABASE_URL": db.as("owner"),
		}, "the role that migrates"},
		{database, rt.Settings{
			"DATABASE_URL":                 db.as("owner"),
			"REPLYSLIP_AUTH_DATABASE_URL":  db.as("auth"),
			"REPLYSLIP_TASKS_DATABASE_URL": db.as("auth"),
		}, "give each its own"},
	} {
		said := refusal(t, proc.Command(t.TempDir(), c.settings, rt.Binary(t, "replyslip"), c.args...))
		require.Contains(t, said, c.want)
		require.NotContains(t, said, "p%40ssword")
		require.NotContains(t, said, "hunter")
	}
}

func TestAServiceStartsWhereSessionsAreHidden(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	superuser := connect(t, db.settings["DATABASE_URL"])
	_, err := superuser.Exec(t.Context(), "revoke select on pg_stat_activity from public")
	require.NoError(t, err)

	db.settings["DATABASE_URL"] = db.as("owner")
	runCycle(t, rt.Start(t, db.settings), "owner")
}
