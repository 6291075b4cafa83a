package edge

import (
	"net/http"
	"strconv"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// WriteJSON answers a request with JSON.
func WriteJSON(w http.ResponseWriter, status int, value any) {
	text, err := exactjson.Marshal(value)
	if err != nil {
		panic(err) // views are plain data
	}
	WriteJSONText(w, status, text)
}

// WriteJSONText is WriteJSON for a value that is encoded already.
func WriteJSONText(w http.ResponseWriter, status int, text []byte) {
	w.Header().Set("Content-Type", "application/json")
	// With its length, a client has the whole reply even while the handler is discarding a body.
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.WriteHeader(status)
	_, _ = w.Write(text) // the caller may have gone
}

// WriteError answers a request with a refusal, in the form that a program reads.
func WriteError(w http.ResponseWriter, refusal *fault.Error, warnings ...string) {
	if response, ok := w.(*observed); ok {
		response.code = refusal.Code
	}
	if refusal.Code == plan.LimitCode {
		WriteJSON(w, int(refusal.Kind), view.WithWarnings(view.PlanRefusalOf(refusal), warnings))
		return
	}
	if refusal.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(refusal.RetryAfterSeconds))
	}
	worded := view.Refusal{Error: view.Problem{
		Code:              refusal.Code,
		Message:           refusal.Message,
		Details:           refusal.Details,
		RetryAfterSeconds: refusal.RetryAfterSeconds,
	}}
	WriteJSON(w, int(refusal.Kind), view.WithWarnings(worded, warnings))
}
