package task

import (
	"encoding/json"
	"slices"
)

// Asker returns the name of the party that asked the task's latest question. It is empty if there is no question, or
// if 0.1.0 has stored it on a pool's task, whose holder may have changed since.
func (t *Task) Asker() string {
	switch {
	case t.Question == "":
		return ""
	case t.ToAnyone:
		return t.AskedBy
	case t.SentToPool() && (t.Status != NeedsInfo || t.Hold.Returns > 0):
		return t.AskedBy
	default:
		return t.Recipient.Name
	}
}

// AskerOf is Asker for a question that has been answered.
func (t *Task) AskerOf(answer Answer) string {
	if t.SentToPool() || t.ToAnyone {
		return answer.AskedBy
	}
	return t.Recipient.Name
}

// withQuestionTexts fills in the questions that 0.1.0 has noted without their text, where the task still has that.
func (t *Task) withQuestionTexts(stored []Event) []Event {
	events := slices.Clone(stored)
	// A full timeline may lack the latest question.
	isLatest := t.EventCount < maxEvents
	for i, event := range slices.Backward(events) {
		if event.Kind != eventAsked {
			continue
		}
		var details Details
		_ = json.Unmarshal(event.Details, &details) // The relay wrote them.
		if details["question"] == nil {
			events[i].Details = Details{"agent": details["agent"], "question": t.textOf(event, isLatest)}.asJSON()
		}
		isLatest = false
	}
	return events
}

// textOf returns the question that the event has noted. It is empty for one that was replaced before it had an answer.
func (t *Task) textOf(asked Event, isLatest bool) string {
	if isLatest {
		return t.Question
	}
	for _, answer := range t.Answers {
		if answer.AskedAt.Equal(asked.At) {
			return answer.Question
		}
	}
	return ""
}
