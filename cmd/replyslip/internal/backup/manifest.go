// Package backup copies a relay's rows, secrets and files into one archive, and back into an empty database.
//
// It needs no pg_dump, which may be missing or older than the server. The archive has no schema: a restore runs the
// migrations up to the versions that the archive names. docs/reference/backup-format.md describes the format.
package backup

import (
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// format rises only when an earlier release would misread an archive. Every earlier format stays readable.
const format = 1

// The entries of an archive, in their order.
const (
	manifestEntry = "manifest.json"
	secretsFolder = "secrets/"
	tablesFolder  = "tables/"
	filesFolder   = "files/"
	checksumEntry = "checksum"
)

// Manifest says what an archive holds.
type Manifest struct {
	Format int `json:"format"`
	// Release is that of the program that took the backup. The relay's may have been another.
	Release    string              `json:"release"`
	TakenAt    time.Time           `json:"taken_at"`
	Migrations migrations.Versions `json:"migrations"`
	Tables     []table             `json:"tables"`
	Sequences  []sequence          `json:"sequences"`
	// BucketsLeftOut names the object stores whose files the archive lists, but does not hold.
	BucketsLeftOut []string `json:"buckets_left_out,omitempty"`
}

type table struct {
	Schema  string   `json:"schema"`
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

type sequence struct {
	Schema    string `json:"schema"`
	Name      string `json:"name"`
	LastValue int64  `json:"last_value"`
}

func (t table) String() string { return t.Schema + "." + t.Name }

// folder is what the names of the table's entries begin with.
func (t table) folder() string { return tablesFolder + t.String() + "/" }

func (t table) quoted() string { return pgx.Identifier{t.Schema, t.Name}.Sanitize() }

// copyTarget names the table and its columns for COPY.
func (t table) copyTarget() string {
	var columns []string
	for _, column := range t.Columns {
		columns = append(columns, pgx.Identifier{column}.Sanitize())
	}
	return t.quoted() + " (" + strings.Join(columns, ", ") + ")"
}

func (m Manifest) hasTable(name string) bool {
	for _, table := range m.Tables {
		if table.String() == name {
			return true
		}
	}
	return false
}

// checkReadable refuses a backup that only a later release can restore.
func (m Manifest) checkReadable() error {
	if m.Format < 1 || len(m.Migrations) == 0 {
		return errNotABackup
	}
	latest, err := migrations.Latest()
	if err != nil {
		return err
	}
	if m.Format > format || latest.Lacks(m.Migrations) {
		return fmt.Errorf("this backup is of a newer relay than this replyslip, %s: restore it with that relay's "+
			"release or a later one (it was taken with %q)", service.Version, m.Release)
	}
	for schema := range m.Migrations {
		if latest[schema] == 0 {
			return errNotABackup
		}
	}
	return nil
}
