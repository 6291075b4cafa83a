package jsonlimit

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// survey is what encoding/json finds in a valid text.
type survey struct {
	depth         int
	repeatsKey    bool
	hasHugeNumber bool
}

func (s *survey) readValue(decoder *json.Decoder, depth int) {
	token, _ := decoder.Token()
	if number, isNumber := token.(json.Number); isNumber {
		_, power, _ := strings.Cut(strings.ToLower(string(number))+"e0", "e")
		power, _, _ = strings.Cut(power, "e")
		exponent, _ := new(big.Int).SetString(power, 10)
		s.hasHugeNumber = s.hasHugeNumber || len(number) > 400 || exponent.CmpAbs(big.NewInt(400)) > 0
	}
	if _, opens := token.(json.Delim); !opens {
		return
	}
	s.depth = max(s.depth, depth+1)
	seen := map[json.Token]bool{}
	for decoder.More() {
		if token == json.Delim('{') {
			key, _ := decoder.Token()
			s.repeatsKey = s.repeatsKey || seen[key]
			seen[key] = true
		}
		s.readValue(decoder, depth+1)
	}
	_, _ = decoder.Token()
}

func FuzzCompactAgreesWithEncodingJSON(f *testing.F) {
	for _, text := range []string{
		"", " ", "1 2", "[1 2]", "tr ue", `{"a":`, `"open \"`, `[]]`, "\"\xff\"", " 1\n", `[1e400, 1E-401]`,
		`{ "a \" ]" : [ "\\", "\\\" [" ], "b": -0.0e+1 }`, `{"a":{"b":1,"\u0062":2}}`, `{"\ud800":1,"\ud801":2}`,
		nested(128), nested(129),
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		sent := bytes.Clone(text)
		got, err := Compact("result", text)
		require.Equal(t, sent, text)

		var want bytes.Buffer
		if json.Compact(&want, text) != nil || !utf8.Valid(text) {
			require.Error(t, err)
			require.NotContains(t, err.Error(), "<nil>")
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var found survey
		found.readValue(decoder, 0)
		require.False(t, DeeperThan(text, found.depth))
		require.True(t, DeeperThan(text, found.depth-1))

		if found.repeatsKey || found.hasHugeNumber || found.depth > maxDepth || want.Len() > MaxBytes {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		require.Equal(t, want.String(), string(got))
	})
}
