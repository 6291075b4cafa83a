package client

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A program that imports the client must not get gRPC, protobuf, pgx or the relay's own modules with it.
func TestTheClientHasOneDependency(t *testing.T) {
	t.Parallel()
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "./...")
	output, err := list.Output()
	require.NoError(t, err)
	modules := strings.Fields(string(output))
	slices.Sort(modules)
	want := []string{"github.com/google/jsonschema-go", "github.com/replyslip-go/replyslip/client"}
	require.Equal(t, want, slices.Compact(modules))

	// Go would not follow a sibling's replace for an importer, even if only a test needed that sibling.
	goMod, err := os.ReadFile("go.mod")
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(string(goMod), "replyslip-go"))
}
