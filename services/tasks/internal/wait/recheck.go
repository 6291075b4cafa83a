package wait

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

// Recheck finds the news whose hint was lost, for all the waits that this replica holds.
type Recheck struct {
	Board *hint.Board
	Store *store.Store
	Log   *slog.Logger
}

// Run checks until ctx ends.
func (r Recheck) Run(ctx context.Context) {
	var checks sync.WaitGroup
	checks.Go(func() { r.Board.Recheck(ctx, r.Log, commit.NewsFor(""), r.unreadOfAgents) })
	checks.Go(func() { r.Board.Recheck(ctx, r.Log, commit.ChangeOf(""), r.revisionsOfTasks) })
	checks.Wait()
}

func (r Recheck) unreadOfAgents(ctx context.Context, agentIDs []string) (map[string]int64, error) {
	rows, err := r.Store.Looks.ListUnreadDigests(ctx, agentIDs)
	if err != nil {
		return nil, fmt.Errorf("sum up what the waiting agents have not read: %w", err)
	}
	digests := map[string]int64{}
	for _, row := range rows {
		digests[row.AgentID] = row.Digest
	}
	return digests, nil
}

func (r Recheck) revisionsOfTasks(ctx context.Context, taskIDs []string) (map[string]int64, error) {
	rows, err := r.Store.Looks.ListRevisions(ctx, taskIDs)
	if err != nil {
		return nil, fmt.Errorf("read the revisions of the followed tasks: %w", err)
	}
	revisions := map[string]int64{}
	for _, row := range rows {
		revisions[row.ID] = int64(row.Revision)
	}
	return revisions, nil
}
