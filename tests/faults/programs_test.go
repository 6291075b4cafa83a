package faults

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/replyslip-go/replyslip/pkg/localpg"
	"github.com/replyslip-go/replyslip/tests/proc"
	"github.com/replyslip-go/replyslip/tests/release"
	"github.com/replyslip-go/replyslip/tests/seaweed"
)

// The folder of programs has a folder for each build of the relay, and links to the outside programs.
const (
	today        = "today"
	firstRelease = release.First
	postgresLink = "postgres"
	seaweedLink  = "weed"
)

// program returns the path of something in the folder of programs.
func program(path ...string) string { return filepath.Join(*programsDir, filepath.Join(path...)) }

// preparePrograms returns the folder of programs. It fills the folder unless an earlier run has.
func preparePrograms(scratch string) (string, error) {
	dir, err := filepath.Abs(cmp.Or(*programsDir, filepath.Join(scratch, "programs")))
	if err != nil {
		return "", err
	}
	// This link is made last.
	lastLink := filepath.Join(dir, seaweedLink)
	if _, err := os.Stat(lastLink); err == nil {
		return dir, nil
	}

	ctx := context.Background()
	weed, err := seaweed.Program()
	if err != nil {
		return "", err
	}
	if err := proc.Build(ctx, filepath.Join(dir, today)); err != nil {
		return "", err
	}
	first, err := release.Build(ctx, firstRelease)
	if err != nil {
		return "", err
	}
	postgres, err := findPostgres(ctx, scratch)
	if err != nil {
		return "", fmt.Errorf("find Postgres: %w", err)
	}
	return dir, errors.Join(
		os.Symlink(first.BinDir, filepath.Join(dir, firstRelease)),
		os.Symlink(postgres, filepath.Join(dir, postgresLink)),
		os.Symlink(weed, lastLink),
	)
}

// findPostgres returns the folder of the Postgres that serve would run.
func findPostgres(ctx context.Context, scratch string) (string, error) {
	server, err := localpg.Start(ctx, localpg.Config{
		Dir:      filepath.Join(scratch, "trial"),
		Settings: map[string]string{"fsync": "off"},
	})
	if err != nil {
		return "", err
	}
	return server.BinDir(), server.Stop()
}
