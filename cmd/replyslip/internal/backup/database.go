package backup

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// sessionSettings make COPY's text the same on every server, and lift the limits that a long copy would meet.
const sessionSettings = `
	select set_config(name, wanted.value, false)
	from pg_settings join (values
		('client_encoding', 'UTF8'), ('DateStyle', 'ISO'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'),
		('extra_float_digits', '3'), ('bytea_output', 'hex'), ('row_security', 'off'),
		('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'),
		('idle_in_transaction_session_timeout', '0'), ('idle_session_timeout', '0')
	) as wanted (name, value) using (name)`

// listTables leaves out the tables of versions, which the migrations fill, and generated columns, which Postgres does.
// It also leaves out unlogged tables, whose rows any crash would lose.
const listTables = `
	select n.nspname::text, c.relname::text, array(
		select a.attname::text from pg_attribute a
		where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped and a.attgenerated = '' order by a.attnum)
	from pg_class c join pg_namespace n on n.oid = c.relnamespace
	where n.nspname = any($1) and c.relkind = 'r' and c.relpersistence = 'p' and c.relname <> 'migrations'
	order by n.nspname, c.relname`

// listSequences leaves out those that have not been used, and those of the tables of versions.
const listSequences = `
	select schemaname::text, sequencename::text, last_value from pg_sequences
	where schemaname = any($1) and last_value is not null and sequencename <> 'migrations_id_seq'
	order by schemaname, sequencename`

// connect returns a connection outside the pool, whose watchdog would take a slow archive for a lost connection.
func connect(ctx context.Context, pool *pgxpool.Pool) (*pgx.Conn, error) {
	config := pool.Config().ConnConfig
	config.Tracer = nil
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	if _, err := conn.Exec(ctx, sessionSettings); err != nil {
		conn.Close(ctx)
		return nil, fmt.Errorf("set up the connection: %w", err)
	}
	return conn, nil
}

// queryAll returns the rows of a query, each as what scan makes of it.
func queryAll[Row any](
	ctx context.Context, tx pgx.Tx, scan pgx.RowToFunc[Row], sql string, args ...any,
) ([]Row, error) {
	rows, _ := tx.Query(ctx, sql, args...) // The rows carry the error.
	return pgx.CollectRows(rows, scan)     //nolint:wrapcheck // The caller names the step.
}

// schemaNames lists the schemas that the archive covers.
func (m Manifest) schemaNames() []string {
	var names []string
	for schema := range m.Migrations {
		names = append(names, string(schema))
	}
	return names
}
