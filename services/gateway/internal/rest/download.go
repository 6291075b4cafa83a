package rest

import (
	"context"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
	"github.com/replyslip-go/replyslip/services/gateway/internal/signedurl"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// DownloadFile sends a file's bytes, or a range of them, to a caller with a credential or a download_url.
func (a API) DownloadFile(w http.ResponseWriter, r *http.Request) {
	answer, content, err := a.openContent(w, r)
	if err != nil {
		a.writeError(w, r, err)
		return
	}
	defer content.Close()
	maps.Copy(w.Header(), answer.header)
	w.WriteHeader(answer.status)
	// The length has been sent, so the server breaks the connection if bytes are missing.
	if _, err := io.Copy(w, content); err != nil && r.Context().Err() == nil {
		a.Relay.Log.WarnContext(r.Context(), "a download was cut short", "error", err)
	}
}

// openContent does all that can lead to a refusal, while a status can still say so.
func (a API) openContent(w http.ResponseWriter, r *http.Request) (*contentAnswer, io.ReadCloser, error) {
	identify := a.byCredential(r)
	if r.URL.Query().Has(signedurl.Parameter) {
		grant, err := a.grantOf(r, signedurl.Download)
		if err != nil {
			return nil, nil, err
		}
		identify = a.byGrant(r, grant)
	}
	ctx, call, err := a.admitTransfer(w, r, identify)
	if err != nil {
		return nil, nil, err
	}
	file, err := describeFile(ctx, call, r.PathValue("id"))
	if err != nil {
		return nil, nil, err
	}

	answer := answerFor(r, file)
	switch {
	case answer.status == http.StatusRequestedRangeNotSatisfiable:
		w.Header().Set("Content-Range", fmt.Sprintf("bytes */%d", file.Size))
		return nil, nil, fault.Kind(answer.status).New("invalid_range",
			"The header Range must name bytes that the file has, as in bytes=0-99. It has %d.", file.Size)
	case answer.status == http.StatusPreconditionFailed:
		return nil, nil, fault.Kind(answer.status).New("precondition_failed", "The file has another ETag.")
	case r.Method == http.MethodHead || answer.length == 0:
		return answer, http.NoBody, nil
	}
	content, err := call.OpenRange(ctx, file.ID, answer.offset, answer.length)
	if err != nil {
		return nil, nil, fmt.Errorf("download a file: %w", err)
	}
	return answer, content, nil
}

// describeFile holds a call's room only for itself, so that a slow download keeps no other call waiting.
func describeFile(ctx context.Context, call *operation.Call, idInPath string) (view.File, error) {
	id, err := field.PathValue("id", idInPath)
	if err != nil {
		return view.File{}, fmt.Errorf("read the path: %w", err)
	}
	if err := operation.GetFile.Route.TakeRoom(ctx); err != nil {
		return view.File{}, fmt.Errorf("describe the file: %w", err)
	}
	reply, err := operation.GetFile.Do(ctx, call, &tasksv1.GetFileRequest{Id: id})
	if err != nil {
		return view.File{}, fmt.Errorf("describe the file: %w", err)
	}
	if err := room.Rest(ctx); err != nil {
		return view.File{}, fmt.Errorf("give back the call's room: %w", err)
	}
	return reply.File, nil
}

// contentAnswer is a response without its bytes, and the range of the file that belongs in it.
type contentAnswer struct {
	status int
	header http.Header
	offset int64
	length int64
}

func (c *contentAnswer) Header() http.Header            { return c.header }
func (c *contentAnswer) WriteHeader(status int)         { c.status = status }
func (c *contentAnswer) Write(text []byte) (int, error) { return len(text), nil }

// answerFor has net/http judge the request's range and conditions. It asks as for HEAD, so nothing is read.
func answerFor(r *http.Request, file view.File) *contentAnswer {
	head := r.Clone(r.Context())
	head.Method = http.MethodHead
	// A server may answer with the whole file. Each of several ranges would cost a call.
	if strings.Contains(head.Header.Get("Range"), ",") {
		head.Header.Del("Range")
	}
	answer := &contentAnswer{header: headerOf(file)}
	position := io.NewSectionReader(nil, 0, file.Size)
	http.ServeContent(answer, head, "", time.Time{}, position)
	answer.offset, _ = position.Seek(0, io.SeekCurrent)                              // it cannot fail
	answer.length, _ = strconv.ParseInt(answer.header.Get("Content-Length"), 10, 64) // a 304 has none
	return answer
}

// activeType matches the media types that a browser could run, or apply to a page.
var activeType = regexp.MustCompile(`html|xml|xsl|script|css|wasm|^multipart/`)

// headerOf keeps a browser from running the file in the relay's origin. The guard has already forbidden sniffing.
func headerOf(file view.File) http.Header {
	contentType := file.MediaType
	switch {
	case activeType.MatchString(contentType):
		contentType = "application/octet-stream"
	case file.IsText && strings.HasPrefix(contentType, "text/"):
		contentType += "; charset=utf-8"
	}
	return http.Header{
		"Content-Type":                 {contentType},
		"Content-Disposition":          {mime.FormatMediaType("attachment", map[string]string{"filename": file.Name})},
		"Content-Security-Policy":      {"sandbox; default-src 'none'"},
		"Cross-Origin-Resource-Policy": {"same-origin"},
		"Etag":                         {`"` + file.SHA256 + `"`},
	}
}
