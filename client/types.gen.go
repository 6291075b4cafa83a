// Code generated from the gateway's operations by make generate. DO NOT EDIT.

package client

import (
	"encoding/json"
	"time"
)

// The relay's limits.
const (
	maxWaitSeconds = 50
	maxNoteLength  = 8000
)

// repeatableTools change nothing more when they are repeated.
var repeatableTools = []string{
	"whoami",
	"list_agents",
	"wait",
	"list_tasks",
	"get_task",
	"complete_task",
	"fail_task",
	"cancel_task",
	"list_messages",
	"read_file",
	"save_template",
	"list_templates",
	"get_agent_card",
	"set_workspace_handle",
	"set_agent_sharing",
	"upsert_offer",
	"delete_offer",
	"list_guest_shares",
	"invite_guest",
	"revoke_guest",
}

// keyedTools take an idempotency_key.
var keyedTools = []string{
	"create_task",
	"create_task_group",
	"send_message",
}

// The tools that this package calls itself.
const (
	getSelfTool        tool[getSelfInput, self]                 = "whoami"
	createTaskTool     tool[createTaskInput, sentTaskReply]     = "create_task"
	waitTool           tool[waitInput, waitReply]               = "wait"
	listTasksTool      tool[listTasksInput, tasksReply]         = "list_tasks"
	getTaskTool        tool[getTaskInput, readTaskReply]        = "get_task"
	claimTaskTool      tool[claimTaskInput, claimedReply]       = "claim_task"
	reportProgressTool tool[reportProgressInput, reportedReply] = "report_progress"
	completeTaskTool   tool[completeTaskInput, completedReply]  = "complete_task"
	askTool            tool[askInput, taskReply]                = "ask"
	failTaskTool       tool[failTaskInput, failedReply]         = "fail_task"
	answerTaskTool     tool[answerTaskInput, taskReply]         = "answer_task"
	cancelTaskTool     tool[cancelTaskInput, taskReply]         = "cancel_task"
)

// Answer is a recipient's question, with its sender's reply.
type Answer struct {
	Question   string    `json:"question"`
	AskedBy    string    `json:"asked_by"`
	Answer     string    `json:"answer"`
	AskedAt    time.Time `json:"asked_at"`
	AnsweredAt time.Time `json:"answered_at"`
	ByPerson   bool      `json:"by_person"`
}

// Closer is who has closed a task.
type Closer struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
	Via  string `json:"via"`
}

// FailedAttempt is an attempt at a task that has failed, and was followed by another.
type FailedAttempt struct {
	Attempt  int       `json:"attempt"`
	Agent    string    `json:"agent"`
	Reason   string    `json:"reason"`
	FailedAt time.Time `json:"failed_at"`
}

// File is a file that the relay keeps. Client.Download gets its bytes.
type File struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Size      int64  `json:"size"`
	SHA256    string `json:"sha256"`
	MediaType string `json:"media_type"`
	Untrusted bool   `json:"untrusted"`
}

// Message is a text from one party to another, in a task's thread or by itself.
type Message struct {
	ID          string    `json:"id"`
	From        string    `json:"from"`
	To          string    `json:"to"`
	FromAgentID string    `json:"from_agent_id"`
	ToAgentID   string    `json:"to_agent_id"`
	Body        string    `json:"body"`
	Files       []File    `json:"files"`
	TaskID      string    `json:"task_id"`
	CreatedAt   time.Time `json:"created_at"`
}

// Progress says why a task is not done yet, and has its recipient's latest report.
type Progress struct {
	State      string    `json:"state"`
	Since      time.Time `json:"since"`
	Detail     string    `json:"detail"`
	Note       string    `json:"note"`
	Percent    int       `json:"percent"`
	ReportedAt time.Time `json:"reported_at"`
}

