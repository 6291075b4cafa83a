package client

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNewNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	const url = "https://relay.test"
	token := func(context.Context) (string, error) { return "t", nil }
	for want, config := range map[string]Config{
		"must start with http": {Key: "k"},
		"bare origin":          {URL: url + "/tasks", Key: "k"},
		"Key is empty":         {URL: url, Key: " \n"},
		"not both":             {URL: url, Key: "k", Token: token},
		"the key alone":        {URL: url, Key: "Bearer k"},
	} {
		_, err := New(config)
		require.ErrorContains(t, err, want)
	}
	relay, err := New(Config{URL: " HTTPS://Relay.test:443/api/mcp/compact/\n", Key: "k\n"})
	require.NoError(t, err)
	require.Equal(t, url, relay.URL())
}

func TestEachRequestAsksForItsToken(t *testing.T) {
	t.Parallel()
	errNoToken := errors.New("signed out")
	tokens := []string{"first", "second"}
	var shown []string
	note := func(req *http.Request) (*http.Response, error) {
		shown = append(shown, req.Header.Get("Authorization"))
		return says(200, "{}")(req)
	}
	relay, err := New(Config{
		URL:       "http://relay.test",
		Transport: &scriptedTransport{answers: []answer{note}},
		Token: func(context.Context) (string, error) {
			if len(shown) == len(tokens) {
				return "", errNoToken
			}
			return tokens[len(shown)], nil
		},
	})
	require.NoError(t, err)
	require.NoError(t, relay.Call(t.Context(), "whoami", nil, nil))
	require.NoError(t, relay.Call(t.Context(), "whoami", nil, nil))
	require.ErrorIs(t, relay.Call(t.Context(), "whoami", nil, nil), errNoToken)
	require.Equal(t, []string{"Bearer first", "Bearer second"}, shown)
}

func TestARelayWithoutTheRoutesIsNotAMissingTask(t *testing.T) {
	t.Parallel()
	relay, _ := scripted(says(404, `{"error":{"code":"not_found","message":"No such route."}}`))
	_, err := relay.Thread(t.Context(), "t")
	require.ErrorContains(t, err, "too old")
	require.False(t, HasCode(err, "not_found"))
}

func TestAPathCannotLeadToAnotherHost(t *testing.T) {
	t.Parallel()
	relay, transport := scripted(says(200, "{}"))
	require.ErrorContains(t, relay.Do(t.Context(), http.MethodGet, ".other.test/", nil, nil), "slash")
	require.Empty(t, transport.ranges)
}

func TestARefusalsWarningsAreHeard(t *testing.T) {
	t.Parallel()
	var heard []string
	refusal := cannedResponse{400, `{"error":{"code":"validation_error"},"warnings":["No such argument."]}`}
	relay := clientOn(refusal, Config{
		OnWarning: func(_ context.Context, sentence string) { heard = append(heard, sentence) },
	})
	require.Error(t, relay.Call(t.Context(), "create_task", nil, nil))
	require.Equal(t, []string{"No such argument."}, heard)
}

func TestAThreadHasTheMessagesOfAllItsPages(t *testing.T) {
	t.Parallel()
	relay, _ := scripted(
		says(200, `{"task":{"status":"open"},"messages":[{"body":"<1>"}],"next_cursor":"c"}`),
		says(200, `{"task":{"status":"done","newer":1.0},"messages":[{"body":"2"}],"next_cursor":null}`),
	)
	thread, err := relay.Thread(t.Context(), "t")
	require.NoError(t, err)
	require.Equal(t, Done, thread.Task.Status)
	require.Equal(t, []Message{{Body: "<1>"}, {Body: "2"}}, thread.Messages)
	require.Contains(t, string(thread.Raw), `"newer":1.0`)
	require.Contains(t, string(thread.Raw), `[{"body":"<1>"},{"body":"2"}]`)
}
