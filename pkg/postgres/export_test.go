package postgres

import "context"

// Call is one statement of a test's batch, which reads an id and a number.
type Call struct {
	SQL    string
	Args   []any
	Number int
	Err    error
}

// SendTogether puts the calls in one batch, as if they had arrived together.
func (s *Shared) SendTogether(ctx context.Context, calls []*Call) {
	var statements []*statement
	for _, call := range calls {
		statements = append(statements, &statement{sql: call.SQL, args: call.Args, into: []any{nil, &call.Number}})
	}
	s.send(ctx, statements)
	for i, sent := range statements {
		calls[i].Err = sent.err
	}
}
