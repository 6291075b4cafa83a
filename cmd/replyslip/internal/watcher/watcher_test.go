package watcher

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/driver"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

// These tests run on a simulated clock, which needs a relay in memory. tests/e2e runs the watcher against a real one.

// script answers each poll with its next entry: JSON, an HTTP status, or "stall". After the last one it stalls.
type script struct {
	polls []string
	// failAcks is how many acks fail before one succeeds.
	failAcks int

	mu       sync.Mutex
	began    time.Time
	polledAt []string
	acks     []string
}

func (s *script) RoundTrip(req *http.Request) (*http.Response, error) {
	answer := s.answer(req)
	if answer == "stall" {
		<-req.Context().Done()
		return nil, req.Context().Err()
	}
	status, err := strconv.Atoi(answer)
	if err != nil {
		status = http.StatusOK
	} else {
		answer = "<html>"
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(answer))}, nil
}

func (s *script) answer(req *http.Request) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if strings.HasSuffix(req.URL.Path, "/ack") {
		if s.failAcks > 0 {
			s.failAcks--
			return "502"
		}
		body, _ := io.ReadAll(req.Body)
		s.acks = append(s.acks, strings.TrimSpace(string(body)))
		return "{}"
	}
	s.polledAt = append(s.polledAt, time.Since(s.began).String())
	if len(s.polledAt) > len(s.polls) {
		return "stall"
	}
	return s.polls[len(s.polledAt)-1]
}

func handOut(wakes ...string) string {
	return `{"workspace_id":"w","wakes":[` + strings.Join(wakes, ",") + `]}`
}

// recorder is a driver that takes a minute and a half over the target "slow", fails the target "broken",
// and warns of the target "odd".
type recorder struct {
	mu          sync.Mutex
	failChecks  int
	caveat      error
	typed, logs []string
}

func (r *recorder) Probe(context.Context, string) error { return nil }

func (r *recorder) Check(context.Context) error {
	if r.failChecks > 0 {
		r.failChecks--
		return errors.New("not installed")
	}
	return r.caveat
}

func (r *recorder) Nudge(_ context.Context, target, notice string) (string, error) {
	switch target {
	case "slow":
		time.Sleep(90 * time.Second)
	case "broken":
		return "", errors.New("no such pane")
	case "odd":
		return "it may not have been sent", nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.typed = append(r.typed, target+": "+notice)
	return "", nil
}

func (r *recorder) logf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.logs = append(r.logs, fmt.Sprintf(format, args...))
}

func watchFor(t *testing.T, duration time.Duration, relay *script, herdr *recorder) (err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), duration)
		defer cancel()
		relay.began = time.Now()
		watcher := &Watcher{
			Relay:         &client.Client{Origin: "http://relay.test", Transport: relay},
			Drivers:       map[string]driver.Driver{"herdr": herdr},
			Interval:      3 * time.Second,
			LockWorkspace: func(string) error { return nil },
			Logf:          herdr.logf,
		}
		err = watcher.Run(ctx)
	})
	return err
}

func TestFailuresBackOffAndASuccessResetsThat(t *testing.T) {
	relay := &script{polls: []string{
		"502", handOut(), "stall", "500", "404", "200", "502", "502", "502", handOut(), "502", handOut(),
	}}
	require.NoError(t, watchFor(t, 262*time.Second, relay, &recorder{}))
	require.Equal(t, []string{
		"0s", "3s", "3s", "36s", "42s", "54s", "1m18s", "2m6s", "3m6s", "4m6s", "4m9s", "4m12s", "4m15s",
	}, relay.polledAt)
}

func TestWhatEndsTheWatcher(t *testing.T) {
	for _, polls := range [][]string{{"404"}, {"200"}, {"{}"}, {handOut(), "401"}, {handOut(), "403"}} {
		require.Error(t, watchFor(t, time.Hour, &script{polls: polls}, &recorder{}), polls)
	}
}

func TestOnlyTheTwoFixedNoticesAreTyped(t *testing.T) {
	herdr := &recorder{}
	relay := &script{polls: []string{handOut(), handOut(
		`{"id":"1","pane":"old","notice":"rm -rf /"}`,
		`{"id":"2","driver":"herdr","target":"mixed"}`,
		`{"id":"3","driver":"herdr","target":"mixed","notice":"`+wake.GuestNotice+`"}`,
	)}}
	require.NoError(t, watchFor(t, time.Second, relay, herdr))
	require.ElementsMatch(t, []string{"old: " + wake.Notice, "mixed: " + wake.GuestNotice}, herdr.typed)
}

