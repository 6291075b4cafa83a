package compact

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// maxPartBytes is the size of a part as a JSON string.
	maxPartBytes = 24_000
	// maxBytesBesidePart is for the rest of the reply, which has the untrusted marks and any change since the last.
	maxBytesBesidePart = 4_000
	// offsetMark stands between a value's path and the byte at which a later part starts.
	offsetMark = "@"
)

// withPart returns the reply with the part that was asked for, if it has that value.
// A part of a string is its text. A part of any other value is its JSON text.
func (r *Reply) withPart() (string, bool) {
	path, offsetText, _ := strings.Cut(r.call.part, offsetMark)
	nodes := r.root.all()[1:]
	i := slices.IndexFunc(nodes, func(n *node) bool { return !n.parent.isList && n.path() == path })
	if i < 0 {
		return "", false
	}
	value := nodes[i]
	text := string(value.json())
	if value.goType != callersJSON {
		text = plainText(value.json())
	}
	start, err := strconv.Atoi(cmp.Or(offsetText, "0"))
	if err != nil || start < 0 || start >= len(text) || !utf8.RuneStart(text[start]) {
		return "", false
	}

	omit(value)
	for r.root.size() > maxBytesBesidePart {
		largest := largestIn(r.root)
		if largest == r.root {
			break
		}
		omit(largest)
	}
	end := start + lengthWithin(text[start:], maxPartBytes)
	if end < len(text) {
		r.addRest(r.call.again(path + offsetMark + strconv.Itoa(end)))
	}
	r.root.set(partName, quoted(text[start:end]))
	return string(r.json()), true
}

// lengthWithin returns the length of the first whole characters of text that take at most maxBytes in a JSON string.
func lengthWithin(text string, maxBytes int) int {
	size := 0
	for i, character := range text {
		switch {
		case strings.ContainsRune("\"\\\n\r\t", character):
			size += len(`\n`)
		case character < ' ':
			size += len(`\u0000`)
		default:
			size += utf8.RuneLen(character)
		}
		if size > maxBytes {
			return i
		}
	}
	return len(text)
}
