package dashboard

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// maxFormBytes bounds a form's text. Its files have limits of their own.
const maxFormBytes edge.BodyLimit = 1 << 20

var errFormCutShort = fault.Invalid.New("invalid_form", "The form did not arrive whole. Nothing was changed.")

// readForm reads the form that the request brings, if it brings one.
func (v *visit) readForm() error {
	if v.r.Method != http.MethodPost {
		return nil
	}
	mediaType, parameters, _ := mime.ParseMediaType(v.r.Header.Get("Content-Type")) // ParseForm refuses a bad one.
	if v.page.takesFiles && mediaType == "multipart/form-data" {
		return v.readFormWithFiles(parameters["boundary"])
	}

	limit := maxFormBytes
	if v.page.isPublic() {
		limit = edge.ShortBody
	}
	body, err := edge.ReadBody(v.r, limit, v.payerOfLargeForm)
	if err != nil {
		return fmt.Errorf("read the form: %w", err)
	}
	v.r.Body = io.NopCloser(bytes.NewReader(body))
	if err := v.r.ParseForm(); err != nil {
		return errFormCutShort
	}
	v.submitted = form{v.r.PostForm}
	return nil
}

// payerOfLargeForm returns whose share of memory a large form takes. Only a public page takes one from a stranger.
func (v *visit) payerOfLargeForm() (*principal.Principal, error) {
	if v.page.isPublic() {
		return &principal.Principal{}, nil
	}
	person, err := v.desk.Identify(v.r, operation.GetMe.Operation)
	if err != nil {
		return nil, fmt.Errorf("identify the visitor: %w", err)
	}
	return person, nil
}
