package home

import (
	"crypto/sha256"
	"encoding/hex"
)

// WatcherKey is a watcher key that replyslip agent add made for this machine.
type WatcherKey struct {
	RelayURL    string `json:"relay_url"`
	WorkspaceID string `json:"workspace_id"`
	ID          string `json:"id"`
	Key         string `json:"key"`
	// UserID is that of its maker. Release 0.1.0 saved none.
	UserID string `json:"user_id,omitempty"`
}

// WorkspaceHash stands for one workspace of one relay in a file's name.
func WorkspaceHash(origin, workspaceID string) string {
	sum := sha256.Sum256([]byte(origin + "\n" + workspaceID))
	return hex.EncodeToString(sum[:8])
}

// Save replaces the saved key of the same workspace.
func (w WatcherKey) Save() error {
	path, err := Path("watchers", WorkspaceHash(w.RelayURL, w.WorkspaceID)+".json")
	if err != nil {
		return err
	}
	return WriteJSON(path, w)
}

// WatcherKeys returns the saved keys, one per workspace.
func WatcherKeys() ([]WatcherKey, error) {
	names, err := JSONFiles("watchers")
	if err != nil {
		return nil, err
	}
	keys := make([]WatcherKey, len(names))
	for i, name := range names {
		path, err := Path("watchers", name+".json")
		if err != nil {
			return nil, err
		}
		if err := ReadJSON(path, &keys[i]); err != nil {
			return nil, err
		}
	}
	return keys, nil
}
