package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"reflect"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/services/gateway/internal/markdown"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// functions are what the templates can call.
var functions = template.FuncMap{
	"asset":         func(name string) string { return "/assets/" + name + "?v=" + assetVersion() },
	"consentText":   func() string { return consentText },
	"plain":         plain,
	"words":         words,
	"capitalized":   capitalized,
	"join":          strings.Join,
	"shownJSON":     shownJSON,
	"indented":      indented,
	"textsIn":       textsIn,
	"markdown":      markdown.Render,
	"readable":      readableOf,
	"sender":        senderOf,
	"recipient":     recipientOf,
	"progressLabel": progressLabel,
	"asker":         askerOf,
	"isPerson":      directory.IsPerson,
	"credit":        creditFor,
	"unlessNull":    unlessNull,
	"count":         counted,
	"number":        grouped,
	"size":          size,
	"fileSize":      fileSize,
	"atMost":        func(seconds float64) string { return atMost(time.Duration(seconds * float64(time.Second))) },
	"between":       func(from, to view.Time) string { return roughly(parseTime(to).Sub(parseTime(from))) },
	"tone":          toneOf,
	"label":         labelOf,
	"list":          func(items ...string) []string { return items },
	// A template takes one value, so pair hands it the page together with an item.
	"pair": func(page *visit, item any) any { return struct{ Page, Item any }{page, item} },

	"declaredChannels": declaredChannels,
	"deadlineUnits":    deadlineUnits,

	"workspaceSettings": workspaceSettings,
	"handleSettings":    handleSettings,
	"loopSettings":      loopSettings,
	"poolSettings":      poolSettings,
	"capSettings":       capSettings,
	"deliverySettings":  deliverySettings,

	"priorities":      func() []string { return view.Choices["Priority"] },
	"scheduleState":   scheduleState,
	"scheduleProblem": scheduleProblem,

	"attemptsAt":  attemptsAt,
	"wordOutcome": wordOutcome,
	"sentence":    sentence,
}

// toneOf returns the colour of a state of a task, its progress, an agent, a wake, a code, a share, a group
// or a schedule, and that of a priority.
func toneOf(state string) string {
	switch state {
	case "done", "delivered", "push", "waiting", "polling", "approved", "met", "active":
		return "good"
	case "open", "pending", "waking", "woken", "read", "scheduled":
		return "busy"
	case "needs_info", "stalled", "awaiting_answer", "wake_deferred", "unclaimed", "awaiting_poll", "overdue", "paused",
		"capped", "retrying", "high":
		return "warn"
	case "failed", "failing", "wake_failed", "watcher_offline", "offline", "impossible", "stopped", "refused", "urgent":
		return "bad"
	}
	return "plain"
}

// labels has the states whose names do not speak for themselves.
var labels = map[string]string{
	"needs_info":      "Question",
	"push":            "Reachable",
	"manual":          "Not woken",
	"consumed":        "Used",
	"waking":          "The wake has not arrived yet",
	"wake_deferred":   "The wake is held back",
	"wake_failed":     "The wake failed",
	"watcher_offline": "The watcher is offline",
	"awaiting_poll":   "Waiting for the agent to look",
	"unclaimed":       "Nobody has claimed it",
	"woken":           "Woken, but not read yet",
	"read":            "Being worked on",
	"awaiting_answer": "Waiting for an answer",
	"scheduled":       "Held back until its time",
	"retrying":        "Waiting for the next attempt",
}

func labelOf(state string) string { return cmp.Or(labels[state], capitalized(words(state))) }

// labelsForPeople has the states of a task that read otherwise when a person owes its result.
var labelsForPeople = map[string]string{
	"pending":       "Not opened yet",
	"awaiting_poll": "Not opened yet",
	"waking":        "The notification has not gone out yet",
	"wake_failed":   "The notification failed",
	"woken":         "Notified, but not opened yet",
	"read":          "Opened, but not answered yet",
}

func progressLabel(task view.Task, progress view.Progress) string {
	if directory.IsPerson(task.To) {
		return cmp.Or(labelsForPeople[progress.State], labelOf(progress.State))
	}
	return labelOf(progress.State)
}

// plain is the text of a value behind any pointers, and empty for none.
func plain(value any) string {
	held := reflect.ValueOf(value)
	for held.Kind() == reflect.Pointer {
		held = held.Elem()
	}
	if !held.IsValid() || held.IsZero() {
		return ""
	}
	return fmt.Sprint(held.Interface())
}

var wordBreaks = strings.NewReplacer("_", " ", ".", " ")

// words turns a name such as result_schema into words.
func words(name string) string { return wordBreaks.Replace(name) }

// capitalized takes the relay's own words, which are ASCII.
func capitalized(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// grouped writes a whole number with commas between its thousands.
func grouped(number any) string {
	digits := cmp.Or(plain(number), "0")
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// size rounds down, so that what is below a limit never looks as if it had reached it.
func size(bytes int64) string {
	switch {
	case bytes < 1<<20:
		return fmt.Sprintf("%d KiB", bytes>>10)
	case bytes < 1<<30:
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%g GiB", float64(bytes*10>>30)/10)
}

// fileSize is size with one decimal, and with bytes for a small file. The script uploads.js writes it the same way.
func fileSize(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return counted(bytes, "byte")
	case bytes < 1<<20:
		return fmt.Sprintf("%g KiB", float64(bytes*10>>10)/10)
	case bytes < 1<<30:
		return fmt.Sprintf("%g MiB", float64(bytes*10>>20)/10)
	}
	return size(bytes)
}

// counted writes "1 task" or "2 tasks".
func counted(number any, thing string) string {
	if plain(number) == "1" {
		return "1 " + thing
	}
	return grouped(number) + " " + thing + "s"
}

func parseTime(at view.Time) time.Time {
	parsed, _ := time.Parse(time.RFC3339, *at) // package view wrote it
	return parsed
}

// roughly writes a span in the one unit that suits it.
func roughly(span time.Duration) string {
	switch {
	case span < time.Second:
		return fmt.Sprintf("%d ms", span.Milliseconds())
	case span < time.Minute:
		return fmt.Sprintf("%d s", span/time.Second)
	case span.Round(time.Minute) != time.Hour && span.Round(time.Minute) < 2*time.Hour:
		return fmt.Sprintf("%d min", span.Round(time.Minute)/time.Minute)
	case span < 48*time.Hour:
		return fmt.Sprintf("%d h", span.Round(time.Hour)/time.Hour)
	}
	return fmt.Sprintf("%d days", span.Round(24*time.Hour)/(24*time.Hour))
}

// atMost is roughly for a bound, which must never be written smaller than it is.
func atMost(span time.Duration) string {
	unit := 24 * time.Hour
	switch {
	case span < time.Second:
		unit = time.Millisecond
	case span < time.Minute:
		unit = time.Second
	case span < 2*time.Hour:
		unit = time.Minute
	case span < 48*time.Hour:
		unit = time.Hour
	}
	return roughly((span + unit - 1).Truncate(unit))
}
