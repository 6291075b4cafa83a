package api

import (
	"context"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

func (s *Server) SendMessage(
	ctx context.Context, req *tasksv1.SendMessageRequest,
) (*tasksv1.SendMessageResponse, error) {
	var check input.Check
	call := send.MessageCall{
		To:     checkMessageAddress(&check, principal.From(ctx), req),
		Body:   check.Text("body", req.GetBody(), input.MaxTextLength),
		TaskID: checkOptionalID(&check, "task_id", req.GetTaskId()),
		Key:    commit.IdempotencyKey{Key: checkKey(&check, req.GetIdempotencyKey())},
	}
	fileIDs := checkFileIDs(&check, req.GetFiles())
	if err := check.Err(); err != nil {
		return nil, err
	}
	files, err := s.findFiles(ctx, fileIDs)
	if err != nil {
		return nil, err
	}
	call.Files = files
	if call.Key.Key != "" {
		arguments := &tasksv1.Message{To: call.To, Body: call.Body, TaskId: rpc.OptionalText(call.TaskID)}
		for _, fingerprint := range task.Fingerprints(files) {
			arguments.Files = append(arguments.Files, &tasksv1.File{Id: fingerprint})
		}
		call.Key.ArgumentsHash = hashArguments(arguments)
	}

	message, replayed, err := s.send.Message(ctx, principal.From(ctx), call)
	if err != nil {
		return nil, err
	}
	return &tasksv1.SendMessageResponse{Message: messageProto(message), Replayed: replayed}, nil
}

// checkMessageAddress returns "" for a person who writes in a thread and names nobody.
func checkMessageAddress(check *input.Check, caller *principal.Principal, req *tasksv1.SendMessageRequest) string {
	if caller.GetKind() == principal.Person && req.GetTaskId() != "" && req.GetTo() == "" {
		return ""
	}
	return check.Trimmed("to", req.GetTo(), input.MaxAddressLength)
}

// ListMessages gives an agent a page of its messages outside threads, and marks that page read.
func (s *Server) ListMessages(
	ctx context.Context, req *tasksv1.ListMessagesRequest,
) (*tasksv1.ListMessagesResponse, error) {
	var check input.Check
	before := checkCursor(&check, req.GetCursor(), paging.Latest)
	pageBytes := paging.Bytes(&check, req.PageBytes)
	if err := check.Err(); err != nil {
		return nil, err
	}
	messages, more, err := s.read.Messages(ctx, s.readingCall(ctx, req.GetCall()), before, pageBytes)
	if err != nil {
		return nil, err
	}
	return &tasksv1.ListMessagesResponse{Messages: rpc.Map(messages, messageProto), More: more}, nil
}
