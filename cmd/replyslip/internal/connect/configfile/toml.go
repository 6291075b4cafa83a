package configfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// tomlSyntax is TOML. It writes only bare keys.
type tomlSyntax struct{}

func (tomlSyntax) decode(text string) (map[string]any, error) {
	var settings map[string]any
	err := toml.Unmarshal([]byte(text), &settings)
	if err == nil {
		return settings, nil
	}
	// The parser's own words may quote a secret.
	if place, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := place.Position()
		return nil, fmt.Errorf("is not valid TOML (line %d, column %d)", line, column)
	}
	return nil, errors.New("is not valid TOML")
}

// set replaces the key's value. A new key goes where its siblings are, or else into a new table at the end.
func (tomlSyntax) set(text string, path []string, value any) (string, error) {
	all, err := parseTOML(text)
	if err != nil {
		return "", err
	}
	for _, s := range all {
		if !s.isHeader() && slices.Equal(s.path, path) {
			return text[:s.valueStart] + inline(value) + text[s.end:], nil
		}
	}
	parent := path[:len(path)-1]
	// Inner braces come after outer ones, so this finds the innermost.
	for _, s := range slices.Backward(all) {
		if !s.isHeader() && hasPrefix(parent, s.path) {
			return addInBraces(text, s, tomlPair(s.path, path, value)), nil
		}
	}
	for _, s := range slices.Backward(all) {
		if !s.inBraces && hasPrefix(s.path, parent) && hasPrefix(parent, s.table) {
			return addLineAfter(text, s, tomlPair(s.table, path, value)), nil
		}
	}
	return addTable(text, parent, tomlPair(parent, path, value)), nil
}

// tomlPair writes the key at path with its value, as it stands inside table.
func tomlPair(table, path []string, value any) string {
	return strings.Join(path[len(table):], ".") + " = " + inline(value)
}

// addInBraces puts pair first in the inline table that is the statement's value.
func addInBraces(text string, s statement, pair string) string {
	before := text[:s.valueStart] + "{ " + pair
	rest := text[s.valueStart+len("{"):]
	afterSpace := strings.TrimLeft(rest, " \t\r\n")
	isEmpty := strings.HasPrefix(afterSpace, "}")
	if isEmpty {
		return before + " " + afterSpace
	}
	return before + "," + rest
}

// addLineAfter puts pair on a new line below the statement, indented like it.
func addLineAfter(text string, s statement, pair string) string {
	end := lineEnd(text, s.end)
	return text[:end] + lineBreak(text) + indentation(text, s.start) + pair + text[end:]
}

// addTable appends a table that holds pair, after a blank line.
func addTable(text string, table []string, pair string) string {
	newline := lineBreak(text)
	for text != "" && !strings.HasSuffix(text, newline+newline) {
		text += newline
	}
	return text + "[" + strings.Join(table, ".") + "]" + newline + pair + newline
}

// remove cuts out the statements at and below path. Each cut moves the others, so it parses the text again.
func (tomlSyntax) remove(text string, path []string) (string, error) {
	for {
		all, err := parseTOML(text)
		if err != nil {
			return "", err
		}
		i := slices.IndexFunc(all, func(s statement) bool { return hasPrefix(s.path, path) })
		if i < 0 {
			return text, nil
		}
		start, end := all[i].start, all[i].end
		if all[i].isHeader() {
			// Without their header, a table's keys would fall to the table above.
			end = tableEnd(all[i:])
		}
		if all[i].inBraces {
			start, end = includeComma(text, start, end)
		}
		text = cut(text, start, end)
		wasLastTable := all[i].isHeader() && start == len(text)
		if wasLastTable {
			text = withoutBlankLastLine(text)
		}
	}
}

// withoutBlankLastLine drops the blank line that addTable puts before a table.
func withoutBlankLastLine(text string) string {
	newline := lineBreak(text)
	if !strings.HasSuffix(text, newline+newline) {
		return text
	}
	return strings.TrimSuffix(text, newline)
}

// tableEnd returns where the table ends whose header is the first of the statements.
func tableEnd(statements []statement) int {
	end := statements[0].end
	for _, s := range statements[1:] {
		if s.isHeader() {
			break
		}
		end = max(end, s.end)
	}
	return end
}

// includeComma widens a span to the comma after it, or else to the one before it.
func includeComma(text string, start, end int) (int, int) {
	next := skip(text, end, " \t")
	if strings.HasPrefix(text[next:], ",") {
		return start, next + 1
	}
	before := strings.TrimRight(text[:start], " \t")
	if strings.HasSuffix(before, ",") {
		return len(before) - 1, end
	}
	return start, end
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
