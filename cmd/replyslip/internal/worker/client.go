package worker

import (
	"os/exec"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/headless"
)

// prepareClient adds to a client's command what it needs for this task. It leaves any other program alone.
func (p Program) prepareClient(cmd *exec.Cmd, given programInput, folder runFolder) error {
	if p.Client == nil {
		return nil
	}
	launch, err := p.Client.Prepare(headless.Run{
		Schema:    given.Task.ResultSchema,
		Dir:       folder.path("."),
		InputDir:  given.InputDir,
		OutputDir: given.OutputDir,
	})
	if err != nil {
		return err
	}
	cmd.Args = append(cmd.Args, launch.Args...)
	cmd.Env = append(cmd.Env, launch.Env...)
	return nil
}

// clientIsBusy returns the crash of a client that has met a rate limit, or nil.
// It reads only the client's report of a failure, so a model that writes about rate limits is not taken for one.
func (p Program) clientIsBusy(stdout string) *crashError {
	if p.Client == nil {
		return nil
	}
	opened, _ := openEnvelope(objectLines(stdout))
	if !headless.IsBusy(opened.failure) {
		return nil
	}
	return &crashError{
		status: "The worker's model is rate-limited or overloaded.",
		cause:  endOf(opened.failure),
		later:  true,
	}
}

// makeRoom drops the oldest lines until so many more bytes fit.
// A client prints a line for each step of a long job, with its tools' output, and only the last ones hold the answer.
func (b *boundedOutput) makeRoom(size int) {
	text := b.text.String()
	excess := len(text) + size - maxOutputBytes
	if excess <= 0 || excess > len(text) {
		return
	}
	_, kept, found := strings.Cut(text[excess-1:], "\n")
	if found {
		b.text.Reset()
		b.text.WriteString(kept)
	}
}
