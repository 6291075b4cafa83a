package worker

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

func TestATaskRunsWithoutAnEarlierOneThatCannotBeRead(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"not_found", "already_claimed", "lease_lost"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"result":{"isError":true,"content":[{"text":%q}]}}`, `{"error":"`+code+`"}`)
		}))
		t.Cleanup(server.Close)
		relay := &client.Client{Origin: server.URL, Transport: server.Client().Transport}
		worker := &Worker{Relay: relay, Logf: t.Logf}

		later := client.Task{Task: api.Task{ID: "later", Follows: "earlier"}}
		earlier, err := worker.earlierTask(t.Context(), plainJob{}, later)
		require.NoError(t, err, code)
		require.Nil(t, earlier)
	}
}
