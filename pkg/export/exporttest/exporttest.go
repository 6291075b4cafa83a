// Package exporttest holds an export to its schema. It serves this project's tests, and may change in any release.
package exporttest

import (
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/export"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
)

// selectUnread lists the schema's columns that no temporary view reads.
const selectUnread = `
	select t.relname || '.' || c.attname from pg_class t join pg_attribute c on c.attrelid = t.oid
	where t.relnamespace = $1::text::regnamespace and t.relkind in ('r', 'p') and t.relname <> 'migrations'
		and c.attnum > 0 and not c.attisdropped
		and not exists (
			select from pg_depend d
			join pg_rewrite r on d.classid = 'pg_rewrite'::regclass and r.oid = d.objid
			join pg_class v on v.oid = r.ev_class
			where v.relpersistence = 't' and d.refobjid = t.oid and d.refobjsubid = c.attnum)`

// RequireWhole fails for each column of the schema that no section reads and that has no reason to be left out.
// leftOut lists by each reason its tables and its table.columns, with spaces between them.
// The test's package must call pgtest.Main from its TestMain.
func RequireWhole(t *testing.T, schema migrations.Schema, sections []export.Section, leftOut map[string]string) {
	t.Helper()
	unexplained := unreadColumns(t, schema, sections)
	for _, names := range leftOut {
		for name := range strings.FieldsSeq(names) {
			covers := func(column string) bool { return column == name || strings.HasPrefix(column, name+".") }
			assert.True(t, slices.ContainsFunc(unexplained, covers), "%s is exported, gone or listed twice", name)
			unexplained = slices.DeleteFunc(unexplained, covers)
		}
	}
	require.Empty(t, unexplained, "export these, or list them with the reason why not")
}

// unreadColumns makes a view of each section, so that Postgres itself says what they read.
func unreadColumns(t *testing.T, schema migrations.Schema, sections []export.Section) []string {
	t.Helper()
	conn, err := pgtest.Open(t, schema).Acquire(t.Context())
	require.NoError(t, err)
	defer conn.Release()
	for _, section := range sections {
		query := strings.ReplaceAll(section.Select, "$1", "null::uuid")
		_, err := conn.Exec(t.Context(), "create temporary view "+section.Name+" as "+query)
		require.NoError(t, err, section.Name)
	}
	rows, err := conn.Query(t.Context(), selectUnread, string(schema))
	require.NoError(t, err)
	columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return columns
}
