package connect

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/safefile"
)

// launcherVariable is set by replyslip.mjs to its own path.
const launcherVariable = "REPLYSLIP_LAUNCHER"

// Program is the replyslip that entries start, by a path that will last.
type Program struct {
	Path string
	// Typed is what a person types to start replyslip.
	Typed string

	// running is the path of this process's binary.
	running string
}

// FindProgram returns this binary as PATH names it, so that an upgrade reaches the entries. Any other binary may
// vanish, as those of go run and the launcher's cache do, so entries get a copy in ~/.replyslip/bin.
func FindProgram() (Program, error) {
	running, err := os.Executable()
	if err != nil {
		return Program{}, fmt.Errorf("find this program: %w", err)
	}
	launcher := os.Getenv(launcherVariable)
	installed, err := exec.LookPath("replyslip")
	if err == nil && launcher == "" && sameFile(installed, running) {
		return Program{Path: installed, Typed: "replyslip", running: running}, nil
	}
	name := "replyslip"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path, err := home.Path("bin", name)
	if err != nil {
		return Program{}, err
	}
	typed := ShellWord(path)
	if launcher != "" {
		typed = "node " + ShellWord(launcher)
	}
	return Program{Path: path, Typed: typed, running: running}, nil
}

// Install makes or refreshes the copy, if one is needed.
func (p Program) Install() error {
	if sameFile(p.Path, p.running) {
		return nil
	}
	binary, err := os.ReadFile(p.running)
	if err != nil {
		return fmt.Errorf("copy this program: %w", err)
	}
	// Windows cannot replace a program that runs, so an equal copy is left alone.
	present, err := os.ReadFile(p.Path)
	if err == nil && bytes.Equal(present, binary) {
		return nil
	}
	if err := home.MakeFolderFor(p.Path); err != nil {
		return err
	}
	if err := safefile.Write(p.Path, binary, 0o700); err != nil {
		return fmt.Errorf("cannot keep a copy of replyslip for the client to start: %w", err)
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// ShellWord quotes a path, or any other word, if a shell would otherwise take it apart.
func ShellWord(path string) string {
	switch {
	case !strings.ContainsAny(filepath.ToSlash(path), " \t'\"`$&|;<>()*?[]{}#!\\"):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
