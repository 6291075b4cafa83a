package transfer

import (
	"strings"
	"unicode"

	"github.com/replyslip-go/replyslip/pkg/input"
)

// maxNameBytes is what file systems allow.
const maxNameBytes = 255

// CleanName returns a file's name as a label: what follows its last separator, without the characters that cannot be
// seen or that disguise others. It refuses a name of which nothing is left, or too much.
func CleanName(given string) (string, error) {
	name := given[strings.LastIndexAny(given, `/\`)+1:]
	name = strings.TrimSpace(strings.Map(keepVisible, name))
	if strings.Trim(name, ". ") == "" {
		return "", input.Refuse("name", "must be a file's name, such as report.pdf")
	}
	if len(name) > maxNameBytes {
		return "", input.Refuse("name", "must be at most %d bytes, not %d", maxNameBytes, len(name))
	}
	return name, nil
}

func keepVisible(char rune) rune {
	// Emoji and some scripts need the two joiners.
	isHidden := unicode.In(char, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
	if isHidden && !unicode.Is(unicode.Join_Control, char) {
		return -1
	}
	return char
}
