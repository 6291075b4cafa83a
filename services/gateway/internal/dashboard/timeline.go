package dashboard

import (
	"strings"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// step is a timeline entry in words.
type step struct {
	At     view.Time
	Tone   string
	Text   string
	Detail string
}

func stepOf(entry view.TimelineEntry, task view.Task) step {
	tone, text := wordEntry(entry, task)
	worded := step{At: entry.At, Tone: tone, Text: text, Detail: entry.Detail}
	if entry.Kind == "closed" {
		worded.Detail = creditFor(task)
	}
	if entry.NotBefore != nil {
		worded.Text += ", to be taken again after " + roughly(parseTime(entry.NotBefore).Sub(parseTime(entry.At)))
	}
	return worded
}

// creditFor says who has closed a task.
func creditFor(task view.Task) string {
	closer := task.ClosedBy
	switch {
	case closer == nil:
		return "Who closed it was not recorded"
	case closer.Kind == "relay":
		return "By the relay"
	case closer.Kind == "agent":
		return "By " + plain(closer.Name)
	}
	credit := "By a person"
	if closer.Name != nil {
		credit += " (" + strings.TrimPrefix(*closer.Name, "person:") + ")"
	}
	return credit + viaWords[plain(closer.Via)]
}

var viaWords = map[string]string{"browser": ", in a browser", "cli": ", with the CLI", "token": ", with an API token"}

func wordEntry(entry view.TimelineEntry, task view.Task) (tone, text string) {
	switch entry.Kind {
	case "created":
		return "plain", entry.Agent + " sent the task"
	case "wake":
		tone, text = wordAttempt(entry.Outcome, entry.Agent)
		if entry.Way != "" {
			tone, text = wordNotification(entry)
		}
		return tone, text + " (" + entry.Reason + ")"
	case "read", "claimed":
		return "busy", entry.Agent + " " + entry.Kind + " it"
	case "asked":
		return "warn", entry.Agent + " asked a question"
	case "answered":
		if entry.ByPerson && !directory.IsPerson(task.From) {
			return "busy", "A person answered"
		}
		return "busy", task.From + " answered"
	case "refused":
		return "bad", entry.Agent + " sent a result that was refused"
	case "lapsed":
		return "warn", entry.Agent + "'s lease ran out"
	case "released":
		return "warn", entry.Agent + " was revoked, and the task went back to its pool"
	case "gave_back":
		return "warn", entry.Agent + " gave it back"
	case "retried":
		return "warn", entry.Agent + " failed attempt " + plain(entry.Attempt)
	case "reminded":
		return "warn", entry.Agent + " was reminded"
	case "stalled":
		return "warn", task.From + " was told that the task has stalled"
	case "closed":
		if entry.FailCode == nil {
			return "good", "Done"
		}
		return "bad", "Failed: " + words(*entry.FailCode)
	}
	return "plain", capitalized(words(entry.Kind))
}

// wordAttempt words the outcome of one attempt to wake an agent.
func wordAttempt(outcome, agent string) (tone, text string) {
	switch outcome {
	case "failed":
		return "bad", "Waking " + agent + " failed"
	case "fetched":
		return "plain", "A watcher took " + agent + "'s wake"
	case "deferred":
		return "warn", "The watcher held " + agent + "'s wake back"
	}
	return "plain", agent + " was woken"
}
