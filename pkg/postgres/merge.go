package postgres

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/replyslip-go/replyslip/pkg/ids"
)

// Postgres takes three times as long to start a statement on a wide table as to write a row. So calls of one statement
// that share a batch are merged, if the statement has this form:
//
//	with given as (
//	  select $1::uuid as id, ...
//	) ...
//
// Given names each parameter once, in order and with its type, and gets a row for each call. The statement returns at
// most one row for each id, with the id first.
const (
	givenStart = "\nwith given as (\n"
	givenEnd   = "\n)"
)

// maxMerged bounds the sizes of a merged statement. They are powers of two, since a connection keeps a plan for each.
const maxMerged = 16

// merger is the calls that one statement answers.
type merger struct {
	sql   string
	calls []*statement
	// isOpen says that more calls may join the first.
	isOpen bool
}

// merge sorts a batch's calls into as few statements as it can.
func merge(calls []*statement) []*merger {
	var mergers []*merger
	for _, call := range calls {
		if i := slices.IndexFunc(mergers, func(m *merger) bool { return m.takes(call) }); i >= 0 {
			mergers[i].calls = append(mergers[i].calls, call)
			continue
		}
		isOpen := strings.Contains(call.sql, givenStart) && hasStoredID(call)
		mergers = append(mergers, &merger{sql: call.sql, calls: []*statement{call}, isOpen: isOpen})
	}
	return mergers
}

// takes refuses a second call with one id, since the two could not be told apart.
func (m *merger) takes(call *statement) bool {
	if call.sql != m.sql || !m.isOpen || len(m.calls) == maxMerged {
		return false
	}
	return hasStoredID(call) && m.callOf(call.args[0]) == nil
}

// hasStoredID reports whether a call spells its id as Postgres will. Otherwise its row would match no call, and that
// would fail the whole batch.
func hasStoredID(call *statement) bool {
	given, _ := call.args[0].(string)
	stored, ok := ids.Parse(given)
	return ok && stored == given
}

func (m *merger) callOf(id any) *statement {
	for _, call := range m.calls {
		if call.args[0] == id {
			return call
		}
	}
	return nil
}

// queue adds the statement to a batch.
func (m *merger) queue(batch *pgx.Batch) {
	first := m.calls[0]
	if len(m.calls) == 1 {
		batch.Queue(m.sql, first.args...).QueryRow(first.readRow)
		return
	}
	shape := mergedShape{sql: m.sql, parameters: len(first.args), rows: 1 << bits.Len(uint(len(m.calls)-1))}
	// The rows that no call fills stay null.
	args := make([]any, shape.rows*shape.parameters)
	for i, call := range m.calls {
		copy(args[i*shape.parameters:], call.args)
	}
	batch.Queue(shape.text(), args...).Query(m.readRows)
}

// readRows gives each call the row that has its id.
func (m *merger) readRows(rows pgx.Rows) error {
	for _, call := range m.calls {
		call.err = pgx.ErrNoRows
	}
	for rows.Next() {
		var id string
		column := rows.FieldDescriptions()[0]
		err := rows.Conn().TypeMap().Scan(column.DataTypeOID, column.Format, rows.RawValues()[0], &id)
		if err != nil {
			return fmt.Errorf("read a merged row's id: %w", err)
		}
		call := m.callOf(id)
		if call == nil {
			return fmt.Errorf("a merged statement returned %q, which no call asked for", id)
		}
		if err := call.readRow(rows); err != nil {
			return err
		}
	}
	return nil
}

// mergedShape is a statement whose given has so many rows.
type mergedShape struct {
	sql        string
	parameters int
	rows       int
}

var (
	// mergedTexts holds the text of each mergedShape that has been used.
	mergedTexts sync.Map
	// givenColumn matches a parameter's type and its name.
	givenColumn = regexp.MustCompile(`\$\d+::(\S+) as (\w+)`)
)

// text turns the select in given into a list of values, which Postgres plans much faster than a union.
func (s mergedShape) text() string {
	if text, ok := mergedTexts.Load(s); ok {
		return text.(string)
	}
	head, rest, _ := strings.Cut(s.sql, givenStart)
	oneRow, tail, _ := strings.Cut(rest, givenEnd)

	names := make([]string, s.parameters)
	values := make([]string, s.rows*s.parameters)
	for i, column := range givenColumn.FindAllStringSubmatch(oneRow, -1) {
		names[i] = column[2]
		for place := i; place < len(values); place += s.parameters {
			values[place] = fmt.Sprintf("$%d::%s", place+1, column[1])
		}
	}
	var rows []string
	for row := range slices.Chunk(values, s.parameters) {
		rows = append(rows, "("+strings.Join(row, ", ")+")")
	}

	given := fmt.Sprintf("select * from (values %s) as calls (%s) where id is not null",
		strings.Join(rows, ", "), strings.Join(names, ", "))
	text := head + givenStart + given + givenEnd + tail
	mergedTexts.Store(s, text)
	return text
}
