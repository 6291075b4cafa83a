package cli

import (
	"strings"
	"testing"
	"time"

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

func TestNotBeforeAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.FixedZone("", 3600))
	for typed, want := range map[string]string{
		" 90m ":                     "2030-01-01T12:30:00Z",
		"2030-01-31":                "2030-01-30T23:00:00Z",
		"2030-01-31 09:00":          "2030-01-31T08:00:00Z",
		"2030-01-31t09:00z":         "2030-01-31T09:00:00Z",
		"2030-01-31T09:00:05-02:00": "2030-01-31T11:00:05Z",
	} {
		start, err := (&sendFlags{notBefore: typed}).start(now)
		require.NoError(t, err)
		require.Equal(t, want, start.UTC().Format(time.RFC3339))
	}
	_, err := (&sendFlags{notBefore: "tomorrow"}).start(now)
	require.ErrorContains(t, err, "must be a time")
	_, err = (&sendFlags{notBefore: "2h", idempotencyKey: "key"}).start(now)
	require.ErrorContains(t, err, "as a time")
}
