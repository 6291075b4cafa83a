package api

import (
	"context"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/read"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

const (
	maxGroupSize     = 50
	maxPointerLength = 200
)

func (s *Server) CreateTaskGroup(
	ctx context.Context, req *tasksv1.CreateTaskGroupRequest,
) (*tasksv1.CreateTaskGroupResponse, error) {
	caller := principal.From(ctx)
	eachTask := req.GetTask()
	if eachTask == nil {
		eachTask = &tasksv1.CreateTaskRequest{}
	}
	var check input.Check
	to := checkRecipients(&check, req.GetTo())
	call := checkTaskCall(&check, caller, eachTask, to)
	rule := checkGroupRule(&check, req)
	rule.AgreeOn = checkAgreeOn(&check, req.AgreeOn)
	fileIDs := checkFileIDs(&check, eachTask.GetFiles())
	if err := check.Err(); err != nil {
		return nil, err
	}
	files, err := s.findFiles(ctx, fileIDs)
	if err != nil {
		return nil, err
	}
	call.Files = files
	call.Group = &rule
	if call.Key.Key != "" {
		arguments, err := s.comparableArguments(ctx, call, eachTask)
		if err != nil {
			return nil, err
		}
		groupArguments := &tasksv1.CreateTaskGroupRequest{
			Task:    arguments,
			Join:    rule.Join,
			Quorum:  &rule.Quorum,
			AgreeOn: rule.AgreeOn,
		}
		call.Key.ArgumentsHash = hashArguments(groupArguments)
	}

	first, replayed, err := s.send.Tasks(ctx, caller, call)
	if err != nil {
		return nil, err
	}
	sender := actor.Of(caller)
	group, tasks, err := s.read.Group(ctx, sender, first.Family.GroupID, read.AsListed)
	if err != nil {
		return nil, err
	}
	return &tasksv1.CreateTaskGroupResponse{
		Group:    groupProto(&group),
		Tasks:    groupTaskProtos(tasks, sender),
		Replayed: replayed,
	}, nil
}

// checkRecipients returns a group's addresses. Of too long a list it checks only the start.
func checkRecipients(check *input.Check, addresses []string) []string {
	check.Count("to", len(addresses), maxGroupSize)
	if len(addresses) == 0 {
		check.Add("to", "must be a list of at least one recipient")
	}
	var to []string
	for i, address := range addresses[:min(len(addresses), maxGroupSize)] {
		to = append(to, check.Trimmed("to."+strconv.Itoa(i), address, input.MaxAddressLength))
	}
	return to
}

// checkGroupRule works out from join and quorum how many of a group's tasks must be done.
func checkGroupRule(check *input.Check, req *tasksv1.CreateTaskGroupRequest) send.GroupRule {
	size := len(req.GetTo())
	join := req.GetJoin()
	if req.AgreeOn != nil {
		join = strings.TrimPrefix(join, input.AgreeingJoinPrefix)
	}
	join = check.OneOf("join", join, "", "all", "first", "quorum")
	hasQuorum := req.Quorum != nil
	switch {
	case hasQuorum && (join == "" || join == "quorum"):
		quorum := check.Range("quorum", req.Quorum, 1, max(size, 1), 0)
		return send.GroupRule{Join: "quorum", Quorum: int32(quorum)}
	case hasQuorum:
		check.Add("quorum", `goes only with join "quorum"`)
		return send.GroupRule{}
	case join == "quorum":
		check.Add("quorum", `is required with join "quorum": how many must be done`)
		return send.GroupRule{}
	case join == "first":
		return send.GroupRule{Join: "first", Quorum: 1}
	default:
		return send.GroupRule{Join: "all", Quorum: int32(size)}
	}
}

// checkAgreeOn returns the pointer as it was sent, or nil for none. Spaces and letter case are part of a key, so it
// corrects nothing. It names the likely pointer instead.
func checkAgreeOn(check *input.Check, pointer *string) *string {
	if pointer == nil {
		return nil
	}
	text := *pointer
	switch {
	case input.Length(text) > maxPointerLength || jsonvalue.IsPointer(text):
		check.Optional("agree_on", text, maxPointerLength)
	case strings.HasPrefix(text, "/"):
		check.Add("agree_on", `must be a JSON Pointer, in which a key's "~" is written "~0", and its "/" is "~1"`)
	default:
		check.Add("agree_on", `must be a JSON Pointer, which is empty or starts with "/", such as %q`,
			likelyPointer(text))
	}
	return pointer
}

// likelyPointer returns the pointer that is meant by text such as approved, #/approved or $.review.approved.
func likelyPointer(text string) string {
	path := strings.TrimLeft(strings.TrimSpace(text), "#$./")
	if path == "" {
		return ""
	}
	return "/" + strings.ReplaceAll(path, ".", "/")
}

// groupProto returns nil for no group.
func groupProto(group *task.Group) *tasksv1.Group {
	if group == nil {
		return nil
	}
	shown := &tasksv1.Group{
		Id:        group.ID,
		Join:      group.Join,
		Quorum:    group.Quorum,
		Size:      group.Size,
		Done:      group.Done,
		Failed:    group.Failed,
		Status:    group.Status,
		CreatedAt: timestamppb.New(group.CreatedAt),
		SettledAt: optionalTime(group.SettledAt),
	}
	if group.Agreement != nil {
		shown.AgreeOn = &group.Agreement.On
		shown.Agreed = group.Agreement.Agreed
		shown.Tally = rpc.Map(group.Agreement.Tally, tallyEntryProto)
	}
	return shown
}

func tallyEntryProto(entry task.TallyEntry) *tasksv1.TallyEntry {
	return &tasksv1.TallyEntry{Value: entry.Value, Count: entry.Count, TaskId: entry.TaskID, Untrusted: entry.Untrusted}
}

// groupTaskProtos shows a new group's tasks. The more there are, the smaller the fields that it leaves out, so that
// fifty copies of what the sender has just sent do not overflow its reply.
func groupTaskProtos(tasks []task.Task, sender task.Actor) []*tasksv1.Task {
	shown := listedProtos(tasks, sender, paging.MaxFieldBytes)
	for _, next := range shown {
		omitFieldsOver(next, min(paging.MaxFieldBytes, 2*paging.MaxFieldBytes/len(shown)))
	}
	return shown
}
