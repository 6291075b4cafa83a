package a2a

import (
	"net/http"
	"time"
)

// writeTimeout bounds one write to a reader that has stopped reading.
const writeTimeout = time.Minute

// response is what the SDK writes to. If a method has failed before anything was written, its refusal is written in
// place of the SDK's, which has no statuses for most of the relay's refusals, and would open a stream to say them.
type response struct {
	http.ResponseWriter
	request *request

	hasBegun   bool
	isReplaced bool
}

func (r *response) WriteHeader(status int) {
	if r.hasBegun {
		return
	}
	r.hasBegun = true
	r.allowWriting()
	refused := r.request.refusal.Load()
	if refused == nil && r.request.path != "" {
		refused = r.request.explainUnread(status)
	}
	if refused == nil || r.request.hasStreamed.Load() {
		r.ResponseWriter.WriteHeader(status)
		return
	}
	r.isReplaced = true
	r.request.writeRefusal(r.ResponseWriter, refused)
}

func (r *response) Write(text []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	if r.isReplaced {
		return len(text), nil
	}
	r.allowWriting()
	return r.ResponseWriter.Write(text) //nolint:wrapcheck // the SDK only logs it
}

// Flush is what the SDK requires for a stream.
func (r *response) Flush() {
	_ = http.NewResponseController(r.ResponseWriter).Flush() // the next write fails too
}

// allowWriting takes the place of the server's deadline, which counts from the start of a request.
func (r *response) allowWriting() {
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
}
