package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/backup"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/safefile"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/serve"
	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// standardStream stands for stdout or stdin in place of a file's name.
const standardStream = "-"

func backupCommand() *cobra.Command {
	var (
		dataDir string
		source  backup.Source
	)
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save a relay's database, secrets and files in one file, also while it runs",
		Long: "Save a relay's database, secrets and files in a new FILE, or with - on stdout.\n" +
			"The relay may be running. Give this command the settings that the relay has, such as DATABASE_URL.\n" +
			"The file is not encrypted. See docs/guides/backup.md.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			source.Settings, err = settingsWithDataDir(dataDir)
			if err != nil {
				return err
			}
			return takeBackup(cmd, source, args[0])
		},
	}
	cmd.Flags().StringVar(&dataDir, "data-dir", "", "the relay's data directory (default: as for serve)")
	cmd.Flags().BoolVar(&source.WithoutBucket, "without-bucket", false,
		"leave out the files that are in an object store")
	return cmd
}

func takeBackup(cmd *cobra.Command, source backup.Source, file string) error {
	ctx, console := cmd.Context(), cmd.ErrOrStderr()
	var summary backup.Summary
	write := func(out io.Writer) (err error) {
		summary, err = serve.Backup(ctx, source, out, console)
		return err
	}
	saved, err := saveBackup(cmd, file, write)
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted, so no backup was saved")
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(console, "Saved %s: %s.\n", saved, contentsOf(summary))
	fmt.Fprintln(console, "It holds the relay's secrets, so keep it private.")
	if len(summary.BucketsLeftOut) > 0 {
		fmt.Fprintf(console, "It leaves out the files in %s.\n", strings.Join(summary.BucketsLeftOut, " and "))
	}
	if len(summary.LostFiles) > 0 {
		return fmt.Errorf("the backup has all but these files, which the object store has lost: %s",
			strings.Join(summary.LostFiles, ", "))
	}
	return nil
}

// saveBackup returns words for what it has saved.
func saveBackup(cmd *cobra.Command, file string, write func(io.Writer) error) (string, error) {
	if file == standardStream {
		if isTerminal(cmd.OutOrStdout()) {
			return "", errors.New("a backup is not for a terminal: name a file, or redirect the output")
		}
		return "a backup", write(cmd.OutOrStdout())
	}
	path, err := backupPath(file)
	if err != nil {
		return "", err
	}
	size, err := backup.SaveAs(path, write)
	return fmt.Sprintf("%s (%s)", path, attachment.Size(size)), err
}

func restoreCommand() *cobra.Command {
	var (
		dataDir     string
		reuseBucket bool
	)
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Bring a backup into an empty data directory, or an empty database",
		Long: "Bring a backup into an empty data directory, or into the empty database at DATABASE_URL.\n" +
			"With - it reads stdin. It replaces nothing. See docs/guides/backup.md.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := settingsWithDataDir(dataDir)
			if err != nil {
				return err
			}
			err = restoreBackup(cmd, settings, args[0], reuseBucket)
			if err != nil && cmd.Context().Err() != nil {
				return fmt.Errorf("interrupted, so nothing was restored: %w", err)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&dataDir, "data-dir", "", "the data directory to fill (default: as for serve)")
	cmd.Flags().BoolVar(&reuseBucket, "reuse-bucket", false,
		"for a backup that left its bucket out: take that bucket over from a relay that will never run again")
	return cmd
}

func restoreBackup(cmd *cobra.Command, settings map[string]string, file string, reuseBucket bool) error {
	in, err := openBackup(cmd, file)
	if err != nil {
		return err
	}
	defer in.Close()
	archive, err := backup.Open(in)
	if err != nil {
		return err
	}
	if len(archive.Manifest.BucketsLeftOut) > 0 && !reuseBucket {
		return fmt.Errorf("this backup left out the files in %s, and two relays that share those delete each other's: "+
			"pass --reuse-bucket if the old relay will never run again, or if this one gets a copy or no bucket",
			strings.Join(archive.Manifest.BucketsLeftOut, " and "))
	}
	latest, err := migrations.Latest()
	if err != nil {
		return err
	}
	restored, err := serve.Restore(cmd.Context(), archive, settings, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	reportRestore(cmd.OutOrStdout(), restored, latest)
	return nil
}

// reportRestore says what has been restored, and what to do next.
func reportRestore(out io.Writer, restored serve.Restored, latest migrations.Versions) {
	fmt.Fprintf(out, "Restored the relay as it was at %s: %s.\n",
		restored.TakenAt.Format(time.RFC3339), contentsOf(restored.Summary))
	if len(restored.LostFiles) > 0 {
		fmt.Fprintf(out, "These files have no bytes, since the object store had lost them before the backup: %s.\n",
			strings.Join(restored.LostFiles, ", "))
	}
	if restored.DataDir == "" {
		fmt.Fprintln(out, "The relay needs this ENCRYPTION_KEY, and the backup's UNSUBSCRIBE_SECRET.")
		fmt.Fprintln(out, "Next, start serve. For the four services, run replyslip setup database first.")
	} else {
		fmt.Fprintln(out, "Next, with the same settings: replyslip serve --data-dir", serve.ShellWord(restored.DataDir))
	}
	if restored.Migrations.Lacks(latest) {
		fmt.Fprintln(out, "That migrates this data of an earlier release. To go back, start that release instead.")
	}
}

func openBackup(cmd *cobra.Command, file string) (io.ReadCloser, error) {
	if file == standardStream {
		return interruptible(cmd.Context(), cmd.InOrStdin()), nil
	}
	path, err := backupPath(file)
	if err != nil {
		return nil, err
	}
	found, err := os.Stat(path)
	if err == nil && found.IsDir() {
		return nil, fmt.Errorf("%s is a folder: name the file that replyslip backup wrote", path)
	}
	return os.Open(path)
}

// interruptible returns a reader that fails once ctx has ended, also while in is silent.
func interruptible(ctx context.Context, in io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, in)
		writer.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	return reader
}

// backupPath returns the path of the file that the user has named.
func backupPath(file string) (string, error) {
	if strings.TrimSpace(file) == "" {
		return "", errors.New("the file's name is empty")
	}
	if os.IsPathSeparator(file[len(file)-1]) {
		return "", fmt.Errorf("%s ends in a slash, as a folder does: name a file", file)
	}
	return safefile.ExpandHome(file)
}

// settingsWithDataDir returns the environment. dataDir, if given, wins over it.
func settingsWithDataDir(dataDir string) (map[string]string, error) {
	settings, err := service.Environment()
	if err != nil {
		return nil, err
	}
	settings["REPLYSLIP_DATA_DIR"] = cmp.Or(dataDir, settings["REPLYSLIP_DATA_DIR"])
	return settings, nil
}

func contentsOf(summary backup.Summary) string {
	if summary.Objects == 0 {
		return fmt.Sprintf("%d rows", summary.Rows)
	}
	return fmt.Sprintf("%d rows, and %d of an object store's files", summary.Rows, summary.Objects)
}
