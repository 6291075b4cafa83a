package dashboard

import (
	"regexp"
	"strings"
)

// A form has the patterns of expect_files in one field, with commas between them, since a name can have spaces.
// A comma that is part of a pattern has a backslash before it.

const expectFilesField = "expect_files"

var typedPattern = regexp.MustCompile(`(?:\\,|[^,])+`)

// patterns reads the field. It gives an empty list for a blank one.
func (f form) patterns() []string {
	patterns := []string{}
	for _, typed := range typedPattern.FindAllString(f.Get(expectFilesField), -1) {
		pattern := strings.ReplaceAll(strings.TrimSpace(typed), `\,`, ",")
		if pattern != "" {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// patternsText is what the field shows for stored patterns.
func patternsText(patterns []string) string {
	escaped := make([]string, len(patterns))
	for i, pattern := range patterns {
		escaped[i] = strings.ReplaceAll(pattern, ",", `\,`)
	}
	return strings.Join(escaped, ", ")
}
