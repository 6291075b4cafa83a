package attachment

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANameIsHarmlessOnEverySystem(t *testing.T) {
	t.Parallel()
	for label, want := range map[string]string{
		"Bericht für Mai.pdf": "Bericht für Mai.pdf",
		"../../x":             "_.._.._x",
		`C:\x`:                "C__x",
		"a.txt:stream":        "a.txt_stream",
		"a\x1b[2J\n.txt":      "a_[2J_.txt",
		"a\u202efdp.exe":      "a_fdp.exe",
		"..":                  "file",
		"":                    "file",
		"a.txt. ":             "a.txt",
		".envrc":              "_.envrc",
		"-rf":                 "_-rf",
		"NUL":                 "_NUL",
		"con .tar.gz":         "_con .tar.gz",
		"Com¹.txt":            "_Com¹.txt",
		"console.log":         "console.log",
	} {
		require.Equal(t, want, diskName(label), label)
	}
}

func TestANumberGoesBeforeTheExtension(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"fix.diff":                        "fix-2.diff",
		"Makefile":                        "Makefile-2",
		"logs.tar.gz":                     "logs-2.tar.gz",
		strings.Repeat("é", 200) + ".txt": strings.Repeat("é", 124) + "-2.txt",
		"a." + strings.Repeat("b", 300):   "a." + strings.Repeat("b", 251) + "-2",
	} {
		require.Equal(t, want, numbered(name, 2))
	}
}
