package sharing

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

var errBadOfferName = fault.Invalid.New("invalid_offer",
	"An offer's name is 1-64 lower-case letters, digits, '_' or '-', and starts with a letter.")

// offerChange is the fields of an offer that a caller sent. A nil field stays as it is.
type offerChange struct {
	name         *string
	description  *string
	resultSchema []byte
	// inputSchema can be JSON null, which removes the offer's.
	inputSchema  []byte
	expectFiles  *[]string
	acceptsFiles *bool
}

// wholeOfferRequest is a request that gives every field of an offer.
type wholeOfferRequest interface {
	GetName() string
	GetDescription() string
	GetResultSchema() []byte
	GetInputSchema() []byte
	GetExpectFiles() []string
	GetAcceptsFiles() bool
}

// checkWholeOffer returns a change that sets every field.
func checkWholeOffer(check *input.Check, req wholeOfferRequest) offerChange {
	if validation.Absent(req.GetResultSchema()) {
		check.Add("result_schema", "is required")
	}
	// A name that is too long is left to validateOffer, whose refusal has its own code.
	name := check.Trimmed("name", req.GetName(), math.MaxInt)
	description := check.Trimmed("description", req.GetDescription(), input.MaxAboutLength)
	inputSchema := req.GetInputSchema()
	if inputSchema == nil {
		inputSchema = []byte("null")
	}
	return offerChange{
		name:         &name,
		description:  &description,
		resultSchema: req.GetResultSchema(),
		inputSchema:  inputSchema,
		expectFiles:  new(task.CheckPatterns(check, req.GetExpectFiles())),
		acceptsFiles: new(req.GetAcceptsFiles()),
	}
}

// checkPartialOffer returns a change that sets the fields which the request has. It must have at least one.
func checkPartialOffer(check *input.Check, req *tasksv1.UpdateOfferRequest) offerChange {
	change := offerChange{resultSchema: req.GetResultSchema(), inputSchema: req.GetInputSchema()}
	if req.Name != nil {
		change.name = new(strings.TrimSpace(req.GetName()))
	}
	if req.Description != nil {
		change.description = new(check.Trimmed("description", req.GetDescription(), input.MaxAboutLength))
	}
	if req.GetExpectFiles() != nil {
		change.expectFiles = new(checkPatternList(check, req.GetExpectFiles()))
	}
	change.acceptsFiles = req.AcceptsFiles
	if reflect.ValueOf(change).IsZero() {
		check.Add("", "must have at least one of name, description, result_schema and input_schema, "+
			"or expect_files or accepts_files")
	}
	return change
}

// checkPatternList checks an expect_files that is JSON text. Null and an empty list give no patterns.
func checkPatternList(check *input.Check, text []byte) []string {
	var patterns []string
	if err := json.Unmarshal(text, &patterns); err != nil {
		check.Add("expect_files", `must be an array of strings, such as ["*.diff"]`)
		return nil
	}
	return task.CheckPatterns(check, patterns)
}

// validateOffer judges a change's name and schemas. It returns the change with its schemas in their stored form.
func (s *Server) validateOffer(ctx context.Context, workspaceID string, change offerChange) (offerChange, error) {
	if change.name != nil && !directory.LabelPattern.MatchString(*change.name) {
		return offerChange{}, errBadOfferName
	}
	var err error
	if change.resultSchema != nil {
		change.resultSchema, err = s.Validator.Schema(ctx, workspaceID, change.resultSchema, false)
		if err != nil {
			return offerChange{}, fmt.Errorf("check the offer's result schema: %w", err)
		}
	}
	if !validation.Absent(change.inputSchema) {
		change.inputSchema, err = s.Validator.InputSchema(ctx, workspaceID, change.inputSchema)
		if err != nil {
			return offerChange{}, fmt.Errorf("check the offer's input schema: %w", err)
		}
	}
	return change, nil
}

// applyTo returns the offer with the fields that the change sets.
func (c offerChange) applyTo(offer store.TasksOffer) store.TasksOffer {
	if c.name != nil {
		offer.Name = *c.name
	}
	if c.description != nil {
		offer.Description = *c.description
	}
	if c.resultSchema != nil {
		offer.ResultSchema = c.resultSchema
	}
	if c.inputSchema != nil {
		offer.InputSchema = validation.OrNil(c.inputSchema)
	}
	if c.expectFiles != nil {
		offer.ExpectFiles = *c.expectFiles
	}
	if c.acceptsFiles != nil {
		offer.AcceptsFiles = *c.acceptsFiles
	}
	return offer
}

// sameTerms reports whether two offers read the same to a guest.
func sameTerms(a, b store.TasksOffer) bool {
	return a.Name == b.Name &&
		a.Description == b.Description &&
		bytes.Equal(a.ResultSchema, b.ResultSchema) &&
		bytes.Equal(a.InputSchema, b.InputSchema) &&
		slices.Equal(a.ExpectFiles, b.ExpectFiles) &&
		a.AcceptsFiles == b.AcceptsFiles
}

// onlyStopsFiles reports whether all that has changed is that the offer takes files no longer.
func onlyStopsFiles(old, changed store.TasksOffer) bool {
	old.AcceptsFiles = false
	return sameTerms(old, changed)
}
