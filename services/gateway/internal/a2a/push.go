package a2a

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/a2atask"
	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// The protocol has one error for a task and for a setting that is not found.
var errNoPushConfig = fault.NotFound.New("task_not_found",
	"The task has no push setting with that id. ListTaskPushNotificationConfigs shows those that it has.")

var errNotSender = fault.Forbidden.New("forbidden", "Only a task's sender has push settings for it.")

// checkPush refuses the push setting that comes with a message, before the message has changed anything.
func (r *request) checkPush(ctx context.Context, id a2a.TaskID, config *a2a.PushConfig) error {
	if config == nil {
		return nil
	}
	if id != "" {
		if _, err := r.pushedTask(ctx, id); err != nil {
			return err
		}
	}
	_, err := operation.CheckPushTarget.Do(ctx, r.call, &authv1.CheckPushTargetRequest{
		SettingId: config.ID,
		Target:    targetOf(config),
		Guest:     operation.IsSharedAddress(r.address),
	})
	if err != nil {
		return fmt.Errorf("check the push setting: %w", err)
	}
	return nil
}

// setPush stores a setting for a task, whatever task the setting itself names.
func (r *request) setPush(ctx context.Context, id a2a.TaskID, config *a2a.PushConfig) (*a2a.PushConfig, error) {
	task, err := r.pushedTask(ctx, id)
	if err != nil {
		return nil, err
	}
	req := &tasksv1.SetPushSettingRequest{TaskId: task.GetId(), Id: config.ID, Target: targetOf(config)}
	req.Target.ContextId = a2atask.ContextOf(task)
	setting, err := operation.SetPushSetting.Do(ctx, r.call, req)
	if err != nil {
		return nil, fmt.Errorf("store the push setting: %w", err)
	}
	return configOf(setting), nil
}

// listPush returns all of a task's settings, which are few enough for one page.
func (r *request) listPush(ctx context.Context, id a2a.TaskID) ([]*a2a.PushConfig, error) {
	task, err := r.pushedTask(ctx, id)
	if err != nil {
		return nil, err
	}
	settings, err := operation.ListPushSettings.Do(ctx, r.call, &tasksv1.ListPushSettingsRequest{TaskId: task.GetId()})
	if err != nil {
		return nil, fmt.Errorf("list the push settings: %w", err)
	}
	return rpc.Map(settings, configOf), nil
}

// pushedTask returns a task that the caller has sent. Its recipient can read it too, but has no push settings.
func (r *request) pushedTask(ctx context.Context, id a2a.TaskID) (*tasksv1.Task, error) {
	if id == "" {
		return nil, input.Refuse("taskId", "is required")
	}
	seen, err := r.read(ctx, id)
	if err != nil {
		return nil, err
	}
	if seen.GetTask().GetFromAgentId() != principal.From(ctx).GetAgentId() {
		return nil, errNotSender
	}
	return seen.GetTask(), nil
}

func targetOf(config *a2a.PushConfig) *authv1.PushTarget {
	auth := cmp.Or(config.Auth, &a2a.PushAuthInfo{})
	return &authv1.PushTarget{Url: config.URL, Token: config.Token, Scheme: auth.Scheme, Credentials: auth.Credentials}
}

func configOf(setting *tasksv1.PushSetting) *a2a.PushConfig {
	config := &a2a.PushConfig{TaskID: a2a.TaskID(setting.GetTaskId()), ID: setting.GetId(), URL: setting.GetUrl()}
	if setting.GetScheme() != "" {
		config.Auth = &a2a.PushAuthInfo{Scheme: setting.GetScheme()}
	}
	return config
}

// CreateTaskPushConfig adds a setting, or replaces the one with that id.
func (handler) CreateTaskPushConfig(ctx context.Context, config *a2a.PushConfig) (*a2a.PushConfig, error) {
	create := func(ctx context.Context, r *request) (*a2a.PushConfig, error) {
		return r.setPush(ctx, config.TaskID, config)
	}
	return serve(ctx, "CreateTaskPushNotificationConfig", create)
}

func (handler) GetTaskPushConfig(ctx context.Context, req *a2a.GetTaskPushConfigRequest) (*a2a.PushConfig, error) {
	return serve(ctx, "GetTaskPushNotificationConfig", func(ctx context.Context, r *request) (*a2a.PushConfig, error) {
		configs, err := r.listPush(ctx, req.TaskID)
		if err != nil {
			return nil, err
		}
		for _, config := range configs {
			if config.ID == strings.TrimSpace(req.ID) {
				return config, nil
			}
		}
		return nil, errNoPushConfig
	})
}

func (handler) ListTaskPushConfigs(
	ctx context.Context, req *a2a.ListTaskPushConfigRequest,
) (*a2a.ListTaskPushConfigResponse, error) {
	configs, err := serve(ctx, "ListTaskPushNotificationConfigs",
		func(ctx context.Context, r *request) ([]*a2a.PushConfig, error) { return r.listPush(ctx, req.TaskID) })
	if err != nil {
		return nil, err
	}
	return &a2a.ListTaskPushConfigResponse{Configs: configs}, nil
}

// DeleteTaskPushConfig also succeeds for a setting that has gone already.
func (handler) DeleteTaskPushConfig(ctx context.Context, req *a2a.DeleteTaskPushConfigRequest) error {
	_, err := serve(ctx, "DeleteTaskPushNotificationConfig", func(ctx context.Context, r *request) (any, error) {
		task, err := r.pushedTask(ctx, req.TaskID)
		if err != nil {
			return nil, err
		}
		if req.ID == "" {
			return nil, input.Refuse("id", "is required")
		}
		setting := &tasksv1.DeletePushSettingRequest{TaskId: task.GetId(), Id: req.ID}
		return operation.DeletePushSetting.Do(ctx, r.call, setting)
	})
	return err
}
