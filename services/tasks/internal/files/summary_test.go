package files

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func summarize(content string, pieceBytes int) *summary {
	seen := newSummary()
	for piece := range slices.Chunk([]byte(content), pieceBytes) {
		seen.add(piece)
	}
	return seen
}

func TestTextIsKnownWhereverItIsCut(t *testing.T) {
	for content, want := range map[string]bool{
		"":               true,
		"größe 日本語 🙂🙂":   true,
		"a\x00b":         false,
		"caf\xe9 au lit": false,
		"cut \xf0\x9f":   false,
		"\xf0\x9f🙂":      false,
	} {
		for pieceBytes := 1; pieceBytes <= 8; pieceBytes++ {
			require.Equal(t, want, summarize(content, pieceBytes).isText(), "%q by %d", content, pieceBytes)
		}
	}
}

func TestMediaTypes(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00"
	for _, c := range []struct{ name, claimed, content, want string }{
		{"shot.txt", "text/html", png, "image/png"},
		{"shot.png", "image/png", "<html><script>", "text/plain"},
		{"data", "Application/JSON; charset=utf-8", "{}", "application/json"},
		{"FIX.PATCH", "application/x-www-form-urlencoded", "--- a", "text/x-diff"},
		{"changes", "not a type", "diff --git a b", "text/x-diff"},
		{"logo.svg", "", "<svg/>", "image/svg+xml"},
		{"bundle", "", "PK\x03\x04\x00", "application/zip"},
		{"old.txt", "", "caf\xe9 au lit", "application/octet-stream"},
	} {
		require.Equal(t, c.want, mediaTypeOf(c.name, c.claimed, summarize(c.content, 3)), c.name)
	}
}
