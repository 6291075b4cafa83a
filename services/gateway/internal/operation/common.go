package operation

import (
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// The inputs that several operations take.
var (
	id = field.Text("id").Required()

	cursor    = field.Text("cursor").Means("A next_cursor.")
	pageBytes = field.Integer("page_bytes").Between(paging.MinBytes, paging.MaxBytes).
			Means("Default 32768.")

	resultSchema = field.Schema("result_schema").Required().Means("JSON Schema of the answer.")
	inputSchema  = field.Schema("input_schema").OrNull().Means("JSON Schema of the input.")
	expectFiles  = view.ExpectFiles.Means("As create_task.")
)

// OKReply is the reply of an operation that has nothing to show.
type OKReply struct {
	OK bool `json:"ok"`
}

func showOK[Response any](Response) OKReply { return OKReply{OK: true} }
