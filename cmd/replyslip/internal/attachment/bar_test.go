package attachment

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestABarFitsItsLineAndLeavesNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		progress := (&Bar{Terminal: &terminal, Columns: 48}).start("a\x1bbcdefghij", 4096)
		for range 4 {
			_, _ = progress.Write(make([]byte, 1024))
		}
		require.NoError(t, progress.Close())
		_, _ = progress.Write(nil)

		require.Equal(t, ""+
			"\r[#####               ]  25% of 4.0 KiB  a\uFFFDbcde"+
			"\r[####################] 100% of 4.0 KiB  a\uFFFDbcde"+
			"\r"+strings.Repeat(" ", 47)+"\r", terminal.String())
	})
}
