package safefile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ExpandHome reads a leading ~ as the home folder. A shell does not in quotes, or in a word such as --flag=~/name.
func ExpandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	homeDir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find %s: %w", path, err)
	}
	return filepath.Join(homeDir, strings.TrimPrefix(path, "~")), nil
}
