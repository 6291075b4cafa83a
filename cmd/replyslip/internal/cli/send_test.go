package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPatternThatTheShellHasExpandedIsExplained(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"Coder Read --attach a.log b.log":         "give each file its own --attach",
		"Coder Read --expect-files a.diff b.diff": "--expect-files '*.diff'",
	} {
		cmd := sendCommand()
		require.NoError(t, cmd.ParseFlags(strings.Fields(line)))
		require.ErrorContains(t, cmd.ValidateArgs(cmd.Flags().Args()), want)
	}
}
