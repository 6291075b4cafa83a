package api

import (
	"unicode/utf8"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
	"github.com/replyslip-go/replyslip/pkg/paging"
)

// defaultPartBytes leaves room for the escaping of JSON text inside a string.
const defaultPartBytes = 16 << 10

// partRequest asks for a part of a task's result or input, in place of the whole.
type partRequest struct {
	// ofResult and ofInput can both be set, since a model may send 0 for the offset that it does not use.
	ofResult, ofInput bool
	// knowsInputParts says that the caller has sent input_offset. Older callers always get the input whole.
	knowsInputParts  bool
	offset, maxBytes int
}

func checkPartRequest(check *input.Check, req *tasksv1.GetTaskRequest) partRequest {
	resultOffset := check.Range("result_offset", req.ResultOffset, 0, jsonlimit.MaxBytes, 0)
	inputOffset := check.Range("input_offset", req.InputOffset, 0, jsonlimit.MaxBytes, 0)
	if resultOffset > 0 && inputOffset > 0 {
		check.Add("input_offset", "cannot go with result_offset; read one of them at a time")
	}
	namesResult := req.ResultOffset != nil || (req.MaxBytes != nil && req.InputOffset == nil)
	return partRequest{
		ofResult:        namesResult && inputOffset == 0,
		ofInput:         req.InputOffset != nil && resultOffset == 0,
		knowsInputParts: req.InputOffset != nil,
		offset:          max(resultOffset, inputOffset),
		maxBytes:        check.Range("max_bytes", req.MaxBytes, utf8.UTFMax, jsonlimit.MaxBytes, defaultPartBytes),
	}
}

// cutFrom replaces the reply's result or input by the part, if the task has what is asked for.
// isLater says that it has given a part after the first.
func (p partRequest) cutFrom(res *tasksv1.GetTaskResponse) (isLater bool, err error) {
	shown := res.GetTask()
	switch {
	case p.ofResult && shown.GetResult() != nil:
		res.ResultPart, err = partOf("result", shown.GetResult(), p.offset, p.maxBytes)
		shown.Result = nil
		noteOmitted(shown, "result")
	case p.ofInput && shown.GetInput() != nil:
		res.InputPart, err = partOf("input", shown.GetInput(), p.offset, p.maxBytes)
		shown.Input = nil
		noteOmitted(shown, "input")
	default:
		return false, nil
	}
	if err != nil {
		return false, err
	}

	// The other of the two would make the reply as large as the caller has asked it not to be.
	if len(shown.GetResult()) > paging.MaxFieldBytes {
		shown.Result = nil
		noteOmitted(shown, "result")
	}
	if p.knowsInputParts && len(shown.GetInput()) > paging.MaxFieldBytes {
		shown.Input = nil
		noteOmitted(shown, "input")
	}
	return p.offset > 0, nil
}

// partOf returns at most maxBytes of a field's text from offset on. It cuts only between characters.
func partOf(field string, text []byte, offset, maxBytes int) (*tasksv1.ResultPart, error) {
	if offset >= len(text) || !utf8.RuneStart(text[offset]) {
		return nil, input.Refuse(field+"_offset",
			"must be 0 or an earlier part's next_offset; the %s has %d bytes", field, len(text))
	}
	end := offset + maxBytes
	if end >= len(text) {
		return &tasksv1.ResultPart{Text: string(text[offset:])}, nil
	}
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return &tasksv1.ResultPart{Text: string(text[offset:end]), NextOffset: new(int32(end))}, nil
}
