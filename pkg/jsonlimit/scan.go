package jsonlimit

import "bytes"

// These functions only tell strings from what lies between them, which is several times faster than parsing.
// They take any text, but their results mean something only as far as it is JSON.

// space is the only white space that JSON allows.
const space = " \t\r\n"

// withoutSpace returns text without the white space outside its strings. It copies text only if there is some.
func withoutSpace(text []byte) []byte {
	var compact []byte
	copied := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case ' ', '\t', '\r', '\n':
			if compact == nil {
				compact = make([]byte, 0, min(len(text), MaxBytes))
			}
			compact = append(compact, text[copied:i]...)
			copied = i + 1
		}
	}
	if compact == nil {
		return text
	}
	return append(compact, text[copied:]...)
}

// deepestBracket returns how many brackets are open at most, outside the strings of text.
func deepestBracket(text []byte) int {
	depth, deepest := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth--
		}
	}
	return deepest
}

// closingQuote returns where the string ends that opens at this position, or the length of text if it never does.
func closingQuote(text []byte, opening int) int {
	for at := opening; ; {
		distance := bytes.IndexByte(text[at+1:], '"')
		if distance < 0 {
			return len(text)
		}
		at += 1 + distance
		// The opening quote ends this count at the latest.
		backslashes := 0
		for text[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}
