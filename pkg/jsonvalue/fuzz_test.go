package jsonvalue

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
)

func decoded(t *testing.T, text []byte) any {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	require.NoError(t, decoder.Decode(&value))
	return value
}

// fraction stands for a number, so that it equals no string.
type fraction string

// meaning replaces the numbers in a decoded value by their exact values.
func meaning(value any) any {
	switch value := value.(type) {
	case json.Number:
		exact, _ := new(big.Rat).SetString(string(value))
		return fraction(exact.String())
	case []any:
		for i, item := range value {
			value[i] = meaning(item)
		}
	case map[string]any:
		for key, member := range value {
			value[key] = meaning(member)
		}
	}
	return value
}

func isAdmitted(text []byte) bool {
	_, err := jsonlimit.Compact("", text)
	return err == nil
}

func FuzzTextsShareACanonicalFormOnlyIfTheyMeanTheSame(f *testing.F) {
	f.Add([]byte(`{"a":1,"b":[100,"é"]}`), []byte(`{"b":[1.0E+2, "\u00e9"],"a":0.10e1}`))
	f.Add([]byte(`-0.0e5`), []byte(`0`))
	f.Add([]byte(`9007199254740993`), []byte(`9007199254740992`))
	f.Add([]byte(`[1e400,"\ud800"]`), []byte(`[10e399,"<"]`))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		if !isAdmitted(a) || !isAdmitted(b) {
			return
		}
		meant := meaning(decoded(t, a))
		require.Equal(t, meant, meaning(decoded(t, Canonical(a))))
		if !bytes.Equal(Canonical(a), Canonical(b)) {
			require.NotEqual(t, meant, meaning(decoded(t, b)))
		}
	})
}

// walk follows a pointer through a decoded value.
func walk(value any, pointer string) (found any, ok bool) {
	for _, token := range strings.Split(pointer, "/")[1:] {
		token = strings.NewReplacer("~1", "/", "~0", "~").Replace(token)
		members, _ := value.(map[string]any)
		if items, isArray := value.([]any); isArray {
			members = map[string]any{}
			for i, item := range items {
				members[strconv.Itoa(i)] = item
			}
		}
		value, ok = members[token]
		if !ok {
			return nil, false
		}
	}
	return value, true
}

func FuzzAPointerFindsWhatAWalkDoes(f *testing.F) {
	for _, pointer := range []string{"", "/", "/list/1/b", "/list/01", "/list/2", "/a~1b", "/~01", "/é", "/list/-"} {
		f.Add([]byte(`{"list": ["a", {"b": null}], "": 0, "a/b": 1.50, "~1": {}, "\u00e9": "\ud800"}`), pointer)
	}
	f.Fuzz(func(t *testing.T, text []byte, pointer string) {
		if !isAdmitted(text) || !IsPointer(pointer) {
			return
		}
		got := At(text, pointer)
		want, exists := walk(decoded(t, text), pointer)
		require.Equal(t, exists, got != nil)
		if exists {
			require.Equal(t, want, decoded(t, got))
			require.True(t, bytes.Contains(text, got))
		}
	})
}
