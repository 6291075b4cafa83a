package client

import (
	"context"
	"encoding/json"
	"math"
	"time"
)

// Request is a task to send. It needs To, and either a Template, an Offer, or a Title and a Description.
// A zero field gets the relay's default, and a duration is rounded up to whole seconds.
type Request struct {
	// To is an agent's name, pool:NAME, person:NAME, or the address of another workspace's agent.
	To          string
	Title       string
	Description string
	// Input is data for the recipient, which is sent as JSON.
	Input any
	// ResultSchema is the JSON Schema that the result must match. SchemaFor makes one from a Go type.
	ResultSchema json.RawMessage
	// AssertFormats has the relay check the schema's formats too.
	AssertFormats bool
	// Template and Offer name a stored task, which brings its own schema. An offer is another workspace's.
	Template string
	Offer    string

	// Files has the ids of uploaded files. ExpectFiles has patterns, such as *.png, that the result's files must match.
	Files       []string
	ExpectFiles []string
	// ParentID is the task that this one is a part of, and Follows the task that it continues.
	ParentID string
	Follows  string

	// Deadline is how long the recipient has until the task fails.
	Deadline    time.Duration
	RemindAfter time.Duration
	// MaxAttempts is how often the task is tried if it fails retryably, with RetryDelay before the second attempt.
	MaxAttempts int
	RetryDelay  time.Duration
	// Priority is low, normal or high.
	Priority  string
	NotBefore time.Time

	// IdempotencyKey makes a second send with the same key return the first one's task, even from another process.
	// The client's own retries need none.
	IdempotencyKey string
}

// Send sends a task, and returns it without waiting. Await gets its result.
func (c *Client) Send(ctx context.Context, request Request) (Task, error) {
	input, err := request.arguments()
	if err != nil {
		return Task{}, err
	}
	reply, err := createTaskTool.call(ctx, c, input)
	return reply.Task, err
}

func (r Request) arguments() (createTaskInput, error) {
	input := createTaskInput{
		To:                 r.To,
		Title:              r.Title,
		Description:        r.Description,
		ResultSchema:       r.ResultSchema,
		AssertFormats:      unlessZero(r.AssertFormats),
		Template:           r.Template,
		Offer:              r.Offer,
		Files:              r.Files,
		ExpectFiles:        r.ExpectFiles,
		ParentID:           r.ParentID,
		Follows:            r.Follows,
		DeadlineSeconds:    secondsUnlessZero(r.Deadline),
		RemindAfterSeconds: secondsUnlessZero(r.RemindAfter),
		MaxAttempts:        unlessZero(r.MaxAttempts),
		RetryDelaySeconds:  secondsUnlessZero(r.RetryDelay),
		Priority:           r.Priority,
		IdempotencyKey:     r.IdempotencyKey,
	}
	if !r.NotBefore.IsZero() {
		input.NotBefore = r.NotBefore.UTC().Format(time.RFC3339Nano)
	}
	if r.Input == nil {
		return input, nil
	}
	var err error
	input.Input, err = marshalExactly(r.Input)
	return input, err
}

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// secondsUnlessZero rounds away from zero, so that a short duration is not taken for none.
func secondsUnlessZero(length time.Duration) *int {
	seconds := length.Seconds()
	return unlessZero(int(math.Copysign(math.Ceil(math.Abs(seconds)), seconds)))
}

// Answer replies to the question of a task that this agent sent. The relay refuses it if a newer question has come.
func (c *Client) Answer(ctx context.Context, asking Task, answer string) error {
	_, err := answerTaskTool.call(ctx, c, answerTaskInput{ID: asking.ID, Question: asking.Question, Answer: answer})
	return err
}

// Cancel withdraws an unfinished task that this agent sent. The reason may be empty.
func (c *Client) Cancel(ctx context.Context, id, reason string) error {
	_, err := cancelTaskTool.call(ctx, c, cancelTaskInput{ID: id, Reason: reason})
	return err
}
