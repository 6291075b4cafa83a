package view

import (
	"encoding/json"
	"slices"
	"time"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// TimelineEntry has only the details that its kind has.
type TimelineEntry struct {
	At       Time    `json:"at" null:"never"`
	Kind     string  `json:"kind"`
	Agent    string  `json:"agent,omitempty"`
	Question string  `json:"question,omitempty"`
	ByPerson bool    `json:"by_person,omitempty"`
	Status   string  `json:"status,omitempty"`
	FailCode *string `json:"fail_code,omitempty" oneof:"FailCode"`

	Attempt   int32 `json:"attempt,omitempty"`
	NotBefore Time  `json:"not_before,omitempty"`

	Error      string      `json:"error,omitempty"`
	Violations []Violation `json:"validation_errors,omitempty"`
	More       int         `json:"more,omitempty"`

	WakeID  string `json:"wake_id,omitempty"`
	AgentID string `json:"agent_id,omitempty"`
	Reason  string `json:"reason,omitempty" oneof:"WakeReason"`
	Outcome string `json:"outcome,omitempty" oneof:"WakeOutcome"`
	Detail  string `json:"detail,omitempty"`
	Way     string `json:"way,omitempty" oneof:"WakeWay"`

	// at orders the entries more finely than At can.
	at time.Time
}

// Violation is one way in which a value does not match its schema.
type Violation struct {
	InstancePath string `json:"instancePath"`
	SchemaPath   string `json:"schemaPath"`
	Keyword      string `json:"keyword"`
	Message      string `json:"message"`
}

// timelineOf merges a task's own entries with the attempts at its wakes, oldest first.
func timelineOf(stored []*tasksv1.TimelineEntry, wakes []*wakesv1.Wake) []TimelineEntry {
	timeline := rpc.Map(stored, timelineEntryOf)
	for _, wake := range wakes {
		for _, attempt := range wake.GetAttemptLog() {
			timeline = append(timeline, TimelineEntry{
				At:      timeOf(attempt.GetAt()),
				Kind:    "wake",
				WakeID:  wake.GetId(),
				AgentID: wake.GetAgentId(),
				Reason:  wake.GetReason(),
				Outcome: attempt.GetOutcome(),
				Detail:  attempt.GetDetail(),
				Way:     wake.GetWay(),
				at:      attempt.GetAt().AsTime(),
			})
		}
	}
	slices.SortStableFunc(timeline, func(a, b TimelineEntry) int { return a.at.Compare(b.at) })
	return timeline
}

func timelineEntryOf(stored *tasksv1.TimelineEntry) TimelineEntry {
	entry := TimelineEntry{At: timeOf(stored.GetAt()), Kind: stored.GetKind(), at: stored.GetAt().AsTime()}
	_ = json.Unmarshal(stored.GetDetails(), &entry) // the tasks service wrote them
	return entry
}
