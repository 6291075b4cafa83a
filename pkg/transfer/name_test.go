package transfer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANameBecomesALabel(t *testing.T) {
	for given, want := range map[string]string{
		" report final.pdf\n": "report final.pdf",
		"../../etc/passwd":    "passwd",
		`C:\Users\me\a.txt`:   "a.txt",
		"a\x00b\r\nc\x1b.txt": "abc.txt",
		"photo\u202egnp.exe":  "photognp.exe",
		"main..topic.diff":    "main..topic.diff",
		".gitignore":          ".gitignore",
		"größe 日本\u200d語.md":  "größe 日本\u200d語.md",
		"caf\xe9.txt":         "caf\uFFFD.txt",
	} {
		name, err := CleanName(given)
		require.NoError(t, err, given)
		require.Equal(t, want, name)
	}
}

func TestANameThatIsNoneOrTooLongIsRefused(t *testing.T) {
	for _, given := range []string{"", " ", ".", "..", ".\x00.", "a/..", "folder/", "\u200b"} {
		_, err := CleanName(given)
		require.ErrorContains(t, err, "name must be a file's name", "%q", given)
	}
	_, err := CleanName(strings.Repeat("é", 128))
	require.ErrorContains(t, err, "name must be at most 255 bytes, not 256")
}
