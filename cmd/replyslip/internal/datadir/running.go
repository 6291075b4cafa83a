package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/safefile"
)

// runningFile tells replyslip admin where the services of a running serve are. It holds no secret.
const runningFile = "running.json"

// Announce records the settings under which other processes can reach this serve.
func (d *Dir) Announce(settings map[string]string) error {
	text, err := json.Marshal(settings)
	if err != nil {
		return fmt.Errorf("encode %s: %w", runningFile, err)
	}
	return safefile.Write(filepath.Join(d.Path, runningFile), text, 0o600)
}

// Running returns what the serve that uses the directory has announced, with the secret that it generated, if any.
func Running(path string) (map[string]string, error) {
	path, err := Resolve(path)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(path, runningFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no replyslip serve is running in %s: "+
			"start it, pass its --data-dir, or set the services' addresses (docs/reference/admin.md)", path)
	}
	if err != nil {
		return nil, fmt.Errorf("find the running serve: %w", err)
	}
	var settings map[string]string
	if err := json.Unmarshal(text, &settings); err != nil {
		return nil, fmt.Errorf("read %s in %s: %w", runningFile, path, err)
	}
	// The file is missing if serve was given its secret in the environment.
	secret, _ := os.ReadFile(SecretPath(path, "REPLYSLIP_INTERNAL_SECRET"))
	settings["REPLYSLIP_INTERNAL_SECRET"] = string(secret)
	return settings, nil
}
