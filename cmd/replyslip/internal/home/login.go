package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// ErrNoLogin means that nobody has signed in on this machine.
var ErrNoLogin = errors.New("you are not signed in: run replyslip login")

const loginFile = "login.json"

// Login is the session of the person who last signed in.
type Login struct {
	RelayURL    string `json:"relay_url"`
	Email       string `json:"email"`
	WorkspaceID string `json:"workspace_id"`
	Session     string `json:"session"`
}

// Save replaces the saved session.
func (l Login) Save() error {
	path, err := Path(loginFile)
	if err != nil {
		return err
	}
	return WriteJSON(path, l)
}

// LoadLogin returns the saved session, or ErrNoLogin.
func LoadLogin() (Login, error) {
	path, err := Path(loginFile)
	if err != nil {
		return Login{}, err
	}
	var login Login
	err = ReadJSON(path, &login)
	if errors.Is(err, fs.ErrNotExist) {
		return Login{}, ErrNoLogin
	}
	if err != nil {
		return Login{}, err
	}
	return login, nil
}

// RemoveLogin forgets the session.
func RemoveLogin() error {
	path, err := Path(loginFile)
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil {
		return fmt.Errorf("forget the session: %w", err)
	}
	return nil
}