// Task is a piece of work that one party has sent another. The API reference explains its fields.
type Task struct {
	ID                  string          `json:"id"`
	From                string          `json:"from"`
	To                  string          `json:"to"`
	FromAgentID         string          `json:"from_agent_id"`
	ToAgentID           string          `json:"to_agent_id"`
	Title               string          `json:"title"`
	Description         string          `json:"description"`
	Input               json.RawMessage `json:"input"`
	InputSchema         json.RawMessage `json:"input_schema"`
	ResultSchema        json.RawMessage `json:"result_schema"`
	Files               []File          `json:"files"`
	ExpectFiles         []string        `json:"expect_files"`
	AssertFormats       bool            `json:"assert_formats"`
	Status              string          `json:"status"`
	Result              json.RawMessage `json:"result"`
	ResultFiles         []File          `json:"result_files"`
	Question            string          `json:"question"`
	AskedBy             string          `json:"asked_by"`
	Answers             []Answer        `json:"answers"`
	DeadlineAt          time.Time       `json:"deadline_at"`
	FailReason          string          `json:"fail_reason"`
	FailCode            string          `json:"fail_code"`
	Retryable           bool            `json:"retryable"`
	Attempt             int             `json:"attempt"`
	MaxAttempts         int             `json:"max_attempts"`
	RetryDelaySeconds   int             `json:"retry_delay_seconds"`
	EarlierAttempts     []FailedAttempt `json:"earlier_attempts"`
	Priority            string          `json:"priority"`
	NotBefore           time.Time       `json:"not_before"`
	Follows             string          `json:"follows"`
	Report              *report         `json:"report"`
	ParentID            string          `json:"parent_id"`
	ScheduleID          string          `json:"schedule_id"`
	A2A                 *a2AIDs         `json:"a2a"`
	GroupID             string          `json:"group_id"`
	Pool                string          `json:"pool"`
	LeaseExpiresAt      time.Time       `json:"lease_expires_at"`
	ReadAt              time.Time       `json:"read_at"`
	StalledAt           time.Time       `json:"stalled_at"`
	LastMessageAt       time.Time       `json:"last_message_at"`
	CreatedAt           time.Time       `json:"created_at"`
	UpdatedAt           time.Time       `json:"updated_at"`
	CompletedAt         time.Time       `json:"completed_at"`
	ClosedBy            *Closer         `json:"closed_by"`
	CrossWorkspace      bool            `json:"cross_workspace"`
	Untrusted           bool            `json:"untrusted"`
	FromWorkspaceHandle string          `json:"from_workspace_handle"`
	ToAddress           string          `json:"to_address"`
	Offer               string          `json:"offer"`
	Notice              string          `json:"notice"`
	Omitted             []string        `json:"omitted"`
}

type a2AIDs struct {
	ContextID string `json:"context_id"`
	MessageID string `json:"message_id"`
}

type answerTaskInput struct {
	ID       string `json:"id,omitzero"`
	Answer   string `json:"answer,omitzero"`
	Question string `json:"question,omitzero"`
}

type askInput struct {
	ID       string `json:"id,omitzero"`
	Question string `json:"question,omitzero"`
	LeaseID  string `json:"lease_id,omitzero"`
}

type cancelTaskInput struct {
	ID     string `json:"id,omitzero"`
	Reason string `json:"reason,omitzero"`
}

type claimTaskInput struct {
	ID           string `json:"id,omitzero"`
	LeaseID      string `json:"lease_id,omitzero"`
	LeaseSeconds *int   `json:"lease_seconds,omitzero"`
	Any          *bool  `json:"any,omitzero"`
	Release      *bool  `json:"release,omitzero"`
	DelaySeconds *int   `json:"delay_seconds,omitzero"`
}

type claimedReply struct {
	Task    *Task  `json:"task"`
	LeaseID string `json:"lease_id"`
}

type completeTaskInput struct {
	ID         string          `json:"id,omitzero"`
	Result     json.RawMessage `json:"result,omitzero"`
	ResultJSON string          `json:"result_json,omitzero"`
	Files      []string        `json:"files,omitzero"`
	LeaseID    string          `json:"lease_id,omitzero"`
}

