package store

import (
	"encoding/json"

	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// Task returns the task that the row stores.
func (row *TasksTask) Task() task.Task {
	return task.Task{
		ID:            row.ID,
		Revision:      row.Revision,
		Sender:        row.sender(),
		Recipient:     row.recipient(),
		ToAnyone:      row.ToAnyone,
		Request:       row.request(),
		Files:         decodeFiles(row.Files),
		Follows:       orZero(row.Follows),
		Status:        row.Status,
		CreatedAt:     row.CreatedAt,
		UpdatedAt:     row.UpdatedAt,
		DeadlineAt:    orZero(row.DeadlineAt),
		ClosedAt:      orZero(row.CompletedAt),
		Result:        row.Result,
		ResultFiles:   decodeFiles(row.ResultFiles),
		FailCode:      orZero(row.FailCode),
		FailReason:    orZero(row.FailReason),
		Closer:        row.closer(),
		Question:      orZero(row.Question),
		AskedBy:       orZero(row.AskedBy),
		QuestionCount: row.QuestionCount,
		Answers:       row.answers(),
		MessageCount:  row.MessageCount,
		LastMessageAt: orZero(row.LastMessageAt),
		EventCount:    row.EventCount,
		PushCount:     row.PushCount,
		Marks: task.ReadMarks{
			SenderUnread:    row.SenderUnread,
			RecipientUnread: row.RecipientUnread,
			FirstReadAt:     orZero(row.ReadAt),
		},
		Reminders: task.Reminders{QuietSince: row.QuietSince, Nudges: row.Nudges, StalledAt: orZero(row.StalledAt)},
		Pool: task.Pool{
			Name:          orZero(row.Pool),
			SenderPools:   row.SenderPools,
			OfferedTo:     row.OfferedTo,
			UnreadBy:      row.UnreadBy,
			NextOfferAt:   orZero(row.NextOfferAt),
			Lapses:        row.Lapses,
			FormerHolders: row.FormerHolders,
		},
		Lease:    task.Lease{ID: orZero(row.LeaseID), Seconds: row.LeaseSeconds, Until: orZero(row.LeaseUntil)},
		Hold:     task.Hold{NotBefore: orZero(row.NotBefore), Held: row.Held, Returns: row.Returns},
		Attempts: task.Attempts{Failed: row.FailedAttempts, Earlier: row.earlierAttempts(), Retryable: row.Retryable},
		Report:   task.Report{Note: orZero(row.ReportNote), Percent: row.ReportPercent, At: orZero(row.ReportedAt)},
		Family: task.Family{
			ParentID:       orZero(row.ParentID),
			ParentSenderID: orZero(row.ParentSenderID),
			RootID:         orZero(row.RootID),
			Depth:          row.Depth,
			SubtaskCount:   row.SubtaskCount,
			GroupID:        orZero(row.GroupID),
			AnchorID:       row.AnchorID,
		},
		Turn: task.Turn{Barred: row.Barred, Queued: row.Queued},
		Guest: task.Guest{
			ShareID:      orZero(row.ShareID),
			SharingEpoch: orZero(row.SharingEpoch),
			OfferID:      orZero(row.OfferID),
			OfferName:    orZero(row.OfferName),
		},
		Sizes: task.Sizes{
			Input:   row.InputBytes,
			Result:  row.ResultBytes,
			Answers: row.AnswersBytes,
			Events:  row.EventBytes,
		},
	}
}

func (row *TasksTask) sender() task.Party {
	return task.Party{
		Kind:        task.KindOfName(row.FromName),
		WorkspaceID: row.FromWorkspaceID,
		ID:          row.FromAgentID,
		Name:        row.FromName,
		Handle:      orZero(row.FromHandle),
	}
}

func (row *TasksTask) recipient() task.Party {
	kind := task.KindOfName(row.ToName)
	if row.Pool != nil && row.LeaseID == nil {
		kind = task.KindPool
	}
	return task.Party{
		Kind:        kind,
		WorkspaceID: row.ToWorkspaceID,
		ID:          row.ToAgentID,
		Name:        row.ToName,
		Handle:      orZero(row.ToHandle),
	}
}

func (row *TasksTask) closer() task.Closer {
	if row.ClosedBy == nil {
		return task.Closer{}
	}
	var closer task.Closer
	_ = json.Unmarshal(row.ClosedBy, &closer) // The column holds only what was encoded from this type.
	return closer
}

// answers returns none for a row that was read without them.
func (row *TasksTask) answers() []task.Answer {
	if row.AnswersBytes == 0 || row.Answers == nil {
		return nil
	}
	var answers []task.Answer
	_ = json.Unmarshal(row.Answers, &answers) // The column holds only what was encoded from this type.
	return answers
}

func (row *TasksTask) earlierAttempts() []task.FailedAttempt {
	if row.EarlierAttempts == nil {
		return nil
	}
	var attempts []task.FailedAttempt
	_ = json.Unmarshal(row.EarlierAttempts, &attempts) // The column holds only what was encoded from this type.
	return attempts
}

// Task returns a task that has only what says who may read it, and whether it has news.
func (state ListTaskStatesRow) Task() task.Task {
	row := TasksTask{
		ID:              state.ID,
		CreatedAt:       state.CreatedAt,
		CompletedAt:     state.CompletedAt,
		Revision:        state.Revision,
		SenderUnread:    state.SenderUnread,
		RecipientUnread: state.RecipientUnread,
		FromWorkspaceID: state.FromWorkspaceID,
		FromAgentID:     state.FromAgentID,
		ToWorkspaceID:   state.ToWorkspaceID,
		ToAgentID:       state.ToAgentID,
		Pool:            state.Pool,
		SenderPools:     state.SenderPools,
		LeaseID:         state.LeaseID,
		UnreadBy:        state.UnreadBy,
		FormerHolders:   state.FormerHolders,
		NotBefore:       state.NotBefore,
		Held:            state.Held,
		Returns:         state.Returns,
	}
	return row.Task()
}

// Task returns a task that has only its parties, its parent, its title and its status.
func (relative ListRelativesRow) Task() task.Task {
	row := TasksTask{
		ID:              relative.ID,
		ParentID:        relative.ParentID,
		FromWorkspaceID: relative.FromWorkspaceID,
		FromAgentID:     relative.FromAgentID,
		ToWorkspaceID:   relative.ToWorkspaceID,
		ToAgentID:       relative.ToAgentID,
		ToName:          relative.ToName,
		ToHandle:        relative.ToHandle,
		Title:           relative.Title,
		Status:          relative.Status,
		Held:            relative.Held,
	}
	return row.Task()
}

func (row TasksMessage) Message() task.Message {
	party := func(id, name string) task.Party {
		return task.Party{Kind: task.KindOfName(name), WorkspaceID: row.WorkspaceID, ID: id, Name: name}
	}
	return task.Message{
		ID:        row.ID,
		From:      party(row.FromAgentID, row.FromName),
		To:        party(row.ToAgentID, row.ToName),
		Body:      row.Body,
		Files:     decodeFiles(row.Files),
		TaskID:    orZero(row.TaskID),
		Position:  orZero(row.Position),
		CreatedAt: row.CreatedAt,
	}
}

func (row TasksEvent) Event() task.Event {
	return task.Event{Position: row.Position, At: row.At, Kind: row.Kind, Details: row.Details}
}
