package send

import (
	"context"
	"slices"

	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// checkFollows refuses a call that names an earlier task which it may not follow. It takes no lock, since the later
// task outlives the earlier one.
func (s Service) checkFollows(ctx context.Context, sender task.Actor, call TaskCall) error {
	if call.Follows == "" {
		return nil
	}
	if slices.ContainsFunc(call.To, IsSharedAddress) {
		return task.ErrFollowsAcross
	}
	const noLargeFields = 0
	found, err := s.Store.LoadTasks(ctx, []string{call.Follows}, noLargeFields)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return task.ErrUnknownEarlier
	}
	return found[0].CheckFollowableBy(sender)
}
