package compact

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/gateway/internal/snapshot"
)

func TestGeneratedCompactTools(t *testing.T) {
	t.Parallel()
	text, err := json.MarshalIndent(Tools(), "", "  ")
	require.NoError(t, err)
	snapshot.Check(t, "services/gateway/internal/compact/testdata/tools.json", append(text, '\n'))
}

func TestTheListNamesOnlyWhatIsDeclared(t *testing.T) {
	t.Parallel()
	arguments := map[string][]string{}
	for _, tool := range Tools() {
		arguments[tool.Name] = slices.Collect(maps.Keys(tool.InputSchema.Properties))
	}
	for tool, optional := range listed {
		require.Contains(t, arguments, tool)
		require.Subset(t, arguments[tool], optional, tool)
	}
	for key := range reworded {
		tool, argument, isOfArgument := strings.Cut(key, ".")
		require.Contains(t, arguments, tool)
		require.True(t, !isOfArgument || slices.Contains(arguments[tool], argument), key)
	}
}
