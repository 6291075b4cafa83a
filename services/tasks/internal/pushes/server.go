// Package pushes keeps the settings by which the sender of a task is told of each change of its state, as A2A defines
// them. Package commit adds the pushes themselves.
package pushes

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/a2astate"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// Server implements PushService.
type Server struct {
	tasksv1.UnimplementedPushServiceServer
	Writer *commit.Writer
	Auth   authv1.PushTargetServiceClient
}

// SetPushSetting adds a setting, or replaces the one with that id.
func (s *Server) SetPushSetting(
	ctx context.Context, req *tasksv1.SetPushSettingRequest,
) (*tasksv1.SetPushSettingResponse, error) {
	found, err := s.sentTask(ctx, req.GetTaskId())
	if err != nil {
		return nil, err
	}
	target := req.GetTarget()
	sealed, err := s.Auth.SealPushTarget(principal.AsService(ctx), &authv1.SealPushTargetRequest{
		SettingId: req.GetId(),
		Target:    target,
		Guest:     found.CrossesWorkspaces(),
		AgentId:   found.Sender.ID,
		TaskId:    found.ID,
	})
	if err != nil {
		return nil, fmt.Errorf("seal the target: %w", err)
	}
	id := cmp.Or(strings.TrimSpace(req.GetId()), defaultID(found.ID, target.GetUrl()))
	if err := s.save(ctx, found.ID, id, sealed.GetSealed()); err != nil {
		return nil, err
	}
	setting, err := s.show(ctx, found.ID, id, sealed.GetSealed())
	if err != nil {
		return nil, err
	}
	return &tasksv1.SetPushSettingResponse{Setting: setting}, nil
}

// defaultID is the same for the same URL, so a client that repeats its setting with every message has only one.
func defaultID(taskID, url string) string {
	hash := sha256.Sum256([]byte(taskID + strings.TrimSpace(url)))
	return hex.EncodeToString(hash[:8])
}

// save stores a setting under the task's lock. A new one is told the state that the task has already moved to, so no
// change between a send and its setting is missed.
func (s *Server) save(ctx context.Context, taskID, id string, sealed []byte) error {
	sender := actor.Of(principal.From(ctx))
	batch := s.Writer.Batch(sender)
	err := batch.InTx(ctx, func() error {
		change, err := batch.LockWhole(ctx, taskID)
		if err != nil {
			return err
		}
		if err := change.CheckPusher(sender); err != nil {
			return err
		}
		replaced, err := batch.ReplacePushSetting(ctx, store.ReplacePushSettingParams{
			TaskID:       taskID,
			ID:           id,
			SealedTarget: sealed,
		})
		if err != nil {
			return fmt.Errorf("replace the setting: %w", err)
		}
		if replaced > 0 {
			return nil
		}

		if err := change.AddPushSetting(); err != nil {
			return err
		}
		err = batch.CreatePushSetting(ctx, store.CreatePushSettingParams{
			TaskID:       taskID,
			ID:           id,
			Position:     change.PushCount,
			WorkspaceID:  sender.WorkspaceID,
			SealedTarget: sealed,
			Now:          change.Now,
		})
		if err != nil {
			return fmt.Errorf("add the setting: %w", err)
		}
		if change.PushState() == a2astate.Submitted {
			return nil
		}
		return batch.PushState(ctx, change, change.PushCount)
	})
	if err != nil {
		return fmt.Errorf("store a push setting of task %s: %w", taskID, err)
	}
	return nil
}

// ListPushSettings lists a task's settings, oldest first.
func (s *Server) ListPushSettings(
	ctx context.Context, req *tasksv1.ListPushSettingsRequest,
) (*tasksv1.ListPushSettingsResponse, error) {
	found, err := s.sentTask(ctx, req.GetTaskId())
	if err != nil {
		return nil, err
	}
	rows, err := s.Writer.Store.ListPushSettings(ctx, found.ID)
	if err != nil {
		return nil, fmt.Errorf("list the push settings of task %s: %w", found.ID, err)
	}
	res := &tasksv1.ListPushSettingsResponse{}
	for _, row := range rows {
		setting, err := s.show(ctx, found.ID, row.ID, row.SealedTarget)
		if err != nil {
			return nil, err
		}
		res.Settings = append(res.Settings, setting)
	}
	return res, nil
}

// DeletePushSetting deletes a setting, if it exists, and cancels its pending pushes.
func (s *Server) DeletePushSetting(
	ctx context.Context, req *tasksv1.DeletePushSettingRequest,
) (*tasksv1.DeletePushSettingResponse, error) {
	found, err := s.sentTask(ctx, req.GetTaskId())
	if err != nil {
		return nil, err
	}
	id := strings.TrimSpace(req.GetId())
	if strings.ContainsRune(id, 0) {
		// No setting has such an id, and Postgres would refuse to look for it.
		return &tasksv1.DeletePushSettingResponse{}, nil
	}
	err = s.Writer.Store.InTx(ctx, func(tx *store.Queries) error {
		// A change that is under way would otherwise add a push that the next statement cannot see.
		if err := tx.LockTasks(ctx, []string{found.ID}); err != nil {
			return fmt.Errorf("lock the task: %w", err)
		}
		return tx.DeletePushSetting(ctx, store.DeletePushSettingParams{TaskID: found.ID, ID: id})
	})
	if err != nil {
		return nil, fmt.Errorf("delete a push setting of task %s: %w", found.ID, err)
	}
	return &tasksv1.DeletePushSettingResponse{}, nil
}

// sentTask returns a task that the caller has sent, without its large fields.
func (s *Server) sentTask(ctx context.Context, text string) (task.Task, error) {
	caller := actor.Of(principal.From(ctx))
	id, valid := ids.Parse(text)
	if !valid {
		return task.Task{}, task.NotFoundFor(caller)
	}
	found, err := s.Writer.Store.LoadTasks(ctx, []string{id}, 0)
	if err != nil {
		return task.Task{}, err
	}
	if len(found) == 0 {
		return task.Task{}, task.NotFoundFor(caller)
	}
	return found[0], found[0].CheckPusher(caller)
}

// show leaves out the token and the credentials, which nobody can read back.
func (s *Server) show(ctx context.Context, taskID, id string, sealed []byte) (*tasksv1.PushSetting, error) {
	req := &authv1.OpenPushTargetRequest{TaskId: taskID, Sealed: sealed}
	opened, err := s.Auth.OpenPushTarget(principal.AsService(ctx), req)
	if err != nil {
		return nil, fmt.Errorf("open a push target of task %s: %w", taskID, err)
	}
	target := opened.GetTarget()
	return &tasksv1.PushSetting{TaskId: taskID, Id: id, Url: target.GetUrl(), Scheme: target.GetScheme()}, nil
}
