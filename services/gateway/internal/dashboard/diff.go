package dashboard

import (
	"path"
	"strings"
)

// These are the kinds of line in a unified diff. Context, and any other text, has none.
const (
	addedLine   = "added"
	removedLine = "removed"
	hunkLine    = "hunk"
	headerLine  = "header"
)

// passage is consecutive lines of one kind, with their line breaks.
type passage struct {
	Kind string
	Text string
}

// isDiff goes by the name, or by how git and diff start their output.
func isDiff(name string, lines []string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".diff", ".patch":
		return true
	}
	return len(lines) > 0 && (strings.HasPrefix(lines[0], "diff --git ") || namesFiles(lines))
}

// namesFiles reports whether lines start with the old and the new name of a file. A removed line can start with "--- "
// too, so it takes the hunk after them to tell.
func namesFiles(lines []string) bool {
	return len(lines) >= 3 &&
		strings.HasPrefix(lines[0], "--- ") &&
		strings.HasPrefix(lines[1], "+++ ") &&
		strings.HasPrefix(lines[2], "@@")
}

// passagesOf divides a diff by the kinds of its lines. Each line keeps its sign, so colour is never all that tells.
func passagesOf(lines []string) []passage {
	var passages []passage
	for start := 0; start < len(lines); {
		kind := kindOfLine(lines, start)
		end := start + 1
		for end < len(lines) && kindOfLine(lines, end) == kind {
			end++
		}
		passages = append(passages, passage{Kind: kind, Text: strings.Join(lines[start:end], "")})
		start = end
	}
	return passages
}

func kindOfLine(lines []string, at int) string {
	line := lines[at]
	isFileName := namesFiles(lines[at:]) || at > 0 && namesFiles(lines[at-1:])
	switch {
	case isFileName || strings.HasPrefix(line, "diff "):
		return headerLine
	case strings.HasPrefix(line, "@@"):
		return hunkLine
	case strings.HasPrefix(line, "+"):
		return addedLine
	case strings.HasPrefix(line, "-"):
		return removedLine
	}
	return ""
}
