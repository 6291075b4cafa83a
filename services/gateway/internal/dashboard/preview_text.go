package dashboard

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// maxPreviewLines bounds the markup of a diff, whose every line can need an element.
const maxPreviewLines = 1000

// textPreview is the start of a file, as text.
type textPreview struct {
	Passages []passage
	IsDiff   bool
	// Cut says that the file has more.
	Cut bool
}

// previewOf takes the first bytes of a text file of this name and size.
func previewOf(name string, size int64, start []byte) *textPreview {
	cut := int64(len(start)) < size
	// The file is UTF-8 throughout, so this drops only a character that the cut has split.
	text := strings.ToValidUTF8(string(start), "")
	text = strings.TrimPrefix(text, "\uFEFF")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	lines := slices.Collect(strings.Lines(withVisibleControls(text)))
	shown := &textPreview{IsDiff: isDiff(name, lines), Cut: cut || len(lines) > maxPreviewLines}
	lines = firstOf(lines, maxPreviewLines)
	if shown.IsDiff {
		shown.Passages = passagesOf(lines)
	} else {
		shown.Passages = []passage{{Text: strings.Join(lines, "")}}
	}
	return shown
}

// withVisibleControls names the characters that would hide or reorder text, so that nobody approves what she has not
// seen.
func withVisibleControls(text string) string {
	var visible strings.Builder
	for _, character := range text {
		isControl := unicode.IsControl(character) || unicode.Is(unicode.Bidi_Control, character)
		if isControl && character != '\n' && character != '\t' {
			fmt.Fprintf(&visible, "<%U>", character)
		} else {
			visible.WriteRune(character)
		}
	}
	return visible.String()
}
