package dashboard

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPatternsSurviveTheirField(t *testing.T) {
	t.Parallel()
	read := func(typed string) []string { return form{url.Values{expectFilesField: {typed}}}.patterns() }
	require.Equal(t, []string{"*.diff", "final report.pdf"}, read(" *.diff,, final report.pdf , "))
	require.Equal(t, []string{}, read(" "))

	stored := []string{"a,b.csv", `c\,d`, `\*.txt`}
	require.Equal(t, stored, read(patternsText(stored)))
}
