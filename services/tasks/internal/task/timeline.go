package task

import (
	"encoding/json"
	"slices"
	"time"
)

// maxEvents bounds a timeline, which a recipient could otherwise grow for ever.
const maxEvents = 500

// The kinds of event that are stored.
const (
	eventAsked    = "asked"
	eventAnswered = "answered"
	eventRefused  = "refused"
	eventClaimed  = "claimed"
	eventLapsed   = "lapsed"
	eventReleased = "released"
	eventGaveBack = "gave_back"
	eventRetried  = "retried"
	eventReminded = "reminded"
	eventStalled  = "stalled"
)

// The kinds of event that follow from the task itself.
const (
	eventCreated = "created"
	eventRead    = "read"
	eventClosed  = "closed"
)

// guestEvents lists the stored events that a guest is shown, since it could tell them from the task anyway.
var guestEvents = []string{eventAsked, eventAnswered, eventStalled}

// Event is an entry of a task's timeline.
type Event struct {
	// Position counts a task's stored events from 0. Every release that shares the database must count alike.
	Position int32
	At       time.Time
	Kind     string
	// Details is a JSON object.
	Details []byte
	// Actor is who caused the event. It is not stored, so only the events of a Change have it.
	Actor Actor
}

// Details is what an event says beside its kind.
type Details map[string]any

func (d Details) asJSON() []byte {
	text, _ := json.Marshal(d) // Plain data cannot fail to encode.
	return text
}

// note adds an event to the timeline, unless that is full. A question always has room, since its event keeps its
// text and questions have a limit of their own.
func (c *Change) note(kind string, actor Actor, details Details) {
	if c.EventCount >= maxEvents && kind != eventAsked {
		return
	}
	c.Changed = true
	event := Event{Position: c.EventCount, At: c.Now, Kind: kind, Details: details.asJSON(), Actor: actor}
	c.Events = append(c.Events, event)
	c.EventCount++
	c.Sizes.Events += int32(len(event.Details))
}

// Timeline returns what the viewer may see of the task's history, oldest first. stored holds the task's stored events.
func (t *Task) Timeline(stored []Event, viewer Actor) []Event {
	var timeline []Event
	add := func(at time.Time, kind string, details Details) {
		timeline = append(timeline, Event{At: at, Kind: kind, Details: details.asJSON()})
	}

	add(t.CreatedAt, eventCreated, Details{"agent": t.Sender.Name})
	// A pool's task shows its claims instead. Of a task for AnyPerson, nobody knows who read it first.
	if !t.Marks.FirstReadAt.IsZero() && !t.SentToPool() && !t.ToAnyone {
		add(t.Marks.FirstReadAt, eventRead, Details{"agent": t.Recipient.Name})
	}
	for _, event := range t.withQuestionTexts(stored) {
		if !t.isGuest(viewer) || slices.Contains(guestEvents, event.Kind) {
			timeline = append(timeline, event)
		}
	}
	if t.Closed() {
		outcome := Details{"status": t.Status, "fail_code": nil}
		if t.FailCode != "" {
			outcome["fail_code"] = t.FailCode
		}
		add(t.ClosedAt, eventClosed, outcome)
	}

	slices.SortStableFunc(timeline, func(a, b Event) int { return a.At.Compare(b.At) })
	return timeline
}

// isGuest reports whether the viewer is outside the recipient's workspace.
func (t *Task) isGuest(viewer Actor) bool { return viewer.WorkspaceID != t.Recipient.WorkspaceID }
