package worker

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/headless"
)

func TestAClientsAnswerSurvivesALongJob(t *testing.T) {
	step := `{"type":"item.completed","item":{"type":"command_execution","aggregated_output":"` +
		strings.Repeat("x", 100_000) + `"}}` + "\n"
	const end = `{"type":"item.completed","item":{"type":"agent_message","text":"42"}}` + "\n" +
		`{"type":"turn.completed"}` + "\n"
	stdout := &boundedOutput{dropsOldLines: true, onOverflow: func() {}}
	// LimitReader hides WriteTo, so the output comes in pieces as from a pipe.
	_, err := io.Copy(stdout, io.LimitReader(strings.NewReader(strings.Repeat(step, 30)+end), 2*maxOutputBytes))
	require.NoError(t, err)

	answer, err := unwrap(stdout.text.String(), []byte(`{}`))
	require.NoError(t, err)
	require.Equal(t, "42", answer)
}

func TestOnlyAClientsOwnReportIsARateLimit(t *testing.T) {
	const report = `{"type":"result","subtype":"success","is_error":true,"result":"API Error: 429"}`
	claude := Program{Client: &headless.Client{}}
	require.True(t, claude.clientIsBusy(report).later)
	require.Nil(t, claude.clientIsBusy(strings.Replace(report, "true", "false", 1)))
	require.Nil(t, Program{}.clientIsBusy(report))
}