type completedReply struct {
	Task     Task `json:"task"`
	Replayed bool `json:"replayed"`
}

type createTaskInput struct {
	To                 string          `json:"to,omitzero"`
	Title              string          `json:"title,omitzero"`
	Description        string          `json:"description,omitzero"`
	ResultSchema       json.RawMessage `json:"result_schema,omitzero"`
	AssertFormats      *bool           `json:"assert_formats,omitzero"`
	Template           string          `json:"template,omitzero"`
	Input              json.RawMessage `json:"input,omitzero"`
	Files              []string        `json:"files,omitzero"`
	ExpectFiles        []string        `json:"expect_files,omitzero"`
	Offer              string          `json:"offer,omitzero"`
	ParentID           string          `json:"parent_id,omitzero"`
	DeadlineSeconds    *int            `json:"deadline_seconds,omitzero"`
	RemindAfterSeconds *int            `json:"remind_after_seconds,omitzero"`
	MaxAttempts        *int            `json:"max_attempts,omitzero"`
	RetryDelaySeconds  *int            `json:"retry_delay_seconds,omitzero"`
	Priority           string          `json:"priority,omitzero"`
	NotBefore          string          `json:"not_before,omitzero"`
	Follows            string          `json:"follows,omitzero"`
	IdempotencyKey     string          `json:"idempotency_key,omitzero"`
	WaitSeconds        *int            `json:"wait_seconds,omitzero"`
}

type failTaskInput struct {
	ID        string `json:"id,omitzero"`
	Reason    string `json:"reason,omitzero"`
	Retryable *bool  `json:"retryable,omitzero"`
	LeaseID   string `json:"lease_id,omitzero"`
}

type failedReply struct {
	Task     Task `json:"task"`
	Replayed bool `json:"replayed"`
}

type getSelfInput struct {
}

type getTaskInput struct {
	ID           string `json:"id,omitzero"`
	Cursor       string `json:"cursor,omitzero"`
	PageBytes    *int   `json:"page_bytes,omitzero"`
	ResultOffset *int   `json:"result_offset,omitzero"`
	InputOffset  *int   `json:"input_offset,omitzero"`
	MaxBytes     *int   `json:"max_bytes,omitzero"`
}

type group struct {
	ID        string          `json:"id"`
	Join      string          `json:"join"`
	Quorum    int             `json:"quorum"`
	Size      int             `json:"size"`
	Done      int             `json:"done"`
	Failed    int             `json:"failed"`
	Status    string          `json:"status"`
	CreatedAt time.Time       `json:"created_at"`
	SettledAt time.Time       `json:"settled_at"`
	AgreeOn   string          `json:"agree_on"`
	Agreed    json.RawMessage `json:"agreed"`
	Tally     []tallyEntry    `json:"tally"`
	Omitted   []string        `json:"omitted"`
	Notice    string          `json:"notice"`
}

type listTasksInput struct {
	Status       string `json:"status,omitzero"`
	Role         string `json:"role,omitzero"`
	UpdatedSince string `json:"updated_since,omitzero"`
	Cursor       string `json:"cursor,omitzero"`
	PageBytes    *int   `json:"page_bytes,omitzero"`
}

type readTaskReply struct {
	Task         Task       `json:"task"`
	Progress     Progress   `json:"progress"`
	Messages     []Message  `json:"messages"`
	NextCursor   string     `json:"next_cursor"`
	Subtasks     []relative `json:"subtasks"`
	MoreSubtasks int        `json:"more_subtasks"`
	Result       string     `json:"result_part"`
	Input        string     `json:"input_part"`
	NextOffset   int        `json:"next_offset"`
}

type relative struct {
	ID       string `json:"id"`
	To       string `json:"to"`
	Title    string `json:"title"`
	Status   string `json:"status"`
	ParentID string `json:"parent_id"`
}

