package client

import (
	"encoding/json"
	"fmt"
	"slices"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
)

// The statuses of a task.
const (
	Open      = public.Open
	NeedsInfo = public.NeedsInfo
	Done      = public.Done
	Failed    = public.Failed
)

// Thread is a task with its messages. Its JSON is what --json prints, and what a worker's program reads.
type Thread struct {
	Task     Task      `json:"task"`
	Messages []Message `json:"messages"`
	Progress Progress  `json:"progress,omitzero"`
	Subtasks []Subtask `json:"subtasks,omitempty"`
	// EarlierTasks and LaterTasks are the chain that the task is in, which only a person's read has.
	EarlierTasks []Subtask `json:"earlier_tasks,omitempty"`
	LaterTasks   []Subtask `json:"later_tasks,omitempty"`
	// Replayed says that an idempotency key led to a task that was sent before.
	Replayed bool `json:"replayed,omitempty"`
	// Warnings are those of the call that sent the task.
	Warnings []string `json:"warnings,omitempty"`
}

// ThreadOf reads a thread of the public client's again, into types that keep its JSON.
func ThreadOf(read public.Thread) (Thread, error) {
	var thread Thread
	if err := json.Unmarshal(read.Raw, &thread); err != nil {
		return Thread{}, fmt.Errorf("read a thread: %w", err)
	}
	// It prints as an empty list, and not as null.
	if thread.Messages == nil {
		thread.Messages = []Message{}
	}
	return thread, nil
}

// Task is a task that encodes as the relay sent it, with its nulls, its digits and any member that is newer than us.
type Task struct {
	api.Task
	Raw json.RawMessage
}

// Sender names a guest with its workspace, so that it cannot pass for an agent of this one.
func (t Task) Sender() string {
	return public.Task{From: t.From, FromWorkspaceHandle: t.FromWorkspaceHandle}.Sender()
}

func (t *Task) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &t.Task); err != nil {
		return fmt.Errorf("read a task: %w", err)
	}
	t.Raw = slices.Clone(text)
	return nil
}

func (t Task) MarshalJSON() ([]byte, error) { return t.Raw, nil }

// Message is a message that encodes as the relay sent it.
type Message struct {
	api.Message
	Raw json.RawMessage
}

func (m *Message) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &m.Message); err != nil {
		return fmt.Errorf("read a message: %w", err)
	}
	m.Raw = slices.Clone(text)
	return nil
}

func (m Message) MarshalJSON() ([]byte, error) { return m.Raw, nil }

// Progress says why a task is not done. Unlike api.Progress, it encodes a missing detail as null.
type Progress struct {
	State  string  `json:"state"`
	Since  string  `json:"since"`
	Detail *string `json:"detail"`
	// These are from the recipient's latest report, if it has made one.
	Note       string `json:"note,omitempty"`
	Percent    *int   `json:"percent,omitempty"`
	ReportedAt string `json:"reported_at,omitempty"`
}

// Subtask is the part of an api.Relative that is printed for a part of a task, or another of its group or chain.
type Subtask struct {
	ID     string `json:"id"`
	To     string `json:"to"`
	Title  string `json:"title"`
	Status string `json:"status"`
}

// MessageFiles returns the files of the thread's messages, oldest first.
func (t Thread) MessageFiles() []api.File {
	var files []api.File
	for _, message := range t.Messages {
		files = append(files, message.Files...)
	}
	return files
}
