package view

import (
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// Progress says why a task is not done.
type Progress struct {
	State  string  `json:"state" oneof:"ProgressState"`
	Since  Time    `json:"since"`
	Detail *string `json:"detail"`
	// These are from the recipient's latest report, if it has made one.
	Note       string `json:"note,omitempty"`
	Percent    *int32 `json:"percent,omitempty"`
	ReportedAt Time   `json:"reported_at,omitempty"`
}

func ProgressOf(progress *tasksv1.Progress) Progress {
	return Progress{
		State:      progress.GetState(),
		Since:      timeOf(progress.GetSince()),
		Detail:     rpc.OptionalText(progress.GetDetail()),
		Note:       progress.GetNote(),
		Percent:    percentOf(progress),
		ReportedAt: timeOf(progress.GetReportedAt()),
	}
}

func percentOf(progress *tasksv1.Progress) *int32 {
	if progress == nil {
		return nil
	}
	return progress.Percent
}

// Relative is a subtask, another task of a group, or a task of a chain.
type Relative struct {
	ID       string  `json:"id"`
	To       string  `json:"to"`
	Title    string  `json:"title"`
	Status   string  `json:"status" oneof:"TaskStatus"`
	ParentID *string `json:"parent_id,omitempty"`
}

// RelativeOf leaves the parent out.
func RelativeOf(task *tasksv1.Relative) Relative {
	return Relative{ID: task.GetId(), To: task.GetTo(), Title: task.GetTitle(), Status: task.GetStatus()}
}

// TaskWithThread puts the task first, so that a client that cuts long results keeps it.
type TaskWithThread struct {
	Task       Task       `json:"task"`
	Progress   Progress   `json:"progress"`
	Messages   []Message  `json:"messages"`
	NextCursor *string    `json:"next_cursor"`
	Subtasks   []Relative `json:"subtasks"`
}

// TaskStory is all that a person can see of a task.
type TaskStory struct {
	TaskWithThread
	Group      *Group          `json:"group"`
	GroupTasks []Relative      `json:"group_tasks"`
	Timeline   []TimelineEntry `json:"timeline"`
	// EarlierTasks is the chain that the task follows, oldest first. LaterTasks holds those that follow it.
	EarlierTasks []Relative `json:"earlier_tasks,omitempty"`
	LaterTasks   []Relative `json:"later_tasks,omitempty"`
	// AwaitsYou says that the task is in the caller's inbox: she can answer it, or its question is for her.
	AwaitsYou bool `json:"awaits_you"`
	// YouMayAnswer says that the task is unfinished and the caller's to complete, also while it has a question.
	YouMayAnswer bool `json:"you_may_answer"`
	// YourTaskID is on a group's task for person:*. It names the group's task that is the caller's, or is next for her.
	YourTaskID string `json:"your_task_id,omitempty"`
}

func TaskStoryOf(res *tasksv1.GetWorkspaceTaskResponse, progress Progress, wakes []*wakesv1.Wake) TaskStory {
	messages, next := MessagePage(res.GetMessages(), res.GetMore(), AnySize)
	return TaskStory{
		TaskWithThread: TaskWithThread{
			Task:       TaskOf(res.GetTask()),
			Progress:   progress,
			Messages:   messages,
			NextCursor: next,
			Subtasks:   rpc.Map(res.GetSubtasks(), relativeWithParent),
		},
		Group:        GroupOf(res.GetGroup()),
		GroupTasks:   rpc.Map(res.GetGroupTasks(), RelativeOf),
		Timeline:     timelineOf(res.GetTimeline(), wakes),
		EarlierTasks: rpc.Map(res.GetEarlierTasks(), RelativeOf),
		LaterTasks:   rpc.Map(res.GetLaterTasks(), RelativeOf),
		AwaitsYou:    res.GetAwaitsCaller(),
		YouMayAnswer: res.GetCallerMayAnswer(),
		YourTaskID:   res.GetCallersTaskId(),
	}
}

func relativeWithParent(subtask *tasksv1.Relative) Relative {
	shown := RelativeOf(subtask)
	shown.ParentID = subtask.ParentId
	return shown
}
