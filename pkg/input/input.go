// Package input checks the fields of a request and reports all their problems as one validation_error.
package input

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
)

const maxIssues = 50

// MaxDeadlineSeconds is 30 days.
const MaxDeadlineSeconds = 30 * 24 * 60 * 60

// MaxWaitSeconds stays below the minute after which clients and proxies give a call up.
const MaxWaitSeconds = 50

// Lengths in UTF-16 code units.
const (
	MaxAddressLength = 98
	MaxTitleLength   = 200
	// MaxReportLength is for the note of a report of progress.
	MaxReportLength = 500
	// MaxAboutLength is for the description of an offer or a template.
	MaxAboutLength = 4000
	MaxNoteLength  = 8000
	MaxTextLength  = 32000
)

// Issue is one problem with one field.
type Issue struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Check gathers issues. The zero value is ready to use.
type Check struct {
	issues []Issue
}

// Refuse returns the validation_error for a single issue.
func Refuse(path, format string, args ...any) error {
	var check Check
	check.Add(path, format, args...)
	return check.Err()
}

// Add records an issue. Its message continues a sentence that starts with the field's name, as in "is required".
func (c *Check) Add(path, format string, args ...any) {
	if len(c.issues) < maxIssues {
		c.issues = append(c.issues, Issue{Path: path, Message: fmt.Sprintf(format, args...)})
	}
}

// Err returns nil when there are no issues.
func (c *Check) Err() error {
	if len(c.issues) == 0 {
		return nil
	}
	sentences := make([]string, len(c.issues))
	for i, issue := range c.issues {
		sentences[i] = cmp.Or(issue.Path, "The request") + " " + issue.Message
	}
	problems := strings.Join(sentences, "; ")
	refusal := fault.Invalid.New("validation_error", "%s. Nothing was changed; correct this and call again.", problems)
	return refusal.WithDetails(map[string]any{"issues": c.issues})
}

// Optional checks text that may be empty.
func (c *Check) Optional(path, text string, maxLength int) string {
	length := Length(text)
	if length > maxLength {
		c.Add(path, "must be at most %d characters, not %d", maxLength, length)
	}
	return text
}

// Text checks required text, which is kept as it is.
func (c *Check) Text(path, text string, maxLength int) string {
	if text == "" {
		c.Add(path, "is required and must not be blank")
	}
	return c.Optional(path, text, maxLength)
}

// Trimmed checks required text and returns it without surrounding space.
func (c *Check) Trimmed(path, text string, maxLength int) string {
	return c.Text(path, strings.TrimSpace(text), maxLength)
}

// ID checks a required UUID and returns it in its stored form.
func (c *Check) ID(path, text string) string {
	id, ok := ids.Parse(text)
	if !ok {
		c.Add(path, "must be a UUID, such as 0198c5a2-7b1e-7c3d-9f4a-5e6d7c8b9a01")
	}
	return id
}

// OneOf checks a choice and returns it in lower case.
func (c *Check) OneOf(path, text string, choices ...string) string {
	choice := strings.ToLower(strings.TrimSpace(text))
	if !slices.Contains(choices, choice) {
		named := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return choice == "" })
		c.Add(path, "must be one of: %s", strings.Join(named, ", "))
	}
	return choice
}

// Range checks a number that may be absent, in which case it returns fallback.
func (c *Check) Range(path string, number *int32, lowest, highest, fallback int) int {
	if number == nil {
		return fallback
	}
	if int(*number) < lowest || int(*number) > highest {
		c.Add(path, "must be from %d to %d", lowest, highest)
	}
	return int(*number)
}

// RangeOrNull checks JSON text that is a whole number, or null, for which it returns nil.
func (c *Check) RangeOrNull(path string, text []byte, lowest, highest int) *int32 {
	if string(text) == "null" {
		return nil
	}
	number, err := strconv.ParseFloat(string(text), 64)
	isWhole := err == nil && number == math.Trunc(number)
	if !isWhole || number < float64(lowest) || number > float64(highest) {
		c.Add(path, "must be a whole number from %d to %d, or null", lowest, highest)
	}
	return new(int32(number))
}

// Time checks a time that may be empty, in which case it returns the zero time.
func (c *Check) Time(path, text string) time.Time {
	parsed, err := time.Parse(time.RFC3339, strings.TrimSpace(text))
	if text != "" && err != nil {
		c.Add(path, "must be a time such as 2026-10-24T08:00:00.000Z")
	}
	return parsed
}

// Count checks the size of a list.
func (c *Check) Count(path string, count, maxCount int) {
	if count > maxCount {
		c.Add(path, "must have at most %d items, not %d", maxCount, count)
	}
}

// Length counts UTF-16 code units, as JavaScript clients do.
func Length(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// Cut returns the start of text, at most maxLength long, in whole characters.
func Cut(text string, maxLength int) string {
	length := 0
	for i, r := range text {
		length += utf16.RuneLen(r)
		if length > maxLength {
			return text[:i]
		}
	}
	return text
}
