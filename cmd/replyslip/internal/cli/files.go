package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

// usualColumns is taken for the width of a terminal that does not tell its own.
const usualColumns = 80

// progressBar returns a bar on stderr, or nil if that is no terminal.
func progressBar(cmd *cobra.Command) *attachment.Bar {
	terminal, isFile := cmd.ErrOrStderr().(*os.File)
	if !isFile || !isTerminal(terminal) {
		return nil
	}
	columns, _, err := term.GetSize(int(terminal.Fd()))
	if err != nil || columns <= 0 {
		columns = usualColumns
	}
	return &attachment.Bar{Terminal: terminal, Columns: columns}
}

// uploadPaths uploads the files of --attach, and returns their ids. It uploads none unless it can read them all.
func uploadPaths(cmd *cobra.Command, relay *client.Client, paths []string) ([]string, error) {
	batch, err := attachment.OpenPaths(paths)
	if err != nil {
		return nil, fmt.Errorf("--attach: %w", err)
	}
	defer batch.Close()
	uploader := &attachment.Uploader{Relay: relay, Bar: progressBar(cmd)}
	return uploader.Upload(cmd.Context(), batch)
}

// saveFlag is --save. Without that flag it saves nothing.
type saveFlag struct {
	dir    string
	folder *attachment.Folder
}

func (s *saveFlag) addFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&s.dir, "save", "", usage)
	_ = cmd.MarkFlagDirname("save") // It fails only for an unknown flag.
}

// open makes and opens the folder, so that a bad one is found before anything is sent or waited for.
func (s *saveFlag) open(cmd *cobra.Command) (err error) {
	if !cmd.Flags().Changed("save") {
		return nil
	}
	if s.dir == "" {
		return errors.New("--save needs a folder; give . for the current one")
	}
	s.folder, err = attachment.OpenFolder(s.dir)
	if err != nil {
		return fmt.Errorf("--save: %w", err)
	}
	return nil
}

func (s *saveFlag) close() {
	if s.folder != nil {
		_ = s.folder.Close() // Each file has been synced.
	}
}

// save saves the files, and logs where each has gone. With an error, it returns those that came before.
func (s *saveFlag) save(cmd *cobra.Command, relay *client.Client, files []api.File) ([]attachment.Saved, error) {
	if s.folder == nil {
		return nil, nil
	}
	logf := logTo(cmd.ErrOrStderr())
	if len(files) == 0 {
		logf("there are no files to save")
	}
	var all []attachment.Saved
	for _, file := range files {
		saved, err := s.folder.Save(cmd.Context(), relay, file, progressBar(cmd))
		if err != nil && cmd.Context().Err() != nil {
			return all, fmt.Errorf("stopped before %s was saved", file.Name)
		}
		if err != nil {
			return all, err
		}
		logf("saved %s (%s)", saved.Path, attachment.Size(saved.Size))
		all = append(all, saved)
	}
	return all, nil
}

// savedThread is what --json prints: the thread, and where --save has put its files.
type savedThread struct {
	client.Thread
	Saved []attachment.Saved `json:"saved,omitempty"`
}

// printFiles prints a section with a line for each file, unless there are none.
// The name comes last, so that it cannot pass for an id or a size.
func printFiles(out io.Writer, heading string, files []api.File) {
	var lines []string
	for _, file := range files {
		line := fmt.Sprintf("%s %9s  %s", screen.Line(file.ID), attachment.Size(file.Size), screen.Line(file.Name))
		lines = append(lines, line)
	}
	printIfAny(out, heading, strings.Join(lines, "\n"))
}
