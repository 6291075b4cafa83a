package exactjson

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzCallersJSONAndTextComeOutAsTheyWentIn(f *testing.F) {
	f.Add([]byte(`{"b": 1.50, "a": "<\u00e9\ud800>", "b": 1e400}`), "<a & b>\x00\n")
	f.Add([]byte("\"\u2028\""), "\u2028\xff")
	f.Add([]byte(`{"a":`), "")
	f.Fuzz(func(t *testing.T, raw []byte, text string) {
		type pair struct {
			Raw  json.RawMessage
			Text string
		}
		written, err := Marshal(pair{Raw: append(json.RawMessage{}, raw...), Text: text})
		var compact bytes.Buffer
		if json.Compact(&compact, raw) != nil {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		require.NotContains(t, string(written), "\n")

		var read pair
		require.NoError(t, json.Unmarshal(written, &read))
		require.Equal(t, compact.String(), string(read.Raw))
		// Each byte that is not UTF-8 becomes U+FFFD, as it does in a conversion to runes.
		require.Equal(t, string([]rune(text)), read.Text)
	})
}
