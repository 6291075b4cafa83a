// Package pools chooses the member that a pool's task is offered to, and lets agents claim tasks, renew leases and
// release them.
package pools

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/accept"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// Service is safe for concurrent use.
type Service struct {
	*commit.Writer
}

// Members returns the members of a pool that a sender's task may go to, the best first. The best are those that will
// hear of a task soonest, and among them the least busy. It refuses a sender that none of the others accepts.
func (s Service) Members(
	ctx context.Context, workspaceID, pool string, sender accept.Sender,
) ([]*directory.Agent, error) {
	all, err := s.Directory.Pool(ctx, workspaceID, pool)
	if err != nil {
		return nil, fmt.Errorf("look up pool %s: %w", pool, err)
	}
	// The directory's list is shared with other callers.
	members := slices.Clone(all)
	members = slices.DeleteFunc(members, func(member *directory.Agent) bool { return member.GetId() == sender.ID })
	if len(members) == 0 {
		return nil, nil
	}
	members = slices.DeleteFunc(members, func(member *directory.Agent) bool {
		return !directory.AcceptList(member.GetAcceptsFrom()).Accepts(sender)
	})
	if len(members) == 0 {
		address := task.PoolPrefix + pool
		return nil, task.NotAccepted(address, "No member of %s accepts tasks from you.", address)
	}
	if len(members) == 1 {
		return members, nil
	}

	// The shuffle spreads the tasks over members that are equally good.
	rand.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	counts, err := s.Store.CountLoads(ctx, IDs(members))
	if err != nil {
		return nil, fmt.Errorf("count the tasks of pool %s's members: %w", pool, err)
	}
	loads := map[*directory.Agent]int32{}
	for i, member := range members {
		loads[member] = counts[i]
	}
	slices.SortStableFunc(members, func(a, b *directory.Agent) int {
		return cmp.Or(cmp.Compare(delayRank(a), delayRank(b)), cmp.Compare(loads[a], loads[b]))
	})
	return members, nil
}

// delayRank is lower for a member that will hear of a task sooner.
func delayRank(member *directory.Agent) int {
	if member.GetPaused() {
		return 3
	}
	switch member.GetReachability() {
	case directory.Push, directory.Waiting:
		return 0
	case directory.Polling:
		return 1
	default:
		return 2
	}
}

// IDs returns the members' ids, in the same order.
func IDs(members []*directory.Agent) []string { return rpc.Map(members, (*directory.Agent).GetId) }
