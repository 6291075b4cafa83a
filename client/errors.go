package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Error is a refusal that the relay sent.
type Error struct {
	// Status is the HTTP status.
	Status int
	// Code is for programs, such as agent_not_found. The API reference lists them.
	Code    string
	Message string
	Details json.RawMessage
	// RetryAfter is how long the relay has asked the caller to wait, or 0.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// Violations returns a line for each way in which a refused result, input or schema is wrong.
func (e *Error) Violations() []string {
	var details struct {
		Errors []violation `json:"validation_errors"`
	}
	_ = json.Unmarshal(e.Details, &details) // Other refusals have none.
	lines := make([]string, len(details.Errors))
	for i, found := range details.Errors {
		lines[i] = strings.TrimSpace(found.InstancePath + " " + found.Message)
	}
	return lines
}

// ParseError reads a refusal from the body of a response, or from the text of an MCP tool's error.
// It returns nil for anything else. It is for a program that makes some requests itself.
func ParseError(status int, text []byte) *Error {
	var nested struct{ Error *Error }
	err := json.Unmarshal(text, &nested)
	if err == nil && nested.Error != nil {
		nested.Error.Status = status
		return nested.Error
	}
	var flat struct {
		Error, Message string
		Description    string `json:"error_description"`
		Details        json.RawMessage
	}
	err = json.Unmarshal(text, &flat)
	if err == nil && flat.Error != "" {
		message := cmp.Or(flat.Message, flat.Description, flat.Error)
		return &Error{Status: status, Code: flat.Error, Message: message, Details: flat.Details}
	}
	return nil
}

// UnreachableError is a request that got no whole response. It may still have taken effect.
type UnreachableError struct {
	URL string
	Err error
}

func (e *UnreachableError) Error() string {
	cause := e.Err
	// The text of a url.Error would repeat the URL.
	if withURL, ok := errors.AsType[*url.Error](cause); ok {
		cause = withURL.Err
	}
	return fmt.Sprintf("cannot reach the relay at %s: %v", e.URL, cause)
}

func (e *UnreachableError) Unwrap() error { return e.Err }

func (c *Client) unreachable(cause error) error { return &UnreachableError{URL: c.URL(), Err: cause} }

// NotRelayError is a response that no relay would send, such as a proxy's error page.
type NotRelayError struct {
	URL    string
	Status int
	// Location is where a redirect leads. The client follows none.
	Location string

	retryAfter time.Duration
}

func (e *NotRelayError) Error() string {
	if e.Location != "" {
		return fmt.Sprintf("%s redirects to %q; use that origin as the URL", e.URL, e.Location)
	}
	return fmt.Sprintf("%s did not answer like a ReplySlip relay (HTTP %d); check the URL", e.URL, e.Status)
}

func (c *Client) notRelay(res *http.Response) error {
	return &NotRelayError{
		URL:        c.URL(),
		Status:     res.StatusCode,
		Location:   res.Header.Get("Location"),
		retryAfter: parseRetryAfter(res.Header),
	}
}

// HasCode reports whether err is an Error with one of these codes.
func HasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// StatusOf returns the HTTP status behind err, or 0 when there was no response.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	if foreign, ok := errors.AsType[*NotRelayError](err); ok {
		return foreign.Status
	}
	return 0
}
