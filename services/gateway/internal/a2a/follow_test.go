package a2a

import (
	"context"
	"runtime"
	"testing"
	"weak"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/backend"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// fullTasks refuses to hold a call, and first notes whether that call still has its task in memory.
type fullTasks struct {
	tasksv1.TaskServiceClient
	task    weak.Pointer[tasksv1.Task]
	wasKept bool
}

func (f *fullTasks) snapshot() snapshot {
	task := &tasksv1.Task{Id: "one", Status: "open"}
	f.task = weak.Make(task)
	return &tasksv1.GetAddressedTaskResponse{Task: task}
}

func (f *fullTasks) AwaitAddressedTask(
	context.Context, *tasksv1.AwaitAddressedTaskRequest, ...grpc.CallOption,
) (*tasksv1.AwaitAddressedTaskResponse, error) {
	runtime.GC()
	f.wasKept = f.task.Value() != nil
	return nil, fault.Overloaded()
}

func TestAHeldCallDoesNotKeepItsTaskInMemory(t *testing.T) {
	t.Parallel()
	tasks := &fullTasks{}
	relay := &operation.Relay{Services: &backend.Services{Tasks: tasks}, Running: t.Context()}
	r := &request{call: &operation.Call{Relay: relay}}
	ctx := principal.With(t.Context(), &principal.Principal{Kind: principal.Agent, Role: permission.Member})

	unfinished, err := r.await(ctx, tasks.snapshot(), nil)
	require.NoError(t, err)
	require.False(t, tasks.wasKept)
	want := &a2a.Task{ID: "one", ContextID: "one", Status: a2a.TaskStatus{State: a2a.TaskStateSubmitted}}
	require.Equal(t, want, unfinished)

	following := stream{request: r, emit: func(a2a.Event) bool { return true }}
	err = following.follow(ctx, tasks.snapshot(), nil, needsClient)
	require.True(t, fault.Is(err, "overloaded"), err)
	require.False(t, tasks.wasKept)
}
