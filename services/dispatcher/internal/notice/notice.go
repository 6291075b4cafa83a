// Package notice words a person's wakes. A notice names the other party and the workspace, and links to the task.
// It holds none of the task's text, because mail and chat are read in more places than the dashboard.
package notice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
)

const (
	maxNamedSenders = 3
	maxNameLength   = 80
)

// wording is how the wakes of one reason are told.
type wording struct {
	// sentence tells of one. The other party's name replaces its %s.
	sentence string
	// noun counts several.
	noun string
	// isInInbox says that the inbox lists what such a wake is about.
	isInInbox bool
}

// A sentence must be true for all who get it. An answer goes to everyone who may take a task for person:*, whoever has
// asked, and a failure also goes to a recipient whose sender has gone.
var wordings = map[wake.Reason]wording{
	wake.ForTask:     {sentence: "%s has sent you a task", noun: "task", isInInbox: true},
	wake.ForReminder: {sentence: "Reminder: %s is waiting for your answer", noun: "reminder", isInInbox: true},
	wake.ForQuestion: {sentence: "%s has a question about your task", noun: "question", isInInbox: true},
	wake.ForAnswer:   {sentence: "%s has replied, and awaits an answer", noun: "answer", isInInbox: true},
	wake.ForMessage:  {sentence: "%s has sent you a message", noun: "message", isInInbox: true},
	wake.ForResult:   {sentence: "%s has completed your task", noun: "result"},
	wake.ForFailure:  {sentence: "Your task with %s has failed", noun: "failure"},
	wake.ForStall:    {sentence: "A task has stalled while it waits for %s", noun: "stalled task"},
}

func wordingOf(told push.Wake) wording {
	if strings.HasPrefix(told.From, wake.SchedulePrefix) {
		return wording{sentence: "%s is failing or has stopped", noun: "warning", isInInbox: true}
	}
	return cmp.Or(wordings[wake.Reason(told.Reason)], wording{sentence: "There is news from %s", noun: "update"})
}

// Headline says in one line what an attempt's wakes are about. mark sets a name off as its reader's medium needs.
func Headline(attempt push.Attempt, mark func(name string) string) string {
	workspace := mark(oneLine(attempt.Agent.GetWorkspaceName()))
	newest := attempt.Wakes[len(attempt.Wakes)-1]
	switch {
	case newest.Reason == string(wake.ForTest):
		return "This is a test of your notifications in " + workspace
	case len(attempt.Wakes) == 1, isAboutOneTask(attempt.Wakes):
		told := mostTelling(attempt.Wakes)
		return fmt.Sprintf(wordingOf(told).sentence, mark(senderOf(told))) + " in " + workspace
	default:
		return fmt.Sprintf("You have %s from %s in %s", count(attempt.Wakes), senders(attempt.Wakes, mark), workspace)
	}
}

// Link leads to an attempt's task, or to the list that has its several. Without an origin it is only a path.
func Link(origin string, attempt push.Attempt) string {
	isInInbox := func(told push.Wake) bool { return wordingOf(told).isInInbox }
	switch {
	case attempt.Wakes[0].Reason == string(wake.ForTest):
		return page(origin, "inbox", attempt)
	case isAboutOneTask(attempt.Wakes):
		return page(origin, "inbox/"+*attempt.Wakes[0].TaskID, attempt)
	case slices.ContainsFunc(attempt.Wakes, isInInbox):
		return page(origin, "inbox", attempt)
	default:
		return page(origin, "tasks", attempt)
	}
}

// SettingsLink leads to where she turns her notifications off.
func SettingsLink(origin string, attempt push.Attempt) string {
	return page(origin, "settings", attempt) + "#notifications"
}

func page(origin, path string, attempt push.Attempt) string {
	return origin + "/dashboard/" + path + "?workspace=" + attempt.Agent.GetWorkspaceId()
}

func isAboutOneTask(wakes []push.Wake) bool {
	first := wakes[0].TaskID
	isAboutAnother := func(told push.Wake) bool { return told.TaskID == nil || *told.TaskID != *first }
	return first != nil && !slices.ContainsFunc(wakes, isAboutAnother)
}

// mostTelling returns the newest of a task's wakes, but prefers a step to the messages that came with it.
func mostTelling(oldestFirst []push.Wake) push.Wake {
	for _, told := range slices.Backward(oldestFirst) {
		if told.Reason != string(wake.ForMessage) {
			return told
		}
	}
	return oldestFirst[len(oldestFirst)-1]
}

// count returns words such as "2 tasks and 1 question".
func count(wakes []push.Wake) string {
	var nouns []string
	totals := map[string]int{}
	for _, told := range wakes {
		noun := wordingOf(told).noun
		if totals[noun] == 0 {
			nouns = append(nouns, noun)
		}
		totals[noun]++
	}
	var counted []string
	for _, noun := range nouns {
		counted = append(counted, quantity(totals[noun], noun))
	}
	return list(counted)
}

// senders names the first few, and counts the others.
func senders(wakes []push.Wake, mark func(string) string) string {
	var names []string
	for _, told := range wakes {
		name := mark(senderOf(told))
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > maxNamedSenders {
		others := quantity(len(names)-maxNamedSenders, "other")
		names = append(names[:maxNamedSenders], others)
	}
	return list(names)
}

func senderOf(told push.Wake) string { return cmp.Or(oneLine(told.From), "someone") }

func quantity(total int, noun string) string {
	if total == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", total, noun)
}

func list(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// oneLine shortens a name, and keeps it from adding a line or turning the text round.
func oneLine(name string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	characters := []rune(strings.Join(strings.FieldsFunc(name, isGap), " "))
	if len(characters) > maxNameLength {
		return string(characters[:maxNameLength-1]) + "…"
	}
	return string(characters)
}
