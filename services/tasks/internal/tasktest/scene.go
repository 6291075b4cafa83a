// Package tasktest sets the scene for a test of the service's use cases: a database of its own, a clock that stands
// still, and a stand-in for auth. The test's package must call pgtest.Main from its TestMain.
package tasktest

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/disk"
	"github.com/replyslip-go/replyslip/services/tasks/internal/read"
	"github.com/replyslip-go/replyslip/services/tasks/internal/schema"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/steps"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store/storetest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/unread"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

// Scene is one workspace with three agents that are woken through a watcher. Coder and Tester form the pool "dev".
type Scene struct {
	storetest.DB
	Validator validation.Validator
	Send      send.Service
	Steps     steps.Service
	Unread    unread.Service
	Read      read.Service

	Planner, Coder, Tester Agent
	Owner                  task.Actor

	t    *testing.T
	auth *auth
	// nowMicros is the clock, in the precision that Postgres stores.
	nowMicros atomic.Int64
}

// Agent is an agent or a person, both as the task's rules see it, and as a caller.
type Agent struct {
	task.Actor
	Caller *principal.Principal
}

// Start returns a scene that lasts until the test ends.
func Start(t *testing.T) *Scene {
	t.Helper()
	s := &Scene{DB: storetest.Open(t), t: t, auth: &auth{}}
	s.nowMicros.Store(time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC).UnixMicro())
	s.Now = func() time.Time { return time.UnixMicro(s.nowMicros.Load()) }
	s.Directory = startAuth(t, s.auth)

	memory := jsonvalue.NewMemory(64 << 20)
	s.Validator = validation.Validator{Schemas: schema.NewChecker(memory), Memory: memory}
	s.Send = send.Service{Writer: s.Writer, Validator: s.Validator, Disk: &disk.Guard{}}
	s.Steps = steps.Service{Writer: s.Writer, Validator: s.Validator}
	s.Unread = unread.Service{Writer: s.Writer}
	s.Read = read.Service{Store: s.Store, Directory: s.Directory, Unread: s.Unread}

	s.Owner = task.Actor{Kind: task.KindPerson, ID: ids.New(), WorkspaceID: ids.New()}
	s.Planner = s.AddAgent(&directory.Agent{Name: "Planner"})
	s.Coder = s.AddAgent(&directory.Agent{Name: "Coder", Pools: []string{"dev"}})
	s.Tester = s.AddAgent(&directory.Agent{Name: "Tester", Pools: []string{"dev"}})
	return s
}

// AddAgent makes the entry an agent on the unlimited plan. It is of the scene's workspace, unless it names another.
func (s *Scene) AddAgent(entry *directory.Agent) Agent {
	entry.Id = ids.New()
	entry.WorkspaceId = cmp.Or(entry.GetWorkspaceId(), s.Owner.WorkspaceID)
	entry.DeliveryMode = directory.ModeLocal
	s.auth.add(entry)
	caller := &principal.Principal{
		Kind:        principal.Agent,
		WorkspaceId: entry.GetWorkspaceId(),
		AgentId:     entry.GetId(),
		AgentName:   entry.GetName(),
		Pools:       entry.GetPools(),
		AcceptsFrom: entry.GetAcceptsFrom(),
		Plan:        plan.Unlimited,
	}
	return Agent{Actor: actor.Of(caller), Caller: caller}
}

// AddPerson adds a member who can be asked, as she is in a browser. The name has no prefix.
func (s *Scene) AddPerson(name string) Agent {
	entry := directory.PersonEntry(s.Owner.WorkspaceID, ids.New())
	entry.Name = directory.PersonPrefix + name
	s.auth.add(entry)
	caller := callerOf(entry)
	return Agent{Actor: actor.Of(caller), Caller: caller}
}

func callerOf(person *directory.Agent) *principal.Principal {
	return &principal.Principal{
		Kind:        principal.Person,
		WorkspaceId: person.GetWorkspaceId(),
		MemberId:    person.GetId(),
		MemberName:  strings.TrimPrefix(person.GetName(), directory.PersonPrefix),
		Role:        permission.Member,
		Via:         principal.ViaBrowser,
		Plan:        plan.Unlimited,
	}
}

