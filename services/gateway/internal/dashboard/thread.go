package dashboard

import (
	"cmp"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// remark is a message, a question or an answer.
type remark struct {
	At  view.Time
	Who string
	// Did is a verb, such as "asked".
	Did      string
	Text     string
	Files    []view.File
	BySender bool
}

// threadOf merges a task's messages, questions and answers, oldest first. It leaves out the open question, which the
// page shows with its form.
func threadOf(story view.TaskStory) []remark {
	task := story.Task
	thread := rpc.Map(story.Messages, func(message view.Message) remark {
		return remark{
			At:       message.CreatedAt,
			Who:      message.From,
			Did:      "wrote",
			Text:     message.Body,
			Files:    message.Files,
			BySender: message.FromAgentID == task.FromAgentID,
		}
	})

	questions := pastQuestions(story)
	for _, pair := range *task.Answers {
		asked := remark{At: pair.AskedAt, Who: cmp.Or(pair.AskedBy, "An agent"), Did: "asked", Text: pair.Question}
		noted := slices.IndexFunc(questions, func(question remark) bool {
			return *question.At == *pair.AskedAt && question.Text == pair.Question
		})
		if noted >= 0 {
			asked.Who = questions[noted].Who
			questions = slices.Delete(questions, noted, noted+1)
		}
		answered := remark{At: pair.AnsweredAt, Who: task.From, Did: "answered", Text: pair.Answer, BySender: true}
		if pair.ByPerson && !directory.IsPerson(task.From) {
			answered.Who = "A person"
		}
		thread = append(thread, asked, answered)
	}
	thread = append(thread, questions...)
	slices.SortStableFunc(thread, func(a, b remark) int { return cmp.Compare(*a.At, *b.At) })
	return thread
}

// pastQuestions returns the timeline's questions, but for the open one.
func pastQuestions(story view.TaskStory) []remark {
	var questions []remark
	for _, entry := range story.Timeline {
		if entry.Kind == "asked" {
			questions = append(questions, remark{At: entry.At, Who: entry.Agent, Did: "asked", Text: entry.Question})
		}
	}
	if story.Task.Status == "needs_info" && len(questions) > 0 {
		return questions[:len(questions)-1]
	}
	return questions
}
