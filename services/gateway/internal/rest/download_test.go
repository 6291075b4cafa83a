package rest

import (
	"mime"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

func TestRangesAndConditionsPickTheBytes(t *testing.T) {
	t.Parallel()
	file := view.File{Name: "a", Size: 100, SHA256: "abc", MediaType: "text/plain"}
	for _, c := range []struct {
		header         http.Header
		status         int
		offset, length int64
	}{
		{nil, 200, 0, 100},
		{http.Header{"Range": {"bytes=10-19"}}, 206, 10, 10},
		{http.Header{"Range": {"bytes=90-500"}}, 206, 90, 10},
		{http.Header{"Range": {"bytes=-5"}}, 206, 95, 5},
		{http.Header{"Range": {"bytes=1-2,5-6"}}, 200, 0, 100},
		{http.Header{"Range": {"bytes=10-"}, "If-Range": {`"abc"`}}, 206, 10, 90},
		{http.Header{"Range": {"bytes=10-"}, "If-Range": {`"other"`}}, 200, 0, 100},
		{http.Header{"If-None-Match": {`"abc"`}}, 304, 0, 0},
		{http.Header{"If-Match": {`"other"`}}, 412, 0, 0},
		{http.Header{"Range": {"bytes=100-"}}, 416, 0, 0},
	} {
		req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		req.Header = c.header
		answer := answerFor(req, file)
		require.Equal(t, c.status, answer.status, c.header)
		require.Equal(t, []int64{c.offset, c.length}, []int64{answer.offset, answer.length}, c.header)
	}
}

func TestNoFileIsServedAsWhatABrowserRuns(t *testing.T) {
	t.Parallel()
	for stored, served := range map[string]string{
		"text/html":             "application/octet-stream",
		"image/svg+xml":         "application/octet-stream",
		"application/xhtml+xml": "application/octet-stream",
		"text/javascript":       "application/octet-stream",
		"text/css":              "application/octet-stream",
		"text/x-diff":           "text/x-diff; charset=utf-8",
		"image/png":             "image/png",
	} {
		const name = `a "b"; é.html`
		header := headerOf(view.File{Name: name, MediaType: stored, IsText: true})
		require.Equal(t, served, header.Get("Content-Type"))
		disposition, parameters, err := mime.ParseMediaType(header.Get("Content-Disposition"))
		require.NoError(t, err)
		require.Equal(t, "attachment", disposition)
		require.Equal(t, map[string]string{"filename": name}, parameters)
	}
}
