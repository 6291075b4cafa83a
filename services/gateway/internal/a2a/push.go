package a2a

import (
	"context"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

const offersPush = false

var errNoPush = fault.Invalid.New("push_not_supported", "This relay sends no push notifications.")

func refusePush[Reply any](context.Context, *request) (*Reply, error) { return nil, errNoPush }

// attachPush stores the push settings that come with a message.
func (r *request) attachPush(context.Context, a2a.TaskID, *a2a.PushConfig) error { return errNoPush }

func (handler) CreateTaskPushConfig(ctx context.Context, _ *a2a.PushConfig) (*a2a.PushConfig, error) {
	return serve(ctx, "CreateTaskPushNotificationConfig", refusePush[a2a.PushConfig])
}

func (handler) GetTaskPushConfig(ctx context.Context, _ *a2a.GetTaskPushConfigRequest) (*a2a.PushConfig, error) {
	return serve(ctx, "GetTaskPushNotificationConfig", refusePush[a2a.PushConfig])
}

func (handler) ListTaskPushConfigs(
	ctx context.Context, _ *a2a.ListTaskPushConfigRequest,
) (*a2a.ListTaskPushConfigResponse, error) {
	return serve(ctx, "ListTaskPushNotificationConfigs", refusePush[a2a.ListTaskPushConfigResponse])
}

func (handler) DeleteTaskPushConfig(ctx context.Context, _ *a2a.DeleteTaskPushConfigRequest) error {
	_, err := serve(ctx, "DeleteTaskPushNotificationConfig", refusePush[struct{}])
	return err
}
