package client

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Result is a task's result, as a Go type.
type Result[T any] struct {
	Value T
	// Task has the rest, such as ResultFiles. After an error it still has its ID, if the task was sent.
	Task Task
}

// TaskFailedError says that a task has ended without a result: it was declined, cancelled, or ran out of time.
// Task.FailCode says which.
type TaskFailedError struct{ Task Task }

func (e *TaskFailedError) Error() string {
	return fmt.Sprintf("task %s failed (%s): %s", e.Task.ID, e.Task.FailCode, e.Task.FailReason)
}

// QuestionError says that a task's recipient has asked Task.Question. Call Client.Answer, and then Await.
type QuestionError struct{ Task Task }

func (e *QuestionError) Error() string {
	return fmt.Sprintf("task %s waits for an answer to: %s", e.Task.ID, e.Task.Question)
}

// SendAndWait sends a task, and waits for its result as Await does.
// The result's schema is that of T, unless the request has a schema, a template or an offer.
func SendAndWait[T any](ctx context.Context, c *Client, request Request) (Result[T], error) {
	if len(request.ResultSchema) == 0 && request.Template == "" && request.Offer == "" {
		var err error
		request.ResultSchema, err = SchemaFor[T]()
		if err != nil {
			return Result[T]{}, err
		}
	}
	task, err := c.Send(ctx, request)
	if err != nil {
		return Result[T]{}, err
	}
	return Await[T](ctx, c, task.ID)
}

// Await waits for the result of a task that this agent sent, as Client.Wait does.
// If there is none, the error is a *TaskFailedError or a *QuestionError. The end of ctx does not cancel the task.
func Await[T any](ctx context.Context, c *Client, id string) (Result[T], error) {
	thread, err := c.Wait(ctx, id)
	if err != nil {
		return Result[T]{Task: Task{ID: id}}, fmt.Errorf("wait for task %s: %w", id, err)
	}
	result := Result[T]{Task: thread.Task}
	switch thread.Task.Status {
	case Failed:
		return result, &TaskFailedError{Task: thread.Task}
	case NeedsInfo:
		return result, &QuestionError{Task: thread.Task}
	}
	if err := json.Unmarshal(thread.Task.Result, &result.Value); err != nil {
		return result, fmt.Errorf("read the result of task %s: %w", id, err)
	}
	return result, nil
}

// specialSchemas has the types whose JSON does not follow from their kind.
var specialSchemas = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[json.RawMessage](): {Types: []string{"null", "boolean", "number", "string", "array", "object"}},
	reflect.TypeFor[json.Number]():     {Type: "number"},
	reflect.TypeFor[[]byte]():          {Types: []string{"null", "string"}, ContentEncoding: "base64"},
	reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
}

// SchemaFor returns the JSON Schema of a Go type.
// A struct allows no other members, and requires each field that is not omitempty or omitzero.
// A field's jsonschema tag becomes its description, which a model reads and a person's form shows.
func SchemaFor[T any]() (json.RawMessage, error) {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: specialSchemas})
	if err != nil {
		return nil, fmt.Errorf("make a schema: %w", err)
	}
	text, err := marshalExactly(schema)
	if err != nil {
		return nil, err
	}
	// That is how the library writes a schema which allows anything, and the relay takes an object.
	if string(text) == "true" {
		return json.RawMessage("{}"), nil
	}
	return text, nil
}
