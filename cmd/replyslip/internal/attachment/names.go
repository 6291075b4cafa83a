// Package attachment moves files between this machine's disk and a relay.
package attachment

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

const (
	// maxNameBytes is the longest name that common file systems take.
	maxNameBytes = 255
	// maxExtensionBytes tells an extension from the rest of a long name that happens to have a dot.
	maxExtensionBytes = 16
)

// deviceName matches the names that Windows takes for a device, which it does whatever their extension.
var deviceName = regexp.MustCompile(`(?i)^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)`)

// diskName turns a file's name, which another party has chosen, into one that is harmless on every system.
func diskName(label string) string {
	name := strings.Map(replaceForbidden, screen.Text(label))
	// Windows drops dots and spaces from the end of a name.
	name = strings.TrimRight(strings.TrimSpace(name), ". ")
	// Programs obey hidden files such as .envrc, and take a name with a dash in front for a flag.
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "-") || deviceName.MatchString(name) {
		return "_" + name
	}
	return cmp.Or(name, "file")
}

func replaceForbidden(r rune) rune {
	if strings.ContainsRune("/\\<>:\"|?*\t\n", r) || r == unicode.ReplacementChar {
		return '_'
	}
	return r
}

// numbered returns the name for the nth file that wants it: fix.diff, fix-2.diff, and so on.
// A name that would be too long is cut, and keeps its extension.
func numbered(name string, n int) string {
	ending := extensionOf(name)
	stem := strings.TrimSuffix(name, ending)
	if n > 1 {
		ending = fmt.Sprintf("-%d%s", n, ending)
	}
	room := min(len(stem), maxNameBytes-len(ending))
	return strings.ToValidUTF8(stem[:room], "") + ending
}

// extensionOf is path.Ext, but for taking .tar.gz and its like as one.
func extensionOf(name string) string {
	extension := path.Ext(name)
	if len(extension) > maxExtensionBytes {
		return ""
	}
	if strings.HasSuffix(name, ".tar"+extension) {
		return ".tar" + extension
	}
	return extension
}
