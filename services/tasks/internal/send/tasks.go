// Package send makes new tasks and messages. It asks auth and validates before any transaction begins, and makes
// every check before the first write, so that a refusal writes nothing.
package send

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/accept"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/disk"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/templates"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

// Service is safe for concurrent use.
type Service struct {
	*commit.Writer
	Validator validation.Validator
	Disk      *disk.Guard
}

// TaskCall is a call that sends one task or a group. Its arguments have the right form, but are not yet judged.
type TaskCall struct {
	// To holds one address for each task: an agent's name, a person, a pool, or a shared agent's address.
	To      []string
	Request task.Request
	// Files go with each task. The caller can read them.
	Files []task.File
	// Template names the workspace's template that fills in the request, and Offer the host's offer that does.
	Template string
	Offer    string
	ParentID string
	// Follows is the id of an earlier task, whose request and result the recipients may then read.
	Follows string
	// TimeAllowed is 0 for tasks without a deadline.
	TimeAllowed time.Duration
	// TimeIsDefault says that TimeAllowed is the workspace's, because the call has set none.
	TimeIsDefault bool
	// NotBefore holds the tasks back, unless it has come.
	NotBefore time.Time
	// Group is nil for a single task.
	Group *GroupRule
	Key   commit.IdempotencyKey
	// Alongside, if set, runs first in the transaction that stores a person's task. If it fails, nothing is sent.
	Alongside func(batch *commit.Batch, taskID string) error
}

// GroupRule says when a group has enough results.
type GroupRule struct {
	Join   string
	Quorum int32
	// AgreeOn is a JSON Pointer to where that many results must be equal. It is nil if every result counts.
	AgreeOn *string
}

// outgoing is one task of a call, whose recipient has been found and whose request has been validated.
type outgoing struct {
	task.Draft
	// from is the sender as the recipient's list judges it.
	from accept.Sender
	// candidates holds the recipient, a pool's members with the best first, or all the people who can answer.
	candidates []*directory.Agent
	// toHost says that the recipient is a shared agent of another workspace.
	toHost bool
}

// Tasks stores all of the call's tasks or none, and returns the first. For a repeat of a call with an idempotency key
// it returns what the earlier call made, even if a new send would be refused by now.
func (s Service) Tasks(
	ctx context.Context, caller *principal.Principal, call TaskCall,
) (first task.Task, replayed bool, err error) {
	if err := checkIsMember(caller); err != nil {
		return task.Task{}, false, err
	}
	first, err = s.createTasks(ctx, caller, call)
	if err == nil {
		return first, false, nil
	}
	first, err = s.replayTask(ctx, caller, call.Key, err)
	if err != nil {
		return task.Task{}, false, err
	}
	return first, true, nil
}

// Check refuses a call that Tasks would refuse for its recipient or its request. It stores nothing.
func (s Service) Check(ctx context.Context, caller *principal.Principal, call TaskCall) error {
	if err := checkIsMember(caller); err != nil {
		return err
	}
	_, err := s.draftTasks(ctx, caller, call)
	return err
}

// createTasks stores the call's tasks, and returns the first.
func (s Service) createTasks(ctx context.Context, caller *principal.Principal, call TaskCall) (task.Task, error) {
	adds := newWork{tasks: len(call.To)}
	if err := s.checkMaySend(ctx, caller, adds); err != nil {
		return task.Task{}, err
	}
	if err := checkNotBefore(call, s.Now()); err != nil {
		return task.Task{}, err
	}
	tasks, err := s.draftTasks(ctx, caller, call)
	if err != nil {
		return task.Task{}, err
	}

	var first task.Task
	needsLocks := call.Group != nil || call.ParentID != "" || tasks[0].toHost || hasDailyCap(caller)
	if needsLocks || len(call.Files) > 0 || isPerson(caller) || tasks[0].Recipient.Kind == task.KindAnyone {
		first, err = s.insertInTx(ctx, caller, call, tasks)
	} else {
		first, err = tasks[0].insert(ctx, s.Writer, caller, call.Key, s.Now())
	}
	if errors.Is(err, commit.ErrMonthFull) {
		return task.Task{}, s.refuseFullMonth(ctx, caller, adds)
	}
	if err != nil {
		return task.Task{}, err
	}
	warnOfShortDefault(ctx, call, tasks)
	return first, nil
}

