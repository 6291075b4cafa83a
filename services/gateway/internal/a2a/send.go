package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const (
	// titleLength is how much of a message's first line becomes the task's title.
	titleLength = 100
	// withoutText stands for the text of a message that has only data or files.
	withoutText = "See the data or the files that come with this."
	// stringSchema is that of a task which has no other.
	stringSchema = `{"type":"string"}`
)

// settings are the arguments of create_task that a message's metadata can give.
var settings = []string{
	"title", "result_schema", "assert_formats", "expect_files", "deadline_seconds", "remind_after_seconds",
	"max_attempts", "retry_delay_seconds", "priority", "not_before", "parent_id", "follows",
}

// settingKeys are all the keys of the metadata that the relay reads.
var settingKeys = append(rpc.Map(settings, plainKey), "skill")

// send makes a task of a message, or adds the message to the task that it names. It returns the task as it then is.
func (r *request) send(ctx context.Context, req *a2a.SendMessageRequest) (snapshot, error) {
	config := cmp.Or(req.Config, &a2a.SendMessageConfig{})
	if err := checkHistoryLength(config.HistoryLength); err != nil {
		return nil, err
	}
	sent, err := r.readMessage(req.Message)
	if err != nil {
		return nil, err
	}
	if err := r.checkPush(ctx, sent.TaskID, config.PushConfig); err != nil {
		return nil, err
	}

	id := sent.TaskID
	if id == "" {
		id, err = r.createTask(ctx, sent)
	} else {
		err = r.continueTask(ctx, sent)
	}
	if err != nil {
		return nil, err
	}
	if config.PushConfig != nil {
		if _, err := r.setPush(ctx, id, config.PushConfig); err != nil {
			return nil, err
		}
	}
	return r.read(ctx, id)
}

func (r *request) createTask(ctx context.Context, sent *message) (a2a.TaskID, error) {
	req, err := sent.settings(ctx)
	if err != nil {
		return "", err
	}
	if err := r.chooseSchema(ctx, sent, req); err != nil {
		return "", err
	}
	req.To = r.address
	req.Input = sent.data
	req.IdempotencyKey = sent.idempotencyKey(r.address)
	req.A2A = &tasksv1.A2AIds{ContextId: sent.ContextID, MessageId: sent.ID}
	req.Description = sent.text
	if req.GetTemplate() == "" {
		// A template has a description of its own.
		req.Description = cmp.Or(sent.text, withoutText)
	}
	req.Title = cmp.Or(req.GetTitle(), titleOf(req.GetDescription()))
	// No task that crosses workspaces can follow another, and a reference is only a hint.
	if len(sent.ReferenceTasks) > 0 && !operation.IsSharedAddress(r.address) {
		req.Follows = cmp.Or(req.GetFollows(), string(sent.ReferenceTasks[0]))
	}
	req.Files, err = r.storeFiles(ctx, sent.files)
	if err != nil {
		return "", err
	}

	reply, err := operation.CreateTask.Do(ctx, r.call, req)
	if err != nil {
		return "", fmt.Errorf("send the task: %w", err)
	}
	return a2a.TaskID(reply.Task.ID), nil
}

// settings returns a request with what the metadata says of the task. Other keys are not for the relay.
func (m *message) settings(ctx context.Context) (*tasksv1.CreateTaskRequest, error) {
	arguments := map[string]json.RawMessage{}
	for _, name := range settings {
		if value, isGiven := m.metadata[plainKey(name)]; isGiven {
			arguments[name] = value
		}
	}
	text, err := exactjson.Marshal(arguments)
	if err != nil {
		return nil, fmt.Errorf("gather the metadata: %w", err)
	}
	req := &tasksv1.CreateTaskRequest{}
	if err := field.Decode(ctx, req, text, view.TaskInputs); err != nil {
		return nil, fmt.Errorf("read the metadata: %w", err)
	}
	return req, nil
}

// chooseSchema has the task take its schema from the skill, or from the metadata, or else ask for a string.
func (r *request) chooseSchema(ctx context.Context, sent *message, req *tasksv1.CreateTaskRequest) error {
	skill, err := sent.metadataText("skill")
	switch {
	case err != nil:
		return err
	case operation.IsSharedAddress(r.address) && skill == "":
		req.Offer, err = r.onlyOffer(ctx)
	case operation.IsSharedAddress(r.address):
		req.Offer = skill
	case skill != "":
		req.Template = skill
	case len(req.GetResultSchema()) == 0 || string(req.GetResultSchema()) == "null":
		req.ResultSchema = []byte(stringSchema)
	}
	return err
}

// onlyOffer spares a guest who has been granted one offer from naming it.
func (r *request) onlyOffer(ctx context.Context) (string, error) {
	card, err := r.describe(ctx)
	if err != nil {
		return "", err
	}
	names := rpc.Map(card.Offers, func(offer view.CardOffer) string { return offer.Name })
	if len(names) != 1 {
		return "", fault.Invalid.New("offer_required",
			"Put the id of one of the card's skills in the message's metadata, as skill. It has: %s.",
			cmp.Or(strings.Join(names, ", "), "none"))
	}
	return names[0], nil
}

// titleOf returns the start of a text's first line.
func titleOf(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	letters := []rune(strings.Join(strings.Fields(line), " "))
	if len(letters) <= titleLength {
		return string(letters)
	}
	return string(letters[:titleLength-1]) + "…"
}
