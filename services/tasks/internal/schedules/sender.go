package schedules

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

const tokenEnded = "The API token that last changed it has been revoked, or has expired."

// lookUpTimeout bounds the questions to auth that a list can do without.
const lookUpTimeout = time.Second

// setSender makes the caller the schedule's sender.
func setSender(row *store.TasksSchedule, caller *principal.Principal) {
	row.MemberID = caller.GetMemberId()
	row.MemberName = caller.GetMemberName()
	row.TokenID = store.OrNull(caller.GetTokenId())
	row.TokenName = caller.GetTokenName()
}

// tokenOf is empty unless an API token has last changed the schedule.
func tokenOf(row store.TasksSchedule) string {
	if row.TokenID == nil {
		return ""
	}
	return *row.TokenID
}

// findSender returns a schedule's sender with her rights of this moment, or why she can no longer send.
// Only auth's own verdict on her is such a problem. Any other failure may pass.
func (s *Server) findSender(
	ctx context.Context, row store.TasksSchedule,
) (sender *principal.Principal, problem string, err error) {
	sender, err = s.Directory.Sender(ctx, row.MemberID, tokenOf(row))
	switch {
	case fault.Is(err, "not_found"):
		return nil, store.SenderBarred, nil
	case fault.Is(err, "token_ended"):
		return nil, tokenEnded, nil
	case err != nil:
		return nil, "", fmt.Errorf("ask auth about the sender: %w", err)
	case !permission.Allows(sender, tasksv1.TaskService_CreateTask_FullMethodName):
		return nil, store.SenderBarred, nil
	}
	return sender, "", nil
}

// withPresentSenders returns the schedules as they are to be shown. The end of a token or a new name reaches a row only
// at its next tick, which may be months away. If auth does not answer, the rows are shown as they are.
func (s *Server) withPresentSenders(ctx context.Context, rows ...store.TasksSchedule) []store.TasksSchedule {
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	type answer struct{ name, problem string }
	answers := map[string]answer{}
	for i := range rows {
		row := &rows[i]
		credential := row.MemberID + tokenOf(*row)
		known, asked := answers[credential]
		if !asked {
			sender, problem, _ := s.findSender(ctx, *row)
			known = answer{name: sender.GetMemberName(), problem: problem}
			answers[credential] = known
		}
		row.MemberName = cmp.Or(known.name, row.MemberName)
		if known.problem != "" && row.Status == active {
			markStopped(row, known.problem)
		}
	}
	return rows
}

func markStopped(row *store.TasksSchedule, problem string) {
	row.Status = stopped
	row.Problem = problem
	setNext(row, time.Time{})
}
