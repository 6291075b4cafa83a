package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func breaks(step string) answer {
	return func(*http.Request) (*http.Response, error) {
		return nil, &net.OpError{Op: step, Err: errors.New("broken")}
	}
}

func refuses(status int, code, retryAfter string) answer {
	return func(req *http.Request) (*http.Response, error) {
		res, err := says(status, `{"error":{"code":"`+code+`","message":"No."}}`)(req)
		res.Header = http.Header{"Retry-After": {retryAfter}}
		return res, err
	}
}

func patient(answers ...answer) (*Client, *scriptedTransport) {
	transport := &scriptedTransport{answers: answers}
	return clientOn(transport, Config{}), transport
}

func TestOnlyWhatIsSafeIsRepeated(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		tool       string
		first      answer
		isRepeated bool
	}{
		"a read whose reply is lost":       {"get_task", breaks("read"), true},
		"a completion behind a lone proxy": {"complete_task", says(502, "<html>"), true},
		"a send whose reply is lost":       {"send_message", breaks("read"), true},
		"a claim whose reply is lost":      {"claim_task", breaks("read"), false},
		"a claim that ran out of time":     {"claim_task", refuses(503, "unavailable", "1"), false},
		"a claim that never left":          {"claim_task", breaks("dial"), true},
		"a claim that found no room":       {"claim_task", refuses(503, "overloaded", "1"), true},
		"a tool that is newer than us":     {"new_tool", breaks("read"), false},
		"a refusal":                        {"get_task", refuses(404, "not_found", ""), false},
	} {
		synctest.Test(t, func(t *testing.T) {
			relay, _ := patient(test.first, says(200, "{}"))
			err := relay.Call(t.Context(), test.tool, nil, nil)
			require.Equal(t, test.isRepeated, err == nil, name)
		})
	}
}

func TestEachSendHasOneKeyForAllItsTries(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var keys []string
		relay, _ := patient(func(req *http.Request) (*http.Response, error) {
			var sent createTaskInput
			require.NoError(t, json.NewDecoder(req.Body).Decode(&sent))
			keys = append(keys, sent.IdempotencyKey)
			if len(keys)%2 == 1 {
				return breaks("read")(req)
			}
			return says(200, "{}")(req)
		})
		for _, key := range []string{"", " ", "mine"} {
			_, err := relay.Send(t.Context(), Request{To: "Coder", IdempotencyKey: key})
			require.NoError(t, err)
		}
		require.Equal(t, []string{keys[0], keys[0], keys[2], keys[2], "mine", "mine"}, keys)
		require.NotEqual(t, keys[0], keys[2])
		require.Len(t, keys[2], 26)
	})
}

func TestRetryAfterIsHonouredOrReported(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		date := began.Add(20 * time.Second).UTC().Format(http.TimeFormat)
		relay, _ := patient(refuses(503, "overloaded", date), refuses(429, "rate_limited", "7"), says(200, "{}"))
		require.NoError(t, relay.Call(t.Context(), "whoami", nil, nil))
		require.Equal(t, 27*time.Second, time.Since(began))

		relay, _ = patient(refuses(429, "rate_limited", "3600"))
		var refusal *Error
		require.ErrorAs(t, relay.Call(t.Context(), "create_task", nil, nil), &refusal)
		require.Equal(t, time.Hour, refusal.RetryAfter)
		require.Equal(t, 27*time.Second, time.Since(began))
	})
}

func TestACallGivesUpButAWaitDoesNot(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		relay, _ := patient(breaks("dial"))
		var unreachable *UnreachableError
		require.ErrorAs(t, relay.Call(t.Context(), "whoami", nil, nil), &unreachable)
		require.Less(t, time.Since(began), time.Minute)

		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		result, err := Await[int](ctx, relay, "t")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.Equal(t, "t", result.Task.ID)
		require.Greater(t, time.Since(began), time.Hour)
	})
}

func TestAnUploadStartsAgainOnlyIfItsReaderCan(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		halfway := func(req *http.Request) (*http.Response, error) {
			_, _ = req.Body.Read(make([]byte, 5))
			return breaks("write")(req)
		}
		content := strings.NewReader("skipped " + digits)
		_, err := content.Seek(8, io.SeekStart)
		require.NoError(t, err)
		relay, _ := patient(halfway, stores(0))
		_, err = relay.Upload(t.Context(), "a", content, 10)
		require.NoError(t, err)

		relay, transport := patient(halfway, stores(0))
		_, err = relay.Upload(t.Context(), "a", io.MultiReader(strings.NewReader(digits)), 10)
		require.True(t, IsTemporary(err), err)
		require.Len(t, transport.ranges, 1)
	})
}
