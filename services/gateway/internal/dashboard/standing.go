package dashboard

import (
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// standing tells the visitor where a task stands for her.
type standing struct {
	Tone  string
	Title string
	Text  string
	// Quote is someone's own text, which follows Text.
	Quote string
}

// standingOf is nil if the next step is hers, since the page then shows the form for it.
func standingOf(story view.TaskStory, hers part) *standing {
	task := story.Task
	switch {
	case task.Status == "done":
		return doneStanding(task, hers)
	case task.Status == "failed":
		return failedStanding(task, hers)
	case hers.IsHeldFromHer:
		return &standing{Tone: "busy", Title: "This task has not started yet", Text: plain(story.Progress.Detail)}
	case task.Status == "needs_info" && hers.Sent, task.Status == "open" && hers.Received:
		return nil
	case hers.Received:
		return &standing{
			Tone:  "busy",
			Title: "Waiting for " + senderOf(task) + " to answer a question",
			Text:  "The task returns to your inbox with the reply. The question:",
			Quote: plain(task.Question),
		}
	case hers.Sent:
		return &standing{Tone: "busy", Title: "Waiting for " + recipientOf(task), Text: plain(story.Progress.Detail)}
	}
	return &standing{Tone: "plain", Title: "This task is not for you to answer", Text: whoAnswers(task)}
}

// recipientOf names a task's recipient within a sentence.
func recipientOf(task view.Task) string {
	if task.To == directory.AnyPerson {
		return "any member"
	}
	return task.ToAddress
}

func whoAnswers(task view.Task) string {
	switch {
	case task.To != directory.AnyPerson:
		return "It was sent to " + task.ToAddress + "."
	case task.GroupID != nil:
		return "It is for any member who is no viewer, and has no other task of its group."
	}
	return "It is for any member who is no viewer."
}

func doneStanding(task view.Task, hers part) *standing {
	if hers.Closed {
		return &standing{Tone: "good", Title: "You answered this", Text: "It went to " + senderOf(task) + "."}
	}
	return &standing{Tone: "good", Title: "Answered by " + task.ToAddress}
}

func failedStanding(task view.Task, hers part) *standing {
	failed := &standing{Tone: "warn", Quote: plain(task.FailReason)}
	closer := "the relay"
	switch {
	case hers.Closed:
		closer = "you"
	case task.ClosedBy == nil:
		closer = "someone who was not recorded"
	case task.ClosedBy.Name != nil:
		closer = *task.ClosedBy.Name
	case task.ClosedBy.Kind != "relay":
		closer = "the other workspace"
	}
	switch code := plain(task.FailCode); code {
	case "declined", "cancelled":
		failed.Title = capitalized(code) + " by " + closer
	case "expired":
		failed.Title = "Expired without an answer"
	case "attempts_exhausted":
		failed.Title = "Failed after " + counted(task.Attempt, "attempt")
	case "member_left":
		failed.Title = "Ended, because a member left or became a viewer"
		if task.To == directory.AnyPerson && task.GroupID != nil {
			failed.Title = "Ended, because nobody is left to answer it"
		}
	default:
		failed.Title = "Ended without an answer"
	}
	return failed
}
