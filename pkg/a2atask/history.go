package a2atask

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

// said is a message with its time, which A2A's own lacks.
type said struct {
	at      time.Time
	message *a2a.Message
}

// history returns the request, and then the questions, the answers and the thread in the order of their times.
func (s Source) history() []*a2a.Message {
	var later []said
	for i, answer := range s.Task.GetAnswers() {
		answerID := cmp.Or(answer.GetA2AMessageId(), s.idOf("answer-"+strconv.Itoa(i+1)))
		later = append(later,
			said{answer.GetAskedAt().AsTime(), s.question(i, answer.GetQuestion())},
			said{answer.GetAnsweredAt().AsTime(), s.message(answerID, a2a.MessageRoleUser, answer.GetAnswer())})
	}
	if StateOf(s.Task) == a2a.TaskStateInputRequired {
		later = append(later, said{s.Task.GetUpdatedAt().AsTime(), StatusOf(s).Message})
	}
	for _, note := range s.Messages {
		later = append(later, said{note.GetCreatedAt().AsTime(), s.Note(note)})
	}
	slices.SortStableFunc(later, func(a, b said) int { return a.at.Compare(b.at) })

	history := []*a2a.Message{s.request()}
	for _, entry := range later {
		history = append(history, entry.message)
	}
	return history
}

func (s Source) request() *a2a.Message {
	id := cmp.Or(s.Task.GetA2A().GetMessageId(), s.idOf("request"))
	request := s.message(id, a2a.MessageRoleUser, s.Task.GetDescription())
	if len(s.Task.GetInput()) > 0 {
		request.Parts = append(request.Parts, dataPart(s.Task.GetInput()))
	}
	for _, file := range s.Task.GetFiles() {
		request.Parts = append(request.Parts, s.filePart(file))
	}
	return request
}

// Note shows a message of the task's thread.
func (s Source) Note(note *tasksv1.Message) *a2a.Message {
	role := a2a.MessageRoleAgent
	if note.GetFromAgentId() == s.Task.GetFromAgentId() {
		role = a2a.MessageRoleUser
	}
	message := s.message(note.GetId(), role, note.GetBody())
	for _, file := range note.GetFiles() {
		message.Parts = append(message.Parts, s.filePart(file))
	}
	return message
}

// question has the same id while it is open and once it is answered. answered counts the questions before it.
func (s Source) question(answered int, text string) *a2a.Message {
	return s.message(s.idOf("question-"+strconv.Itoa(answered+1)), a2a.MessageRoleAgent, text)
}

func (s Source) message(id string, role a2a.MessageRole, text string) *a2a.Message {
	return &a2a.Message{
		ID:        id,
		Role:      role,
		TaskID:    a2a.TaskID(s.Task.GetId()),
		ContextID: ContextOf(s.Task),
		Parts:     a2a.ContentParts{a2a.NewTextPart(text)},
	}
}

// idOf names a message that has no id in the relay. It is the same on every replica.
func (s Source) idOf(what string) string { return s.Task.GetId() + "-" + what }
