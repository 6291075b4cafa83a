package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/replyslip-go/replyslip/pkg/jsonsyntax"
	"github.com/spf13/cobra"
)

// readArgument returns the content of the file for @PATH, that of stdin for "-", and else the argument itself.
func readArgument(cmd *cobra.Command, argument string) (string, error) {
	var (
		content []byte
		err     error
	)
	path, isFile := strings.CutPrefix(argument, "@")
	switch {
	case isFile:
		content, err = os.ReadFile(path)
	case argument == "-":
		content, err = io.ReadAll(cmd.InOrStdin())
	default:
		return argument, nil
	}
	if err != nil {
		return "", err //nolint:wrapcheck // It names the step and the file.
	}
	if !utf8.Valid(content) {
		return "", fmt.Errorf("%s is not UTF-8 text; save it in that encoding", argument)
	}
	return strings.TrimPrefix(string(content), "\uFEFF"), nil
}

// readJSONArgument is readArgument for JSON. what names the argument in an error.
func readJSONArgument(cmd *cobra.Command, what, argument string) (json.RawMessage, error) {
	text, err := readArgument(cmd, argument)
	if err != nil {
		return nil, err
	}
	err = jsonsyntax.Check([]byte(text))
	path, isFile := strings.CutPrefix(argument, "@")
	switch {
	case err == nil:
		return json.RawMessage(strings.TrimSpace(text)), nil
	case isFile:
		return nil, fmt.Errorf("%s: %s is not JSON: %w", what, path, err)
	case argument == "-":
		return nil, fmt.Errorf("%s: stdin is not JSON: %w", what, err)
	}
	return nil, fmt.Errorf("%s must be JSON, @FILE, or - for stdin: %w", what, err)
}

// argumentOr returns the argument at index, or fallback if there are too few.
func argumentOr(args []string, index int, fallback string) string {
	if index >= len(args) {
		return fallback
	}
	return args[index]
}

// prompter asks a person for lines.
type prompter struct {
	cmd   *cobra.Command
	lines *bufio.Reader
}

func newPrompter(cmd *cobra.Command) prompter {
	return prompter{cmd: cmd, lines: bufio.NewReader(cmd.InOrStdin())}
}

// confirm reports whether the person answers the question with yes.
func (p prompter) confirm(question string) bool {
	answer := strings.ToLower(p.ask(question))
	return answer == "y" || answer == "yes"
}

// ask shows the prompt and returns the line that is typed. It returns "" at the end of input, or at Ctrl-C.
func (p prompter) ask(prompt string) string {
	fmt.Fprint(p.cmd.ErrOrStderr(), prompt)
	typed := make(chan string, 1)
	go func() {
		line, _ := p.lines.ReadString('\n') // A last line needs no line break.
		typed <- strings.TrimSpace(line)
	}()
	select {
	case line := <-typed:
		return line
	case <-p.cmd.Context().Done():
		return ""
	}
}
