package serve

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/localpg"
)

const moveAdvice = `%[1]w

To move the data to another major version, Postgres %[2]d must read it once more. Install it if it is gone. If it is
not on PATH or where package managers put it, name its folder after REPLYSLIP_POSTGRES_BIN= below.
Run this with the settings that serve has:

  %[3]s %[4]s backup %[5]s --data-dir %[6]s --without-bucket &&
  mv %[7]s %[8]s &&
  %[4]s restore %[5]s --data-dir %[6]s --reuse-bucket

The restore takes REPLYSLIP_POSTGRES_BIN, or else the newest Postgres that is installed. Then start serve again.
Once it works, you can delete %[5]s and %[8]s`

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// withMoveAdvice adds the commands that move a data directory, if err says that it needs another version of Postgres.
func withMoveAdvice(err error, dataDir string, settings map[string]string) error {
	mismatch, ok := errors.AsType[*localpg.VersionError](err)
	if !ok {
		return err
	}
	// Without these settings, the backup looks for the version that made the data.
	unset := "REPLYSLIP_POSTGRES_BIN="
	if !isUnset(settings, "REPLYSLIP_POSTGRES_ARCHIVE") {
		unset += " REPLYSLIP_POSTGRES_ARCHIVE= REPLYSLIP_POSTGRES_SHA256="
	}
	old := filepath.Join(dataDir, fmt.Sprintf("postgres-%d", mismatch.Needed))
	return fmt.Errorf(moveAdvice, err, mismatch.Needed, unset, ShellWord(os.Args[0]), ShellWord(old+".tar.gz"),
		ShellWord(dataDir), ShellWord(postgresDir(dataDir)), ShellWord(old))
}

// ShellWord returns text as a POSIX shell must be given it.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