// draftTasks returns a task for each of the call's addresses.
func (s Service) draftTasks(ctx context.Context, caller *principal.Principal, call TaskCall) ([]*outgoing, error) {
	request, err := s.ownRequest(ctx, caller.GetWorkspaceId(), call)
	if err != nil {
		return nil, err
	}
	sender := actor.Of(caller)
	if err := s.checkFollows(ctx, sender, call); err != nil {
		return nil, err
	}
	var tasks []*outgoing
	for _, to := range call.To {
		next := &outgoing{from: sender.AsSender()}
		next.Draft = task.Draft{
			ID:          ids.New(),
			Sender:      sender.AsParty(),
			Request:     request,
			Files:       call.Files,
			Follows:     call.Follows,
			TimeAllowed: call.TimeAllowed,
			NotBefore:   call.NotBefore.Truncate(time.Microsecond),
		}
		if err := s.address(ctx, call, next, to, tasks); err != nil {
			return nil, err
		}
		tasks = append(tasks, next)
		next.Family.AnchorID = tasks[0].ID
	}
	if call.Group != nil {
		if err := s.arrangeGroup(ctx, *call.Group, tasks); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

// ownRequest returns the request for the call's recipients in its own workspace: filled in from the template, and
// validated. A call that goes only to other workspaces is judged by their offers instead.
func (s Service) ownRequest(ctx context.Context, workspaceID string, call TaskCall) (task.Request, error) {
	request := call.Request
	if call.onlyToHosts() {
		return request, nil
	}
	if call.Offer != "" && !slices.ContainsFunc(call.To, IsSharedAddress) {
		return task.Request{}, fault.Invalid.New("offer_not_allowed",
			"An offer is only for a shared address (@handle/name). "+
				"For an agent of your workspace, leave it out and send result_schema.")
	}
	if call.Template == "" {
		return s.Validator.Request(ctx, workspaceID, request)
	}

	template, err := templates.Find(ctx, s.Store, workspaceID, call.Template)
	if err != nil {
		return task.Request{}, fmt.Errorf("find the task's template: %w", err)
	}
	request.Title = cmp.Or(request.Title, template.Name)
	request.Description = cmp.Or(request.Description, template.Description)
	request.ResultSchema = template.ResultSchema
	request.InputSchema = template.InputSchema
	request.ExpectFiles = task.JoinPatterns(template.ExpectFiles, request.ExpectFiles)
	return s.Validator.SavedRequest(ctx, workspaceID, request)
}

// address finds the recipient that to names, and sets it on next. earlier holds the call's tasks so far.
func (s Service) address(ctx context.Context, call TaskCall, next *outgoing, to string, earlier []*outgoing) error {
	pool, toPool := poolOf(to)
	if toPool {
		return s.addressToPool(ctx, next, pool, earlier)
	}
	if isAnyPerson(to) {
		return s.addressToAnyone(ctx, next)
	}

	var err error
	if IsSharedAddress(to) {
		err = s.addressToHost(ctx, call, next, to)
	} else {
		err = s.addressByName(ctx, next, to)
	}
	if err != nil {
		return err
	}
	for _, other := range earlier {
		if other.Recipient.ID == next.Recipient.ID {
			return task.InvalidRecipient("%s is named twice. Only a pool or person:* can be.", to)
		}
	}
	return nil
}

func (s Service) addressByName(ctx context.Context, next *outgoing, name string) error {
	agent, err := s.findOther(ctx, next.Sender, name)
	if err != nil {
		return err
	}
	if err := checkAccepted(agent, next.from); err != nil {
		return err
	}
	next.Recipient = partyOf(agent)
	next.candidates = []*directory.Agent{agent}
	return nil
}

// findOther finds an agent or a person of the sender's workspace by name. It refuses the sender itself.
func (s Service) findOther(ctx context.Context, sender task.Party, to string) (*directory.Agent, error) {
	var found *directory.Agent
	var err error
	name, toPerson := personOf(to)
	if toPerson {
		found, err = s.Directory.FindPerson(ctx, sender.WorkspaceID, name)
	} else {
		found, err = s.Directory.FindAgent(ctx, sender.WorkspaceID, to)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("find the recipient: %w", err)
	case found.GetId() != sender.ID:
		return found, nil
	case toPerson:
		return nil, task.InvalidRecipient("%s is you. Choose an agent, or another member.", found.GetName())
	default:
		return nil, task.InvalidRecipient("%s is you. Call list_agents to choose another agent.", to)
	}
}

// taskInserter is a commit.Writer, which commits at once, or a commit.Batch, which is in a transaction.
type taskInserter interface {
	InsertTask(ctx context.Context, created *task.Change, send commit.Send) error
}

// insert makes the draft a task and stores that with its wake.
func (o *outgoing) insert(
	ctx context.Context, into taskInserter, caller *principal.Principal, key commit.IdempotencyKey, now time.Time,
) (task.Task, error) {
	created := task.Create(o.Draft, actor.Of(caller), now)
	err := into.InsertTask(ctx, created, commit.Send{
		Woken:      o.candidates[0],
		Key:        key,
		MonthlyCap: plan.Of(caller.GetPlan()).TasksPerMonth,
	})
	switch {
	case errors.Is(err, commit.ErrNotAdmitted) && o.toHost:
		return task.Task{}, directory.ErrNotShared
	case errors.Is(err, commit.ErrNotAdmitted) && created.HasPerson():
		return task.Task{}, fault.NotFound.New("agent_not_found",
			"You or %s have just lost the right to send and receive tasks.", o.Recipient.Name)
	case errors.Is(err, commit.ErrNotAdmitted):
		return task.Task{}, fault.NotFound.New("agent_not_found",
			"You or %s have just been revoked. Call list_agents.", o.Recipient.Name)
	case err != nil:
		return task.Task{}, err
	}
	return created.Task, nil
}

// IsSharedAddress reports whether an address is meant for an agent of another workspace, well formed or not.
func IsSharedAddress(to string) bool { return strings.HasPrefix(to, "@") || strings.Contains(to, "/") }

// onlyToHosts reports whether every recipient is in another workspace.
func (c TaskCall) onlyToHosts() bool {
	for _, to := range c.To {
		if !IsSharedAddress(to) {
			return false
		}
	}
	return true
}

// poolOf returns the pool that an address names, if it names one.
func poolOf(to string) (pool string, ok bool) {
	pool, ok = strings.CutPrefix(strings.ToLower(to), task.PoolPrefix)
	return strings.TrimSpace(pool), ok
}

func partyOf(agent *directory.Agent) task.Party {
	return task.Party{
		Kind:        task.KindOfName(agent.GetName()),
		WorkspaceID: agent.GetWorkspaceId(),
		ID:          agent.GetId(),
		Name:        agent.GetName(),
	}
}
