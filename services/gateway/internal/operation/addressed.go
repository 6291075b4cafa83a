package operation

import (
	"context"
	"fmt"
	"time"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
	"github.com/replyslip-go/replyslip/services/gateway/internal/signedurl"
)

// These operations let an agent follow its tasks for one address. They have neither tool nor route, and their replies
// are the service's own, which the A2A adapter shows in its protocol's form.
var addressedOperations = list(GetAddressedTask, AwaitAddressedTask, ListAddressedTasks)

// stoppingPause keeps a tasks service that is stopping from being asked again without rest.
const stoppingPause = 300 * time.Millisecond

func asItCame[Response any](res Response) Response { return res }

var GetAddressedTask = forward[*tasksv1.GetAddressedTaskRequest](Operation{
	Method: tasksv1.TaskService_GetAddressedTask_FullMethodName,
	Inputs: []field.Input{taskID, recipient},
}, asItCame[*tasksv1.GetAddressedTaskResponse])

var ListAddressedTasks = forward[*tasksv1.ListAddressedTasksRequest](Operation{
	Method: tasksv1.TaskService_ListAddressedTasks_FullMethodName,
	Inputs: []field.Input{recipient, cursor},
}, asItCame[*tasksv1.ListAddressedTasksResponse])

// AwaitAddressedTask holds the call until the task has changed, or the gateway stops. Meanwhile the call has no room.
// It checks the caller's credential again after each hold.
var AwaitAddressedTask = declare(Operation{
	Method: tasksv1.TaskService_AwaitAddressedTask_FullMethodName,
	Inputs: []field.Input{taskID},
}, func(ctx context.Context, call *Call, req *tasksv1.AwaitAddressedTaskRequest) (OKReply, error) {
	if err := room.Rest(ctx); err != nil {
		return OKReply{}, fmt.Errorf("give back the call's room: %w", err)
	}
	ctx, stop := call.endsWithGateway(ctx)
	defer stop()
	for {
		changed, err := call.holdForChange(ctx, req)
		if err != nil {
			return OKReply{}, err
		}
		if err := call.checkAgain(ctx, GetAddressedTask.Operation); err != nil {
			return OKReply{}, err
		}
		if changed {
			return OKReply{OK: true}, nil
		}
	}
})

func (c *Call) holdForChange(ctx context.Context, req *tasksv1.AwaitAddressedTaskRequest) (changed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, input.MaxWaitSeconds*time.Second+waitMargin)
	defer cancel()
	res, err := c.Tasks.AwaitAddressedTask(ctx, req)
	if err != nil {
		return false, err
	}
	if res.GetStopping() {
		return false, pause.For(ctx, stoppingPause)
	}
	return res.GetChanged(), nil
}

// DownloadURL returns a URL at which the caller can fetch a file for a while, without showing its credential.
func (c *Call) DownloadURL(fileID string) string {
	return c.signURL(signedurl.Grant{Purpose: signedurl.Download, FileID: fileID})
}
