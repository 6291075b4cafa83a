package jsonvalue

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyEqualValuesShareACanonicalForm(t *testing.T) {
	for a, b := range map[string]string{
		`{"a":1,"b":[100,"é"]}`: `{"b":[1.0E+2, "\u00e9"],"a":0.10e1}`,
		"0":                     "-0.0e5",
		"-1.50":                 "-15e-1",
		"null":                  " null",
	} {
		require.Equal(t, Canonical([]byte(a)), Canonical([]byte(b)), "%s and %s", a, b)
	}
	for a, b := range map[string]string{
		"9007199254740993": "9007199254740992",
		"1":                "-1",
		"10":               "1",
		"0.01":             "0.1",
		"[1,2]":            "[2,1]",
		`"1e0"`:            "1",
		"1e99999999999":    "1e99999999998",
	} {
		require.NotEqual(t, Canonical([]byte(a)), Canonical([]byte(b)), "%s and %s", a, b)
	}
}

func TestTheCanonicalFormIsStable(t *testing.T) {
	canonical := Canonical([]byte(`{"b":100,"a":[-1.5,0.0]}`))
	require.Equal(t, `{"a":[-15e-1,0],"b":1e2}`, string(canonical)) //nolint:testifylint // The exact text is the point.
}
