package dashboard

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
	if cut {
		start = withoutSplitCharacter(start)
	}
	text := strings.TrimPrefix(string(start), "\uFEFF")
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

// withoutSplitCharacter drops the last character if only its first bytes are there.
func withoutSplitCharacter(text []byte) []byte {
	for at := len(text) - 1; at >= max(0, len(text)-utf8.UTFMax); at-- {
		if utf8.RuneStart(text[at]) && !utf8.FullRune(text[at:]) {
			return text[:at]
		}
	}
	return text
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
