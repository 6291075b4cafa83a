// Package screen makes other people's text safe to print, so that it cannot steer a terminal or forge a line.
package screen

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Text keeps line breaks and tabs, and replaces every other control character.
func Text(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && isControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Line is Text on one line.
func Line(text string) string { return strings.Join(strings.Fields(Text(text)), " ") }

var credential = regexp.MustCompile(`(rs[kwtor]_|rjc_)[\w-]{20,}`)

// WithoutKeys hides the relay's keys, tokens and join codes, such as one typed where a file's name belongs.
func WithoutKeys(text string) string { return credential.ReplaceAllString(text, "$1...") }

// JSON escapes the control characters in compact JSON text. The value stays the same.
func JSON(text []byte) string {
	var escaped strings.Builder
	for _, r := range string(text) {
		if isControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// isControl includes the characters that reverse the direction of text.
func isControl(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
