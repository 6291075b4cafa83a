//go:build unix

package localpg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const (
	anyMajor    = 0
	oldestMajor = 14
)

// installPatterns are where package managers put servers that are not on PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",                      // Debian, Ubuntu
	"/usr/pgsql-*/bin",                               // Red Hat
	"/usr/libexec/postgresql*",                       // Alpine
	"/opt/homebrew/opt/postgresql*/bin",              // Homebrew on Apple silicon
	"/usr/local/opt/postgresql*/bin",                 // Homebrew on Intel
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin", // Homebrew on Linux
}

var errCannotRun = errors.New("cannot run")

var versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// chooseBinaries returns a folder with a server that runner can run. major is
// the version of the existing cluster, or anyMajor.
func chooseBinaries(ctx context.Context, cfg Config, runner account, major int) (string, error) {
	if cfg.BinDir != "" {
		return givenBinaries(ctx, cfg.BinDir, runner, major)
	}
	if !cfg.IgnoreInstalled {
		dir := newestServer(ctx, installedDirs(), runner, major)
		if dir != "" {
			return dir, nil
		}
		if err := ctx.Err(); err != nil {
			return "", err
		}
	}
	if major != anyMajor && major != pinnedMajor && cfg.Archive.SHA256 == "" {
		problem := fmt.Sprintf("the cluster in %s needs Postgres %d, and only %d can be downloaded: "+
			"install Postgres %[2]d, name its folder in REPLYSLIP_POSTGRES_BIN, or set DATABASE_URL",
			cfg.Dir, major, pinnedMajor)
		return "", &VersionError{Needed: major, problem: problem}
	}
	dir, err := downloadedBinaries(ctx, cfg, runner)
	if err != nil {
		return "", withInstallAdvice(err, major)
	}
	if err := checkDownload(ctx, dir, runner, major); err != nil {
		return "", withInstallAdvice(err, major)
	}
	return dir, nil
}

// givenBinaries checks the folder that Config.BinDir names, and returns its absolute path.
func givenBinaries(ctx context.Context, binDir string, runner account, major int) (string, error) {
	dir, err := filepath.Abs(binDir)
	if err != nil {
		return "", fmt.Errorf("find %s: %w", binDir, err)
	}
	if err := checkBinaries(ctx, dir, runner, major); err != nil {
		return "", err
	}
	return dir, nil
}

func withInstallAdvice(err error, major int) error {
	return fmt.Errorf("%w\nInstall Postgres %s, or set DATABASE_URL to use a server of your own",
		err, describeMajor(major))
}

// checkDownload runs both programs, since each has libraries of its own that this system may lack or have too old.
func checkDownload(ctx context.Context, dir string, runner account, major int) error {
	for _, program := range []string{"postgres", "initdb"} {
		_, err := reportedVersion(ctx, filepath.Join(dir, program), runner)
		if errors.Is(err, errCannotRun) {
			return fmt.Errorf("%w\nThe downloaded Postgres does not run on this system. %s", err, pinnedNeeds)
		}
		if err != nil {
			return err
		}
	}
	return checkBinaries(ctx, dir, runner, major)
}

func describeMajor(major int) string {
	if major == anyMajor {
		return fmt.Sprintf("%d or newer", oldestMajor)
	}
	return strconv.Itoa(major)
}

// installedDirs lists the folders that may hold a server: those on PATH, then those of package managers.
func installedDirs() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		dirs = append(dirs, matches...)
	}
	return dirs
}

// newestServer returns the folder with the newest server that suits, or "". Among equals the first wins.
func newestServer(ctx context.Context, dirs []string, runner account, major int) string {
	best := ""
	bestMajor := oldestMajor - 1
	for _, dir := range dirs {
		// The client tools are beside the real file, not beside a link to it.
		postgres, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"))
		if err != nil || !filepath.IsAbs(dir) {
			continue
		}
		dir = filepath.Dir(postgres)
		found, err := serverMajor(ctx, dir, runner)
		if err != nil {
			continue
		}
		suits := major == anyMajor || found == major
		if suits && found > bestMajor {
			best = dir
			bestMajor = found
		}
	}
	return best
}

// checkBinaries requires a server in dir that runs, is not too old, and can open the cluster.
func checkBinaries(ctx context.Context, dir string, runner account, major int) error {
	found, err := serverMajor(ctx, dir, runner)
	switch {
	case err != nil:
		return err
	case major != anyMajor && found != major:
		problem := fmt.Sprintf("the cluster needs Postgres %d, but %s has Postgres %d", major, dir, found)
		return &VersionError{Needed: major, problem: problem}
	case found < oldestMajor:
		return fmt.Errorf("%s has Postgres %d, but %d or newer is needed", dir, found, oldestMajor)
	}
	return nil
}

// serverMajor asks the server in dir for its major version. That also proves that runner can run it.
func serverMajor(ctx context.Context, dir string, runner account) (int, error) {
	for _, program := range []string{"initdb", "postgres"} {
		if _, err := exec.LookPath(filepath.Join(dir, program)); err != nil {
			return 0, fmt.Errorf("%s has no Postgres server: %w", dir, err)
		}
	}
	postgres := filepath.Join(dir, "postgres")
	out, err := reportedVersion(ctx, postgres, runner)
	if err != nil {
		return 0, err
	}
	match := versionOutput.FindSubmatch(out)
	if match == nil {
		return 0, fmt.Errorf("%s reports no Postgres version: %q", postgres, out)
	}
	major, err := strconv.Atoi(string(match[1]))
	if err != nil {
		return 0, fmt.Errorf("read the version of %s: %w", postgres, err)
	}
	return major, nil
}

// reportedVersion returns what a program prints for --version, or says why it does not run.
func reportedVersion(ctx context.Context, program string, runner account) ([]byte, error) {
	out, err := runner.command(ctx, program, "--version").CombinedOutput()
	if err == nil {
		return out, nil
	}
	if blocked := runner.checkReach(filepath.Dir(program)); blocked != nil {
		return nil, blocked
	}
	return nil, fmt.Errorf("%w %s: %w %s", errCannotRun, program, err, bytes.TrimSpace(out))
}
