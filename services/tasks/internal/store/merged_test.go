package store

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// A statement that breaks the form of pkg/postgres/merge.go would fail every batch. Each call would then run again
// alone, so no other test would notice.
func TestEachStatementThatIsMergedHasAllItsParametersInGiven(t *testing.T) {
	t.Parallel()
	statement := regexp.MustCompile("(?s)\nwith given as \\(\n(.*?)\n\\)([^`]*)`")
	parameter := regexp.MustCompile(`\$\d+(::\S+ as \w+)?`)
	files, err := filepath.Glob("*.sql.go")
	require.NoError(t, err)

	checked := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, parts := range statement.FindAllStringSubmatch(string(source), -1) {
			given, rest := parts[1], parts[2]
			require.Contains(t, given, "$1::uuid as id")
			for i, column := range parameter.FindAllString(given, -1) {
				require.Regexp(t, fmt.Sprintf(`^\$%d::`, i+1), column)
			}
			require.NotRegexp(t, parameter, rest)
			checked++
		}
	}
	require.NotZero(t, checked)
}
