package paging

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/ids"
)

func FuzzACursorThatIsReadComesBackTheSame(f *testing.F) {
	for _, text := range []string{"", "_", "-1_" + ids.Nil, " A_" + ids.Nil, "zzzzzzzzzz_" + ids.Nil, Latest.String()} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cursor, ok := ParseCursor(text)
		if !ok {
			return
		}
		again, ok := ParseCursor(cursor.String())
		require.True(t, ok)
		require.Equal(t, cursor, again)
		require.True(t, Earliest.Before(cursor) && cursor.Before(Latest))
	})
}
