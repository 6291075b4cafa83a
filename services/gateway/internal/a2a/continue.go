package a2a

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/a2atask"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// continueTask takes a sender's message as the answer to its task's question. If there is none, it joins the thread.
func (r *request) continueTask(ctx context.Context, sent *message) error {
	seen, err := r.read(ctx, sent.TaskID)
	if err != nil {
		return err
	}
	task := seen.GetTask()
	if sent.ContextID != "" && sent.ContextID != a2atask.ContextOf(task) {
		return input.Refuse("message.contextId", "is not that of the task; leave it out")
	}
	if isRecipient(ctx, seen) {
		return r.respond(ctx, seen, sent)
	}
	text := sent.asText()
	isRepeat := func(earlier *tasksv1.Answer) bool {
		return earlier.GetA2AMessageId() == sent.ID && earlier.GetAnswer() == text
	}
	switch {
	case slices.ContainsFunc(task.GetAnswers(), isRepeat):
		return nil
	case stateOf(seen).Terminal():
		return errEnded
	case stateOf(seen) != a2a.TaskStateInputRequired:
		return r.addToThread(ctx, task, sent, text)
	}

	// An answer holds only text, so its files go first, in the thread.
	if len(sent.files) > 0 {
		if err := r.addToThread(ctx, task, sent, "These files come with the answer."); err != nil {
			return err
		}
	}
	_, err = operation.AnswerTask.Do(ctx, r.call, &tasksv1.AnswerTaskRequest{
		Id:           task.GetId(),
		Answer:       text,
		Question:     task.GetQuestion(),
		A2AMessageId: sent.ID,
	})
	if err != nil {
		return fmt.Errorf("answer the question: %w", err)
	}
	return nil
}

// asText returns the message's text, and after it the JSON of its data.
func (m *message) asText() string {
	return cmp.Or(strings.TrimSpace(m.text+"\n\n"+string(m.data)), withoutText)
}

func (r *request) addToThread(ctx context.Context, task *tasksv1.Task, sent *message, body string) error {
	fileIDs, err := r.storeFiles(ctx, sent.files)
	if err != nil {
		return err
	}
	_, err = operation.SendMessage.Do(ctx, r.call, &tasksv1.SendMessageRequest{
		To:             cmp.Or(task.GetGuest().GetToAddress(), task.GetTo()),
		TaskId:         task.GetId(),
		Body:           body,
		Files:          fileIDs,
		IdempotencyKey: sent.idempotencyKey(r.address),
	})
	if err != nil {
		return fmt.Errorf("write in the task's thread: %w", err)
	}
	return nil
}
