// Package validation judges the schemas, inputs and results that callers send, and words its refusals.
package validation

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/tasks/internal/schema"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// Validator is safe for concurrent use. Each method takes a payer, usually a workspace's id, whose share of the
// process's time and memory the work uses.
type Validator struct {
	Schemas *schema.Checker
	Memory  jsonvalue.Memory
}

// Argument is a JSON value as a caller has sent it.
type Argument struct {
	// Name is the argument's, for refusals.
	Name string
	JSON []byte
	// Exact says that a string is only ever a string. Otherwise one that does not match is also tried as JSON text.
	Exact bool
}

// Violations is the details of a refusal that lists what is wrong with a result, an input or a schema.
type Violations struct {
	Errors []schema.Violation `json:"validation_errors"`
	More   int                `json:"more,omitempty"`
}

// Request returns a new task's request as it is to be stored, if its result schema is sound and its input matches.
func (v Validator) Request(ctx context.Context, payer string, request task.Request) (task.Request, error) {
	resultSchema, err := v.acceptResultSchema(ctx, payer, request.ResultSchema, request.AssertFormats)
	if err != nil {
		return task.Request{}, err
	}
	taskInput, err := v.Input(ctx, payer, request.InputSchema, request.Input)
	if err != nil {
		return task.Request{}, err
	}
	request.ResultSchema = resultSchema.text
	request.BarsFirstRelease = resultSchema.beyondDraft7
	request.Input = taskInput
	return request, nil
}

// SavedRequest is Request for a request whose schemas come from a template or an offer.
// They were judged when they were saved, so it warns of nothing in them.
func (v Validator) SavedRequest(ctx context.Context, payer string, request task.Request) (task.Request, error) {
	saved := schema.Schema{JSON: request.ResultSchema, AssertFormats: request.AssertFormats}
	report, err := v.Schemas.Accept(ctx, payer, saved)
	if err != nil && !isUnusable(err) {
		return task.Request{}, fmt.Errorf("check a saved schema: %w", err)
	}
	// Only release 0.1.0 can have saved a schema that is unusable. It did not look at the keywords that draft-07 lacks.
	request.PlainDraft7 = isUnusable(err)
	request.BarsFirstRelease = report.BeyondDraft7

	request.Input, err = v.Input(ctx, payer, request.InputSchema, request.Input)
	if err != nil {
		return task.Request{}, err
	}
	return request, nil
}

// isUnusable reports whether an error of the checker's Accept finds fault with the schema.
func isUnusable(err error) bool {
	_, invalid := errors.AsType[*schema.InvalidError](err)
	return invalid || errors.Is(err, schema.ErrTooExpensive)
}

// Schema returns a result schema's text as it is to be stored.
func (v Validator) Schema(ctx context.Context, payer string, text []byte, assertFormats bool) ([]byte, error) {
	accepted, err := v.acceptResultSchema(ctx, payer, text, assertFormats)
	return accepted.text, err
}

// InputSchema returns an input schema's text as it is to be stored, or nil if there is none.
func (v Validator) InputSchema(ctx context.Context, payer string, text []byte) ([]byte, error) {
	if Absent(text) {
		return nil, nil
	}
	accepted, err := v.acceptSchema(ctx, payer, Argument{Name: "input_schema", JSON: text}, false)
	return accepted.text, err
}

// soundSchema is a schema that may be stored.
type soundSchema struct {
	// text is compact.
	text []byte
	// beyondDraft7 says that release 0.1.0 would read it differently.
	beyondDraft7 bool
}

func (v Validator) acceptResultSchema(
	ctx context.Context, payer string, text []byte, assertFormats bool,
) (soundSchema, error) {
	if Absent(text) {
		return soundSchema{}, input.Refuse("result_schema",
			`is required: the JSON Schema that the answer must match, such as {"type":"object"}`)
	}
	return v.acceptSchema(ctx, payer, Argument{Name: "result_schema", JSON: text}, assertFormats)
}

