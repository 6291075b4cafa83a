// Package storetest gives a test a database of its own, and fills it with rows in any state.
// The test's package must call pgtest.Main from its TestMain.
package storetest

import (
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/hint/notify"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

// DB is a migrated database, with a writer that cannot reach auth.
type DB struct {
	*commit.Writer
	t    *testing.T
	pool *pgxpool.Pool
}

// Open returns a DB that lasts until the test ends.
func Open(t *testing.T) DB {
	t.Helper()
	pool := pgtest.Open(t, migrations.Tasks, migrations.Wakes)
	host := service.Host{Log: slog.New(slog.DiscardHandler), Now: time.Now, Board: hint.NewBoard(true)}
	writer := &commit.Writer{Host: host, Store: store.Open(pool), Hints: notify.NewPublisher(pool, host)}
	return DB{Writer: writer, t: t, pool: pool}
}

// Pool returns the database's connections.
func (db DB) Pool() *pgxpool.Pool { return db.pool }

// Agent is a sender or a recipient.
type Agent struct {
	ID, WorkspaceID, Name string
}

// NewAgent makes up an id. Agents belong to auth, so nothing is stored.
func NewAgent(workspaceID, name string) Agent {
	return Agent{ID: ids.New(), WorkspaceID: workspaceID, Name: name}
}

// Columns are a row's values by the names of their columns.
type Columns map[string]any

// DoneAt returns the columns of a task that was completed at that time.
func DoneAt(at time.Time) Columns {
	return Columns{"status": "done", "completed_at": at, "result": struct{}{}, "result_bytes": 2}
}

// AddTask stores an open task, changed by the columns, and returns its id.
// A task between two workspaces is a guest's task.
func (db DB) AddTask(from, to Agent, changes ...Columns) string {
	db.t.Helper()
	id := ids.New()
	row := Columns{
		"id":                id,
		"anchor_id":         id,
		"from_workspace_id": from.WorkspaceID,
		"from_agent_id":     from.ID,
		"from_name":         from.Name,
		"to_workspace_id":   to.WorkspaceID,
		"to_agent_id":       to.ID,
		"to_name":           to.Name,
		"title":             "A task",
		"description":       "Please do it.",
		"result_schema":     struct{}{},
		"assert_formats":    false,
		"status":            "open",
		"created_at":        db.Now(),
		"updated_at":        db.Now(),
		"quiet_since":       db.Now(),
	}
	if from.WorkspaceID != to.WorkspaceID {
		row["share_id"] = ids.New()
		row["sharing_epoch"] = 1
	}
	db.Insert("tasks.tasks", append([]Columns{row}, changes...)...)
	return id
}

// AddMessage stores an unread message outside any task, changed by the columns, and returns its id.
func (db DB) AddMessage(from, to Agent, changes ...Columns) string {
	db.t.Helper()
	id := ids.New()
	row := Columns{
		"id":            id,
		"workspace_id":  from.WorkspaceID,
		"from_agent_id": from.ID,
		"from_name":     from.Name,
		"to_agent_id":   to.ID,
		"to_name":       to.Name,
		"body":          "Hello.",
		"created_at":    db.Now(),
	}
	db.Insert("tasks.messages", append([]Columns{row}, changes...)...)
	return id
}

// Insert stores one row with the columns of all the parts. A later part overrides an earlier one.
func (db DB) Insert(table string, parts ...Columns) {
	db.t.Helper()
	row := Columns{}
	for _, part := range parts {
		maps.Copy(row, part)
	}
	values, err := json.Marshal(row)
	require.NoError(db.t, err)
	names := strings.Join(slices.Sorted(maps.Keys(row)), ", ")
	db.Exec("insert into "+table+" ("+names+") select "+names+" from json_populate_record(null::"+table+", $1)", values)
}

func (db DB) Exec(sql string, args ...any) {
	db.t.Helper()
	_, err := db.pool.Exec(db.t.Context(), sql, args...)
	require.NoError(db.t, err)
}

// Texts returns the one column that sql selects, as text.
func (db DB) Texts(sql string, args ...any) []string {
	db.t.Helper()
	var texts []string
	row := db.pool.QueryRow(db.t.Context(), "select array("+sql+")::text[]", args...)
	require.NoError(db.t, row.Scan(&texts))
	return texts
}

// RequireStorageAddsUp compares each workspace's running total of stored bytes with a count from scratch.
func (db DB) RequireStorageAddsUp() {
	db.t.Helper()
	require.Empty(db.t, db.Texts(`
		select concat(workspace_id, ' is off by ', sum(bytes)) from (
			select workspace_id, -bytes as bytes from tasks.storage
			union all select tasks.task_payer(t), tasks.task_bytes(t) from tasks.tasks t
			union all select workspace_id, bytes from tasks.file_charges
			union all select workspace_id, 256 + octet_length(sealed_target) from tasks.push_settings
			union all select workspace_id, tasks.message_bytes(body, files) from tasks.messages) as counted
		group by workspace_id having sum(bytes) <> 0`))
}