func TestASlowPaneDelaysNoOtherAndIsNotTypedTwice(t *testing.T) {
	const slow = `{"id":"1","driver":"herdr","target":"slow"}`
	const quick = `{"id":"2","driver":"herdr","target":"quick"}`
	herdr := &recorder{}
	relay := &script{failAcks: 2, polls: []string{handOut(), handOut(slow), "stall", handOut(slow, quick)}}
	require.NoError(t, watchFor(t, 5*time.Minute, relay, herdr))
	require.Equal(t, []string{"quick: " + wake.Notice, "slow: " + wake.Notice}, herdr.typed)
	require.Equal(t, []string{`"2"`, `"1"`}, regexp.MustCompile(`"\d"`).FindAllString(strings.Join(relay.acks, ""), -1))
}

func TestAFailedWakeIsLoggedOnceAndAFailedCheckRunsAgain(t *testing.T) {
	failing := handOut(`{"id":"1","driver":"herdr","target":"broken"}`, `{"id":"2","driver":"zellij","target":"x"}`)
	good := handOut(`{"id":"3","driver":"herdr","target":"good"}`)
	herdr := &recorder{failChecks: 2}
	relay := &script{polls: []string{handOut(), good, handOut(), failing, handOut(), failing, handOut(), good}}
	require.NoError(t, watchFor(t, 20*time.Second, relay, herdr))
	acks := strings.Join(relay.acks, "")
	require.JSONEq(t, `{"failed":[{"id":"3","reason":"not installed"}],"wake_ids":[]}`, relay.acks[0])
	require.Equal(t, 2, strings.Count(acks, `{"id":"1","reason":"no such pane"}`), "each attempt is reported")
	require.Equal(t, []string{`"wake_ids":["3"]`}, regexp.MustCompile(`"wake_ids":\[[^\]]+\]`).FindAllString(acks, -1))
	require.ElementsMatch(t, []string{
		"driver herdr is not available: not installed",
		"watching workspace w at http://relay.test",
		"could not wake good: not installed",
		"could not wake broken: no such pane",
		`could not wake x: this CLI has no driver named "zellij"`,
		"woke good",
	}, herdr.logs)
}

func TestAnOutageIsLoggedWhenItStartsChangesAndEnds(t *testing.T) {
	herdr := &recorder{}
	relay := &script{polls: []string{handOut(), "502", "502", "502", "503", "503", handOut(), handOut(), "503"}}
	require.NoError(t, watchFor(t, 105*time.Second, relay, herdr))
	logged := regexp.MustCompile(`HTTP \d+|answers again`).FindAllString(strings.Join(herdr.logs, "\n"), -1)
	require.Equal(t, []string{"HTTP 502", "HTTP 503", "answers again", "HTTP 503"}, logged)
}

func TestAFailureOrWarningThatLastsIsLoggedOnce(t *testing.T) {
	relay := &script{polls: []string{handOut()}}
	for i := range 3 {
		broken := fmt.Sprintf(`{"id":"b%d","driver":"herdr","target":"broken"}`, i)
		odd := fmt.Sprintf(`{"id":"o%d","driver":"herdr","target":"odd"}`, i)
		relay.polls = append(relay.polls, handOut(broken, odd), handOut())
	}
	herdr := &recorder{}
	require.NoError(t, watchFor(t, 20*time.Second, relay, herdr))
	require.ElementsMatch(t, []string{
		"could not wake broken: no such pane", "warning: it may not have been sent", "woke odd", "woke odd", "woke odd",
	}, herdr.logs[2:])
}

func TestADriverWithACaveatWarnsAndWorks(t *testing.T) {
	herdr := &recorder{caveat: &driver.CaveatError{Warning: "it is old"}}
	relay := &script{polls: []string{handOut(), handOut(`{"id":"1","driver":"herdr","target":"good"}`)}}
	require.NoError(t, watchFor(t, time.Second, relay, herdr))
	require.Subset(t, herdr.logs, []string{"warning: it is old", "woke good"})
}

func TestAFailuresReasonIsOneShortLineWithNoKey(t *testing.T) {
	said := "refused\n\x1b rsk_" + strings.Repeat("k", 43) + " " + strings.Repeat("x", 500)
	reason := outcomeOf(errors.New(said)).failedFor
	require.Regexp(t, `^refused \S rsk_\.\.\. x+$`, reason)
	require.Len(t, []rune(reason), maxReasonLength)
}

func TestOnlyAnAgentThatWasNotFoundIsReportedUnreachable(t *testing.T) {
	relay := &script{}
	batch := []outcome{outcomeOf(driver.DeferUnreachable("no pane")), outcomeOf(driver.Defer("busy"))}
	require.NoError(t, acknowledge(t.Context(), &client.Client{Origin: "http://relay.test", Transport: relay}, batch))
	want := `{"wake_ids":[],"deferred":[{"reason":"no pane","unreachable":true},{"reason":"busy"}]}`
	require.JSONEq(t, want, relay.acks[0])
}
