package task

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
)

func TestWhichNamesAPatternTakes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pattern, name string
		matches       bool
	}{
		{"*.diff", "fix.diff", true},
		{"*.diff", ".diff", true},
		{"*.png", "IMG_1.PNG", true},
		{"README.md", "readme.md", true},
		{"shot-?.png", "shot-é.png", true},
		{"[!a]*", "b", true},
		{"[[]1].txt", "[1].txt", true},
		{"[!a]*", "a", false},
		{"*.diff", "fix.diff.txt", false},
		{"fix", "fix.diff", false},
	} {
		request := Request{ExpectFiles: []string{c.pattern}}
		err := request.CheckResultFiles([]File{{Name: c.name}})
		require.Equal(t, c.matches, err == nil, "%s and %s", c.pattern, c.name)
	}
}

func TestARefusalNamesEveryPatternThatIsNotMet(t *testing.T) {
	t.Parallel()
	request := Request{ExpectFiles: []string{"*.diff", "fix.*", "*.png", "notes.md"}}
	err := request.CheckResultFiles([]File{{Name: "log.txt"}, {Name: "fix.diff"}})
	require.True(t, fault.Is(err, "missing_file"), err)
	require.ErrorContains(t, err, "no file whose name matches *.png, and none for notes.md")
}

func TestPatternsAreCleanedOrRefusedWithTheirCause(t *testing.T) {
	t.Parallel()
	var check input.Check
	require.Equal(t, []string{"*.diff", "a b"}, CheckPatterns(&check, []string{" *.diff ", "", "a b", "*.diff"}))
	require.NoError(t, check.Err())

	for want, patterns := range map[string][]string{
		"expect_files.1 must have no slash": {"*.md", "out/*.diff"},
		"no control character":              {"a\nb"},
		"no braces":                         {"*.{png,jpg}"},
		"starts no set":                     {"*.[ch"},
		"at most 100 characters":            {strings.Repeat("x", maxPatternLength+1)},
		"at most 20 items":                  slices.Repeat([]string{"*"}, maxPatterns+1),
	} {
		var check input.Check
		CheckPatterns(&check, patterns)
		require.ErrorContains(t, check.Err(), want)
	}
}
