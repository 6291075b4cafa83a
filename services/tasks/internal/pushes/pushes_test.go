package pushes

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/purge"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/unread"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// plainAuth takes a target's URL for its sealed form.
type plainAuth struct{ authv1.PushTargetServiceClient }

func (plainAuth) SealPushTarget(
	_ context.Context, req *authv1.SealPushTargetRequest, _ ...grpc.CallOption,
) (*authv1.SealPushTargetResponse, error) {
	return &authv1.SealPushTargetResponse{Sealed: []byte(req.GetTarget().GetUrl())}, nil
}

func (plainAuth) OpenPushTarget(
	_ context.Context, req *authv1.OpenPushTargetRequest, _ ...grpc.CallOption,
) (*authv1.OpenPushTargetResponse, error) {
	return &authv1.OpenPushTargetResponse{Target: &authv1.PushTarget{Url: string(req.GetSealed())}}, nil
}

// rig has a task that Planner has sent to Coder.
type rig struct {
	*tasktest.Scene
	t      *testing.T
	server *Server
	taskID string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	s := tasktest.Start(t)
	sent := s.SendTask(s.Planner, tasktest.Call("Coder"))
	return &rig{Scene: s, t: t, server: &Server{Writer: s.Writer, Auth: plainAuth{}}, taskID: sent.ID}
}

func (r *rig) as(agent tasktest.Agent) context.Context {
	return principal.With(r.t.Context(), agent.Caller)
}

// set returns the code of the refusal, or "".
func (r *rig) set(by tasktest.Agent, id, url string) string {
	req := &tasksv1.SetPushSettingRequest{TaskId: r.taskID, Id: id, Target: &authv1.PushTarget{Url: url}}
	_, err := r.server.SetPushSetting(r.as(by), req)
	return tasktest.Code(err)
}

func (r *rig) remove(by tasktest.Agent, id string) string {
	_, err := r.server.DeletePushSetting(r.as(by), &tasksv1.DeletePushSettingRequest{TaskId: r.taskID, Id: id})
	return tasktest.Code(err)
}

func (r *rig) read(by tasktest.Agent) {
	r.t.Helper()
	_, err := r.Read.Task(r.as(by), unread.Call{Reader: by.Actor}, r.taskID)
	require.NoError(r.t, err)
}

// pending returns the pushes that are still wanted, each as "url STATE", sorted.
func (r *rig) pending() []string {
	return r.Texts(`
		select convert_from(sealed_target, 'utf8') || ' ' || replace(reason, 'TASK_STATE_', '')
		from wakes.outbox where channel = 'a2a' and not cancelled order by 1`)
}

func TestEachChangeOfStateIsPushedToEachSetting(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	require.Empty(t, r.set(r.Planner, "", "a"))
	require.Empty(t, r.set(r.Planner, "", "a"))
	r.read(r.Planner)
	require.Empty(t, r.pending())

	r.read(r.Coder)
	r.read(r.Coder)
	require.Equal(t, []string{"a WORKING"}, r.pending())
	require.Empty(t, r.set(r.Planner, "late", "b"))
	require.Equal(t, []string{"a WORKING", "b WORKING"}, r.pending())

	r.Exec("update wakes.outbox set attempts = 1 where push_setting_id = 'late'")
	require.Empty(t, r.Complete(r.Coder, r.taskID))
	require.Equal(t, []string{"a COMPLETED", "a WORKING", "b COMPLETED"}, r.pending())
	require.Empty(t, r.set(r.Planner, "late", "c"))
	require.Equal(t, []string{"a COMPLETED", "a WORKING", "c COMPLETED"}, r.pending())
	require.Empty(t, r.remove(r.Planner, "late"))
	require.Equal(t, []string{"a COMPLETED", "a WORKING"}, r.pending())
}

func TestASettingThatRacesACompletionHearsOfItOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	outcomes := tasktest.Race(5, func(i int) string {
		if i == 2 {
			return r.Complete(r.Coder, r.taskID)
		}
		return r.set(r.Planner, "", strconv.Itoa(i))
	})
	require.Equal(t, map[string]int{"": 5}, outcomes)
	require.Equal(t, []string{"0 COMPLETED", "1 COMPLETED", "3 COMPLETED", "4 COMPLETED"}, r.pending())
}

func TestOnlyTheSenderHasSettingsAndOnlySoMany(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, other := range []tasktest.Agent{r.Coder, r.Tester} {
		require.Equal(t, "not_found", r.set(other, "", "a"))
		require.Equal(t, "not_found", r.remove(other, "0"))
		_, err := r.server.ListPushSettings(r.as(other), &tasksv1.ListPushSettingsRequest{TaskId: r.taskID})
		require.Equal(t, "not_found", tasktest.Code(err))
	}

	for i := range task.MaxPushSettings {
		require.Empty(t, r.set(r.Planner, strconv.Itoa(i), "a"))
	}
	require.Empty(t, r.remove(r.Planner, "0"))
	require.Empty(t, r.remove(r.Planner, "no\x00such"))
	require.Equal(t, "too_many_push_settings", r.set(r.Planner, "0", "a"))
	require.Empty(t, r.set(r.Planner, "1", "b"))
}

func TestSettingsAndTheirPushesGoWithTheTask(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	require.Empty(t, r.set(r.Planner, "", "a"))
	require.Empty(t, r.set(r.Planner, "longer", "a"))
	require.Empty(t, r.set(r.Planner, "longer", "abc"))
	r.RequireStorageAddsUp()
	require.Empty(t, r.Complete(r.Coder, r.taskID))

	admin := r.AddPerson("admin")
	_, err := purge.Workspace{Writer: r.Writer, ID: admin.WorkspaceID}.DeleteFamily(r.as(admin), r.taskID)
	require.NoError(t, err)
	require.Zero(t, r.Count("tasks.push_settings"))
	require.Zero(t, r.Count("wakes.outbox where sealed_target is not null"))
	r.RequireStorageAddsUp()
}