// FailSenders has auth answer each question about a sender with an error, or as usual again after nil.
func (s *Scene) FailSenders(outage error) {
	s.auth.mu.Lock()
	defer s.auth.mu.Unlock()
	s.auth.outage = outage
}

// RemovePerson has auth forget a member. It makes no event.
func (s *Scene) RemovePerson(person Agent) { s.auth.remove(person.ID) }

// Advance moves the clock.
func (s *Scene) Advance(duration time.Duration) { s.nowMicros.Add(duration.Microseconds()) }

// Call returns a call for a task whose result is any object. With several addresses it is a group that needs them all.
func Call(to ...string) send.TaskCall {
	call := send.TaskCall{
		To: to,
		Request: task.Request{
			Title:              "Review",
			Description:        "Please review it.",
			ResultSchema:       []byte(`{"type":"object"}`),
			RemindAfterSeconds: 1800,
		},
	}
	if len(to) > 1 {
		call.Group = &send.GroupRule{Join: "all", Quorum: int32(len(to))}
	}
	return call
}

// SendTask makes a call that must succeed, and returns its first task.
func (s *Scene) SendTask(from Agent, call send.TaskCall) task.Task {
	s.t.Helper()
	first, _, err := s.Send.Tasks(principal.With(s.t.Context(), from.Caller), from.Caller, call)
	require.NoError(s.t, err)
	return first
}

// SendMessage makes a call that must succeed.
func (s *Scene) SendMessage(from Agent, call send.MessageCall) task.Message {
	s.t.Helper()
	message, _, err := s.Send.Message(principal.With(s.t.Context(), from.Caller), from.Caller, call)
	require.NoError(s.t, err)
	return message
}

// Complete sends the result {}, and returns the code of the refusal, or "".
func (s *Scene) Complete(by Agent, taskID string) string {
	result := validation.Argument{Name: "result", JSON: []byte("{}")}
	ctx := principal.With(s.t.Context(), by.Caller)
	_, _, err := s.Steps.Complete(ctx, steps.Call{Actor: by.Actor, TaskID: taskID}, result)
	return Code(err)
}

// Stored returns a task as it is stored.
func (s *Scene) Stored(taskID string) *task.Task {
	s.t.Helper()
	stored, err := s.Store.LoadTask(s.t.Context(), s.Owner, taskID)
	require.NoError(s.t, err)
	return &stored
}

// GroupTasks returns the ids of a group's tasks, in the order of its addresses.
func (s *Scene) GroupTasks(groupID string) []string {
	s.t.Helper()
	return s.Texts("select id from tasks.tasks where group_id = $1 order by id", groupID)
}

// Wakes returns every wake that the tasks have caused, each as "Agent reason", sorted.
func (s *Scene) Wakes(taskIDs ...string) []string {
	s.t.Helper()
	wakes := s.Texts("select agent_id || ' ' || reason from wakes.outbox where task_id = any($1)", taskIDs)
	for _, agent := range s.auth.filter(func(*directory.Agent) bool { return true }) {
		for i := range wakes {
			wakes[i] = strings.Replace(wakes[i], agent.GetId(), agent.GetName(), 1)
		}
	}
	slices.Sort(wakes)
	return wakes
}

// Count returns how many rows a table has. A where clause may follow the table's name.
func (s *Scene) Count(from string) int {
	s.t.Helper()
	return len(s.Texts("select 1 from " + from))
}

// Code returns the code of a refusal, the text of any other error, and "" for none.
func Code(err error) string {
	if err == nil {
		return ""
	}
	if refusal, refused := errors.AsType[*fault.Error](err); refused {
		return refusal.Code
	}
	return err.Error()
}

// Race runs count calls at once, and returns how often each outcome came.
func Race(count int, call func(i int) string) map[string]int {
	outcomes := make([]string, count)
	var running sync.WaitGroup
	for i := range count {
		running.Go(func() { outcomes[i] = call(i) })
	}
	running.Wait()

	tally := map[string]int{}
	for _, outcome := range outcomes {
		tally[outcome]++
	}
	return tally
}
