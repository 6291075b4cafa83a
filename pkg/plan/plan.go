// Package plan holds what each plan allows.
package plan

import (
	"errors"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

const (
	Free      = "free"
	Unlimited = "unlimited"
)

// Limits is a plan's caps. 0 means none.
type Limits struct {
	Agents, TasksPerMonth int
	// GuestWorkspaces is per agent.
	GuestWorkspaces  int
	MessagesPerMonth int
	// StoredBytes is for the tasks and messages that the workspace has sent, with their results, and for the files
	// that it has uploaded or passed on.
	StoredBytes int
}

// Of returns a plan's limits.
func Of(name string) Limits {
	if name == Unlimited {
		return Limits{}
	}
	return Limits{
		Agents:           10,
		TasksPerMonth:    1000,
		GuestWorkspaces:  3,
		MessagesPerMonth: 10_000,
		StoredBytes:      1 << 30,
	}
}

// Name is a plan's name, as a setting or an operator gives it.
type Name string

func (n *Name) UnmarshalText(text []byte) error {
	*n = Name(strings.ToLower(strings.TrimSpace(string(text))))
	if *n != Free && *n != Unlimited {
		return errors.New("must be free or unlimited")
	}
	return nil
}

// Month returns the start of the UTC month that tasks sent at now count towards.
func Month(now time.Time) time.Time {
	year, month, _ := now.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// LimitCode is the code of a plan's refusal.
const LimitCode = "plan_limit"

// Reached is the details of a plan's refusal.
type Reached struct {
	Limit    string `json:"limit"`
	Max      int    `json:"max"`
	Used     int64  `json:"used"`
	ResetsAt string `json:"resets_at,omitempty"`
}

// Refuse returns the refusal. remedy says what makes room within the plan.
func (r Reached) Refuse(remedy string) error {
	what := strings.ReplaceAll(r.Limit, "_", " ")
	refusal := fault.Forbidden.New(LimitCode,
		"This workspace's plan allows %d %s, and they are used up. %s, or ask the relay's operator for another plan.",
		r.Max, what, remedy)
	return refusal.WithDetails(r)
}
