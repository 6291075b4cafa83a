package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/worker"
	"github.com/replyslip-go/replyslip/pkg/input"
)

const onlyInsideWork = "It works only inside a program that replyslip work runs, and needs no key."

func askCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ask QUESTION",
		Short: "Inside work's program, ask the task's sender a question",
		Long: "Ask the task's sender a question. QUESTION can be @FILE, or - for stdin.\n" +
			"Exit afterwards: that sends it. The program runs again with the answer in task.answers.\n" +
			onlyInsideWork,
		Example: "  replyslip ask 'For which version?'; exit",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, words []string) error {
			question, err := readWords(cmd, words, "question", input.MaxNoteLength)
			if err != nil {
				return err
			}
			if err := worker.LeaveQuestion(question); err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "The question goes out when this program exits. The answer runs it again.")
			return nil
		},
	}
}

func progressCommand() *cobra.Command {
	var percent int
	cmd := &cobra.Command{
		Use:     "progress NOTE",
		Short:   "Inside work's program, say how far the task has come",
		Long:    "Say how far the task has come. NOTE can be @FILE, or - for stdin.\n" + onlyInsideWork,
		Example: "  replyslip progress 'Running the tests' --percent 60",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, words []string) error {
			note, err := readWords(cmd, words, "note", input.MaxReportLength)
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("percent") {
				return worker.LeaveProgress(note, nil)
			}
			if percent < 0 || percent > 100 {
				return fmt.Errorf("--percent must be from 0 to 100, not %d", percent)
			}
			return worker.LeaveProgress(note, &percent)
		},
	}
	cmd.Flags().IntVar(&percent, "percent", 0, "how much is done, from 0 to 100")
	return cmd
}

// readWords reads a text that needs no quotes. It checks the length here, since the relay's refusal would come too
// late for the program.
func readWords(cmd *cobra.Command, words []string, what string, maxLength int) (string, error) {
	text := strings.Join(words, " ")
	if len(words) == 1 {
		var err error
		text, err = readArgument(cmd, text)
		if err != nil {
			return "", err
		}
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return "", fmt.Errorf("the %s is empty", what)
	}
	if input.Cut(text, maxLength) != text {
		return "", fmt.Errorf("the %s is longer than %d characters", what, maxLength)
	}
	return text, nil
}
