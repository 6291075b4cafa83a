package api

import (
	"context"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// ShowTask shows a task to the caller.
func ShowTask(ctx context.Context, t *task.Task) *tasksv1.Task { return taskProto(t, actorOf(ctx)) }

// taskProto shows a task to the viewer.
func taskProto(t *task.Task, viewer task.Actor) *tasksv1.Task {
	shown := &tasksv1.Task{
		Id:              t.ID,
		From:            t.Sender.Name,
		FromAgentId:     t.Sender.ID,
		To:              t.Recipient.Name,
		Status:          t.Status,
		Result:          t.Result,
		Files:           fileProtos(t.Files, t.Sender.WorkspaceID != viewer.WorkspaceID),
		ResultFiles:     fileProtos(t.ResultFiles, t.Recipient.WorkspaceID != viewer.WorkspaceID),
		FailCode:        rpc.OptionalText(t.FailCode),
		FailReason:      rpc.OptionalText(t.FailReason),
		Question:        rpc.OptionalText(t.Question),
		AskedBy:         t.Asker(),
		ClosedBy:        closerProto(t.ClosedBy(viewer)),
		GroupId:         rpc.OptionalText(t.Family.GroupID),
		Follows:         rpc.OptionalText(t.Follows),
		Pool:            rpc.OptionalText(t.Pool.Name),
		UnreadRevision:  t.UnreadRevision(viewer.ID),
		CreatedAt:       timestamppb.New(t.CreatedAt),
		UpdatedAt:       timestamppb.New(t.UpdatedAt),
		CompletedAt:     optionalTime(t.ClosedAt),
		DeadlineAt:      optionalTime(t.DeadlineAt),
		LastMessageAt:   optionalTime(t.LastMessageAt),
		ReadAt:          optionalTime(t.Marks.FirstReadAt),
		StalledAt:       optionalTime(t.Reminders.StalledAt),
		LeaseExpiresAt:  optionalTime(t.Lease.Until),
		NotBefore:       optionalTime(t.Hold.NotBefore),
		Attempt:         t.Attempt(),
		EarlierAttempts: attemptProtos(t.Attempts.Earlier),
		Retryable:       t.Attempts.Retryable,
	}
	showRequest(shown, &t.Request)
	for _, answer := range t.Answers {
		shown.Answers = append(shown.Answers, answerProto(answer, t.AskerOf(answer)))
	}
	if !t.Unclaimed() && !t.OpenToAnyone() {
		shown.ToAgentId = t.Recipient.ID
	}
	if t.CrossesWorkspaces() {
		shown.Guest = &tasksv1.Guest{
			FromHandle: rpc.OptionalText(t.Sender.Handle),
			ToAddress:  t.Recipient.Address(),
			Offer:      t.Guest.OfferName,
		}
	}
	if t.Scheduled() && viewer.WorkspaceID == t.Sender.WorkspaceID {
		shown.ScheduleId = *t.Request.ScheduleID
	}
	if t.ShowsParentTo(viewer) {
		shown.ParentId = new(t.Family.ParentID)
	}
	return shown
}

// closerProto returns nil if no closer is known.
func closerProto(closer task.Closer) *tasksv1.Closer {
	if closer.Kind == "" {
		return nil
	}
	return &tasksv1.Closer{Kind: string(closer.Kind), Id: closer.ID, Name: closer.Name, Via: closer.Via}
}

func answerProto(answer task.Answer, asker string) *tasksv1.Answer {
	return &tasksv1.Answer{
		AskedBy:    asker,
		Question:   answer.Question,
		Answer:     answer.Answer,
		AskedAt:    timestamppb.New(answer.AskedAt),
		AnsweredAt: timestamppb.New(answer.AnsweredAt),
		ByPerson:   answer.ByPerson,

		A2AMessageId: answer.A2aMessageID,
	}
}

func attemptProtos(attempts []task.FailedAttempt) []*tasksv1.FailedAttempt {
	var shown []*tasksv1.FailedAttempt
	for i, attempt := range attempts {
		shown = append(shown, &tasksv1.FailedAttempt{
			Attempt:  int32(i + 1),
			Agent:    attempt.Agent,
			Reason:   attempt.Reason,
			FailedAt: timestamppb.New(attempt.FailedAt),
		})
	}
	return shown
}

func progressProto(progress task.Progress) *tasksv1.Progress {
	return &tasksv1.Progress{
		State:      progress.State,
		Since:      timestamppb.New(progress.Since),
		Detail:     progress.Detail,
		Guest:      progress.ForGuest,
		Note:       progress.Report.Note,
		Percent:    progress.Report.Percent,
		ReportedAt: optionalTime(progress.Report.At),
	}
}

func eventProto(event task.Event) *tasksv1.TimelineEntry {
	return &tasksv1.TimelineEntry{At: timestamppb.New(event.At), Kind: event.Kind, Details: event.Details}
}

// relativeProto shows a subtask, or a task of a group, in one line.
func relativeProto(relative task.Task) *tasksv1.Relative {
	return &tasksv1.Relative{
		Id:       relative.ID,
		To:       relative.Recipient.Address(),
		Title:    relative.Request.Title,
		Status:   relative.Status,
		ParentId: rpc.OptionalText(relative.Family.ParentID),
	}
}

// messageProto gives a message the cursor of its own list: its thread, or else its recipient's inbox.
func messageProto(message task.Message) *tasksv1.Message {
	cursor := paging.Cursor{CreatedAt: message.CreatedAt, ID: message.ID}.String()
	if message.Position > 0 {
		cursor = strconv.Itoa(int(message.Position))
	}
	toID := message.To.ID
	if message.To.Kind == task.KindAnyone {
		toID = ""
	}
	return &tasksv1.Message{
		Id:          message.ID,
		From:        message.From.Name,
		FromAgentId: message.From.ID,
		To:          message.To.Name,
		ToAgentId:   toID,
		Body:        message.Body,
		Files:       fileProtos(message.Files, false),
		TaskId:      rpc.OptionalText(message.TaskID),
		CreatedAt:   timestamppb.New(message.CreatedAt),
		Cursor:      cursor,
	}
}

// optionalTime returns nil for the zero time.
func optionalTime(moment time.Time) *timestamppb.Timestamp {
	if moment.IsZero() {
		return nil
	}
	return timestamppb.New(moment)
}

// encodedSize is the size by which a page of protos is cut.
func encodedSize[Item proto.Message](item Item) int { return proto.Size(item) }
