package client

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

const digits = "0123456789"

var digitsFile = File{ID: "f", Size: 10, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(digits)))}

// answer is one response of a scriptedTransport.
type answer func(*http.Request) (*http.Response, error)

// scriptedTransport gives its answers in turn, and the last again and again. It notes the range of each request.
type scriptedTransport struct {
	answers []answer
	ranges  []string
}

func (s *scriptedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	next := s.answers[min(len(s.ranges), len(s.answers)-1)]
	s.ranges = append(s.ranges, req.Header.Get("Range"))
	return next(req)
}

func scripted(answers ...answer) (*Client, *scriptedTransport) {
	transport := &scriptedTransport{answers: answers}
	return clientOn(transport, Config{RetryFor: -1}), transport
}

func says(status int, body string) answer { return cannedResponse{status, body}.RoundTrip }

// trickles sends a byte after each gap.
func trickles(text string, gap time.Duration) answer {
	return func(req *http.Request) (*http.Response, error) {
		body := slowReader{req: req, rest: strings.NewReader(text), gap: gap}
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
	}
}

type slowReader struct {
	req  *http.Request
	rest io.Reader
	gap  time.Duration
}

func (r slowReader) Read(buffer []byte) (int, error) {
	select {
	case <-time.After(r.gap):
		return r.rest.Read(buffer[:1])
	case <-r.req.Context().Done():
		return 0, r.req.Context().Err()
	}
}

func TestADownloadGoesOnFromWhereItBroke(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		answers    []answer
		wantRanges []string
	}{
		"twice, with the relay away between": {
			[]answer{says(200, "012"), says(502, ""), says(206, "3456"), says(206, "789")},
			[]string{"", "bytes=3-", "bytes=3-", "bytes=7-"},
		},
		"behind a proxy that ignores ranges": {[]answer{says(200, "012"), says(200, digits)}, []string{"", "bytes=3-"}},

		"after a stall":          {[]answer{trickles(digits, time.Hour), says(200, digits)}, []string{"", ""}},
		"not if it is only slow": {[]answer{trickles(digits, time.Minute)}, []string{""}},
		"not beyond its size":    {[]answer{says(200, digits+digits)}, []string{""}},
	} {
		synctest.Test(t, func(t *testing.T) {
			relay, transport := scripted(test.answers...)
			var got strings.Builder
			require.NoError(t, relay.Download(t.Context(), digitsFile, &got), name)
			require.Equal(t, digits, got.String(), name)
			require.Equal(t, test.wantRanges, transport.ranges, name)
		})
	}
}

func TestADownloadThatCannotSucceedEnds(t *testing.T) {
	t.Parallel()
	_, fullDisk := io.Pipe()
	require.NoError(t, fullDisk.Close())
	for want, test := range map[string]struct {
		answer       answer
		out          io.Writer
		wantRequests int
	}{
		"SHA-256":      {says(200, "9876543210"), io.Discard, 1},
		"No such file": {says(404, `{"error":{"code":"not_found","message":"No such file"}}`), io.Discard, 1},
		"cannot reach": {says(200, ""), io.Discard, maxFruitlessTries},
		"closed pipe":  {says(200, digits), fullDisk, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			relay, transport := scripted(test.answer)
			require.ErrorContains(t, relay.Download(t.Context(), digitsFile, test.out), want)
			require.Len(t, transport.ranges, test.wantRequests, want)
		})
	}
}

// stores reads an upload a byte after each gap, and replies with the SHA-256 of digits.
func stores(gap time.Duration) answer {
	return func(req *http.Request) (*http.Response, error) {
		if _, err := io.ReadAll(slowReader{req: req, rest: req.Body, gap: gap}); err != nil {
			return nil, err
		}
		return says(201, `{"file":{"id":"f","sha256":"`+digitsFile.SHA256+`"}}`)(req)
	}
}

func TestAnUploadMayTakeAsLongAsItKeepsMoving(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		relay, _ := scripted(stores(time.Minute), stores(time.Hour))
		file, err := relay.Upload(t.Context(), "a", strings.NewReader(digits+" and what came later"), 10)
		require.NoError(t, err)
		require.Equal(t, "f", file.ID)

		_, err = relay.Upload(t.Context(), "a", strings.NewReader(digits), 10)
		require.True(t, IsTemporary(err), err)
	})
}

func TestAnUploadSaysWhyAnotherTryWouldNotHelp(t *testing.T) {
	t.Parallel()
	for want, test := range map[string]struct {
		answer  answer
		content io.Reader
	}{
		"SHA-256":        {stores(0), strings.NewReader("9876543210")},
		"became shorter": {stores(0), strings.NewReader("012")},
		"bad sector":     {stores(0), iotest.ErrReader(errors.New("bad sector"))},
		"a proxy":        {says(413, "<html>"), nil},
		"too old":        {says(404, `{"error":{"code":"not_found"}}`), nil},
		"Too many":       {says(403, `{"error":{"code":"too_many_files","message":"Too many"}}`), nil},
	} {
		relay, _ := scripted(test.answer)
		_, err := relay.Upload(t.Context(), "a", test.content, 10)
		require.ErrorContains(t, err, want)
		require.False(t, IsTemporary(err), want)
	}
}
