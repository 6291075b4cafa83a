package cli

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

func TestTheExitStatusTellsHowATaskStands(t *testing.T) {
	t.Parallel()
	const (
		beforeQuestion = "2026-01-01T09:59:59.000Z"
		questionTime   = "2026-01-01T10:00:00.000Z"
	)
	message := func(from, at string) string { return fmt.Sprintf(`{"from":%q,"created_at":%q}`, from, at) }
	for name, test := range map[string]struct {
		status, messages string
		want             error
	}{
		"done":   {status: "done"},
		"failed": {status: "failed", want: exitStatusError(2)},
		"asking": {status: "needs_info", want: exitStatusError(3)},
		"open":   {status: "open", want: exitStatusError(4)},

		"answered by a message":    {"needs_info", message("Sender", questionTime), exitStatusError(4)},
		"an earlier message":       {"needs_info", message("Sender", beforeQuestion), exitStatusError(3)},
		"a message from the asker": {"needs_info", message("Recipient", questionTime), exitStatusError(3)},
	} {
		text := fmt.Sprintf(`{"task":{"from":"Sender","status":%q,"updated_at":%q},"messages":[%s]}`,
			test.status, questionTime, test.messages)
		var thread client.Thread
		require.NoError(t, json.Unmarshal([]byte(text), &thread))
		require.Equal(t, test.want, exitStatusOf(thread), name)
	}
}

func TestAQuestionStopsAWaitOnlyIfTheGroupNeedsItsTask(t *testing.T) {
	t.Parallel()
	for counts, goesOn := range map[string]bool{
		`"quorum":2`:            true,
		`"quorum":3`:            false,
		`"quorum":2,"failed":1`: false,
		`"quorum":2,"done":1,"tally":[{"count":1}]`: true,
		`"quorum":2,"done":1,"tally":[]`:            false,
	} {
		text := `{"group":{"status":"open","size":3,` + counts + `},"threads":[{"task":{"status":"needs_info"}}]}`
		var group client.GroupThreads
		require.NoError(t, json.Unmarshal([]byte(text), &group))
		require.Equal(t, goesOn, groupGoesOn(group), counts)
	}
}
