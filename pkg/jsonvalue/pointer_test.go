package jsonvalue

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPointerFindsTheExactText(t *testing.T) {
	t.Parallel()
	const text = `{"list":["a",{"b":null}],"":0,"a/b":1.50,"m~n":2,"a b":3,` +
		`"\u00e9":4,"~1":5,"0":"\ud800","in":{"x":[]}}`
	found := map[string]string{
		"": text, "/list/0": `"a"`, "/list/1/b": "null", "/": "0", "/a~1b": "1.50", "/m~0n": "2", "/a b": "3",
		"/é": "4", "/~01": "5", "/0": `"\ud800"`, "/in": `{"x":[]}`,
	}
	for pointer, value := range found {
		require.Equal(t, value, string(At([]byte(text), pointer)), pointer)
	}

	missing := []string{
		"/x", "/List", "/a/b", "/list/2", "/list/99", "/list/-", "/list/01", "/list/+1", "/list/-1", "/list/0/0",
		"/list/1/b/c", "/in/x/0", "/in/list",
	}
	for _, pointer := range missing {
		require.Nil(t, At([]byte(text), pointer), pointer)
	}
}