type report struct {
	Note    string `json:"note"`
	Percent int    `json:"percent"`
}

type reportProgressInput struct {
	ID      string `json:"id,omitzero"`
	Note    string `json:"note,omitzero"`
	Percent *int   `json:"percent,omitzero"`
	LeaseID string `json:"lease_id,omitzero"`
}

type reportedReply struct {
	Status         string    `json:"status"`
	Cancelled      bool      `json:"cancelled"`
	FailCode       string    `json:"fail_code"`
	FailReason     string    `json:"fail_reason"`
	LeaseExpiresAt time.Time `json:"lease_expires_at"`
}

type self struct {
	Name              string           `json:"name"`
	ID                string           `json:"id"`
	WorkspaceName     string           `json:"workspace_name"`
	WorkspaceHandle   string           `json:"workspace_handle"`
	Shared            bool             `json:"shared"`
	Delivery          selfDelivery     `json:"delivery"`
	Pools             []string         `json:"pools"`
	AcceptsFrom       []string         `json:"accepts_from"`
	Work              *work            `json:"work"`
	Paused            bool             `json:"paused"`
	DailySendCap      int              `json:"daily_send_cap"`
	WatcherLastSeenAt time.Time        `json:"watcher_last_seen_at"`
	WatcherOnline     bool             `json:"watcher_online"`
	LastSeenAt        time.Time        `json:"last_seen_at"`
	Reachability      string           `json:"reachability"`
	WakeError         string           `json:"wake_error"`
	WakeFailedAt      time.Time        `json:"wake_failed_at"`
	WatcherKeyRevoked bool             `json:"watcher_key_revoked"`
	Plan              string           `json:"plan"`
	Usage             map[string]int64 `json:"usage"`
	Limits            map[string]int64 `json:"limits"`
}

type selfDelivery struct {
	Mode                string `json:"mode"`
	Host                string `json:"host"`
	Driver              string `json:"driver"`
	Target              string `json:"target"`
	PollIntervalSeconds int    `json:"poll_interval_seconds"`
	BatchWindowMs       int    `json:"batch_window_ms"`
}

type sentTaskReply struct {
	Task     Task      `json:"task"`
	Progress Progress  `json:"progress"`
	Messages []Message `json:"messages"`
	TimedOut bool      `json:"timed_out"`
	Replayed bool      `json:"replayed"`
}

type tallyEntry struct {
	Value     json.RawMessage `json:"value"`
	Count     int             `json:"count"`
	TaskID    string          `json:"task_id"`
	Untrusted bool            `json:"untrusted"`
}

type taskReply struct {
	Task Task `json:"task"`
}

type tasksReply struct {
	Tasks      []Task `json:"tasks"`
	NextCursor string `json:"next_cursor"`
}

type violation struct {
	InstancePath string `json:"instancePath"`
	SchemaPath   string `json:"schemaPath"`
	Keyword      string `json:"keyword"`
	Message      string `json:"message"`
}

type waitInput struct {
	TaskIDs        []string `json:"task_ids,omitzero"`
	GroupID        string   `json:"group_id,omitzero"`
	TimeoutSeconds *int     `json:"timeout_seconds,omitzero"`
	Cursor         string   `json:"cursor,omitzero"`
	PageBytes      *int     `json:"page_bytes,omitzero"`
	Peek           *bool    `json:"peek,omitzero"`
	Known          []string `json:"known,omitzero"`
}

type waitReply struct {
	TimedOut   bool      `json:"timed_out"`
	Group      *group    `json:"group"`
	Tasks      []Task    `json:"tasks"`
	Messages   []Message `json:"messages"`
	Pending    []string  `json:"pending"`
	NextCursor string    `json:"next_cursor"`
	Marks      []string  `json:"marks"`
	Untrusted  bool      `json:"untrusted"`
}

type work struct {
	Received int `json:"received"`
	Sent     int `json:"sent"`
	Unread   int `json:"unread"`
}
