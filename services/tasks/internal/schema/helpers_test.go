package schema

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
)

const (
	draft7    = `"$schema":"http://json-schema.org/draft-07/schema#",`
	draft2019 = `"$schema":"https://json-schema.org/draft/2019-09/schema",`
	draft2020 = `"$schema":"https://json-schema.org/draft/2020-12/schema",`
	mebibyte  = 1 << 20
)

// newChecker has the real limits, but gives a verdict however busy the machine is.
func newChecker() *Checker {
	c := NewChecker(jsonvalue.NewMemory(192 * mebibyte))
	c.full.wallTime = time.Hour
	return c
}

func text(schema string) Schema { return Schema{JSON: []byte(schema)} }

// accept returns only the verdict on a schema.
func accept(tb testing.TB, c *Checker, s Schema) error {
	tb.Helper()
	_, err := c.Accept(tb.Context(), "acme", s)
	return err
}

func validate(t *testing.T, schema, instance string) error {
	t.Helper()
	return newChecker().Validate(t.Context(), "acme", text(schema), []byte(instance))
}

func mismatchOf(t *testing.T, err error) *MismatchError {
	t.Helper()
	var mismatch *MismatchError
	require.ErrorAs(t, err, &mismatch)
	return mismatch
}

// series joins n parts with commas. In format, %[1]d is the index and %[2]d the next.
func series(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = numbered(format, i)
	}
	return strings.Join(parts, ",")
}

// fill is a series of as many parts as fit in size bytes, with room for brackets.
func fill(size int, format string) string {
	var parts strings.Builder
	for i := 0; ; i++ {
		part := numbered(format, i)
		if parts.Len()+len(part)+2 > size {
			return strings.TrimSuffix(parts.String(), ",")
		}
		parts.WriteString(part + ",")
	}
}

func numbered(format string, i int) string {
	if !strings.Contains(format, "%") {
		return format
	}
	return fmt.Sprintf(format, i, i+1)
}

func nested(depth int, open, core, end string) string {
	return strings.Repeat(open, depth) + core + strings.Repeat(end, depth)
}

// doubled defines d0, which applies leaf 2^depth times.
func doubled(depth int, leaf string) string {
	levels := series(depth, `"d%[1]d":{"allOf":[{"$ref":"#/definitions/d%[2]d"},{"$ref":"#/definitions/d%[2]d"}]}`)
	return fmt.Sprintf(`"definitions":{%s,"d%d":%s}`, levels, depth, leaf)
}

func doubledSchema(depth int, leaf string) string {
	return `{"$ref":"#/definitions/d0",` + doubled(depth, leaf) + `}`
}

// lookalikes are n distinct arrays that the library's hash cannot tell apart.
func lookalikes(n int) string {
	arrays := make([]string, n)
	for i := range arrays {
		arrays[i] = "[" + strings.NewReplacer("0", "1,", "1", "-1,").Replace(fmt.Sprintf("%015b", i)) + "1]"
	}
	return "[" + strings.Join(arrays, ",") + "]"
}