// acceptSchema refuses a schema that is not sound, and warns of what looks like a slip in one that is.
// The schema may have been sent inside a string.
func (v Validator) acceptSchema(
	ctx context.Context, payer string, sent Argument, assertFormats bool,
) (soundSchema, error) {
	code := "invalid_" + sent.Name
	text := sent.JSON
	quoted, holdsJSON := jsonInString(text)
	if holdsJSON {
		text = quoted
	} else if err := refuseBrokenSchema(code, sent); err != nil {
		return soundSchema{}, err
	}
	compact, err := jsonlimit.Compact(sent.Name, text)
	if err != nil {
		return soundSchema{}, fmt.Errorf("read %s: %w", sent.Name, err)
	}

	report, err := v.Schemas.Accept(ctx, payer, schema.Schema{JSON: compact, AssertFormats: assertFormats})
	if invalid, ok := errors.AsType[*schema.InvalidError](err); ok {
		refusal := fault.Invalid.New(code, "%s %s. Correct it and call again.", sent.Name, invalid.Reason).
			About(sent.Name, invalid.Reason)
		if len(invalid.Violations) > 0 {
			refusal = refusal.WithDetails(Violations{Errors: invalid.Violations, More: invalid.More})
		}
		return soundSchema{}, refusal
	}
	if errors.Is(err, schema.ErrTooExpensive) {
		return soundSchema{}, tooExpensive(err, "Simplify "+sent.Name+" and call again.")
	}
	if err != nil {
		return soundSchema{}, fmt.Errorf("check %s: %w", sent.Name, err)
	}
	for _, sentence := range report.Warnings {
		warning.Add(ctx, sent.Name+" "+sentence)
	}
	return soundSchema{text: compact, beyondDraft7: report.BeyondDraft7}, nil
}

// Input returns a new task's input as it is to be stored, or nil for none. It must match inputSchema unless that is
// nil. An input that was left out is judged as null.
func (v Validator) Input(ctx context.Context, payer string, inputSchema, text []byte) ([]byte, error) {
	if Absent(text) {
		text = []byte("null")
	}
	if inputSchema == nil {
		compact, err := jsonlimit.Compact("input", text)
		if err != nil {
			return nil, fmt.Errorf("read input: %w", err)
		}
		return OrNil(compact), nil
	}

	compact, err := v.match(ctx, payer, schema.Schema{JSON: inputSchema}, Argument{Name: "input", JSON: text})
	if mismatch, ok := errors.AsType[*schema.MismatchError](err); ok {
		return nil, refuseMismatch(mismatch, "input_schema_mismatch",
			"The input does not match the input_schema, so no task was made. "+
				"Correct everything in details.validation_errors and call again.")
	}
	if errors.Is(err, schema.ErrTooExpensive) {
		return nil, tooExpensive(err, "No task was made. Send a smaller input.")
	}
	if err != nil {
		return nil, fmt.Errorf("validate an input: %w", err)
	}
	return OrNil(compact), nil
}

// Result returns a result's text as it is to be stored, if it matches the task's schema.
func (v Validator) Result(ctx context.Context, t *task.Task, sent Argument) ([]byte, error) {
	// For a guest's task, too, the recipient's workspace has written both the schema and the result.
	payer := t.Recipient.WorkspaceID
	against := resultSchemaOf(&t.Request)

	compact, err := v.match(ctx, payer, against, sent)
	if mismatch, ok := errors.AsType[*schema.MismatchError](err); ok {
		return nil, refuseMismatch(mismatch, "result_schema_mismatch",
			"The result does not match the task's result_schema, so nothing was stored and the task is unchanged. "+
				"Correct everything in details.validation_errors and call complete_task again, "+
				"or call ask or fail_task if you cannot."+v.scalarAdvice(ctx, payer, against, sent, mismatch))
	}
	if errors.Is(err, schema.ErrTooExpensive) {
		return nil, tooExpensive(err, "Nothing was stored. "+
			"Send a smaller result, or call fail_task and say that the schema is too costly to check.")
	}
	if err != nil {
		return nil, fmt.Errorf("validate a result: %w", err)
	}
	return compact, nil
}

func resultSchemaOf(request *task.Request) schema.Schema {
	return schema.Schema{
		JSON:          request.ResultSchema,
		AssertFormats: request.AssertFormats,
		PlainDraft7:   request.PlainDraft7,
	}
}

func refuseMismatch(mismatch *schema.MismatchError, code, message string) error {
	violations := Violations{Errors: mismatch.Violations, More: mismatch.More}
	return fault.Invalid.New(code, "%s", message).WithDetails(violations)
}

func tooExpensive(cause error, advice string) error {
	return fault.Invalid.New("validation_too_expensive", "The schema is %v. %s", cause, advice)
}

// Absent reports whether a JSON argument was left out or null.
func Absent(text []byte) bool { return len(text) == 0 || string(text) == "null" }

// OrNil returns nil for a JSON argument that is absent.
func OrNil(text []byte) []byte {
	if Absent(text) {
		return nil
	}
	return text
}

// jsonInString returns what a JSON string holds, without surrounding space, and reports whether that is the text of
// an object or an array.
func jsonInString(text []byte) (content []byte, holdsJSON bool) {
	content = bytes.TrimSpace(contentOf(text))
	opensContainer := bytes.HasPrefix(content, []byte("{")) || bytes.HasPrefix(content, []byte("["))
	return content, opensContainer && json.Valid(content)
}
