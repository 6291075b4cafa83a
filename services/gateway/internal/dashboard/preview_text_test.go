package dashboard

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func previewOfWhole(name, text string) *textPreview {
	return previewOf(name, int64(len(text)), []byte(text))
}

func TestADiffIsDividedByTheKindsOfItsLines(t *testing.T) {
	t.Parallel()
	want := []passage{
		{headerLine, "diff --git a/q.sql b/q.sql\n"},
		{"", "index 1..2\n"},
		{headerLine, "--- a/q.sql\n+++ b/q.sql\n"},
		{hunkLine, "@@ -1,3 +1,2 @@\n"},
		{removedLine, "-select 1;\n--- a comment\n"},
		{addedLine, "+++ i\n"},
		{"", " commit;"},
	}
	var text strings.Builder
	for _, part := range want {
		text.WriteString(strings.ReplaceAll(part.Text, "\n", "\r\n"))
	}
	require.Equal(t, &textPreview{Passages: want, IsDiff: true}, previewOfWhole("changes", text.String()))
}

func TestWhatCountsAsADiff(t *testing.T) {
	t.Parallel()
	require.True(t, previewOfWhole("0001.PATCH", "From abc\n").IsDiff)
	require.True(t, previewOfWhole("out.txt", "--- a\n+++ b\n@@ -1 +1 @@\n").IsDiff)
	require.False(t, previewOfWhole("list.md", "--- \n- one\n+ two\n").IsDiff)
}

func TestAPreviewEndsAtAWholeCharacterOrLine(t *testing.T) {
	t.Parallel()
	text := []byte("aé😀")
	for length, want := range map[int]string{2: "a", 3: "aé", 4: "aé", 6: "aé", 7: "aé😀"} {
		shown := previewOf("a.txt", int64(len(text)), text[:length])
		require.Equal(t, &textPreview{Passages: []passage{{Text: want}}, Cut: length < len(text)}, shown)
	}

	long := previewOfWhole("a.diff", strings.Repeat("+\n-\n", maxPreviewLines))
	require.True(t, long.Cut)
	require.Len(t, long.Passages, maxPreviewLines)
}

func TestAPreviewNamesCharactersThatHideText(t *testing.T) {
	t.Parallel()
	shown := previewOfWhole("a.go", "\tadmin\u202E\r+x\x1b\n")
	require.Equal(t, "\tadmin<U+202E><U+000D>+x<U+001B>\n", shown.Passages[0].Text)
}
