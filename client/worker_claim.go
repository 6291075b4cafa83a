package client

import (
	"context"
	"slices"
	"time"
)

// claims is what the loop knows of where its next task comes from.
type claims struct {
	// hasReached says that the relay has answered at least once.
	hasReached bool
	// isCurrent says that the relay was later than 0.1.0 when last asked, and has not been away since.
	isCurrent bool
	// listed holds the ids of the agent's own tasks on a relay of 0.1.0, oldest first.
	listed []string
	// isPoolsTurn gives the pools one task there before the agent's own are listed again.
	isPoolsTurn bool
}

// claimWhileAway takes the next task, or returns nil if there is none. It waits for the relay until taking ends.
// A call itself lasts as long as ctx, since a claim that is cut off could leave a lease that nobody holds.
func (r *run) claimWhileAway(ctx, taking context.Context) (*Job, error) {
	// A single pass has nothing to lose yet, so it does not wait for a relay that is away.
	if r.Once && !r.claims.hasReached {
		return r.claimNext(ctx)
	}
	var job *Job
	err := r.retryWhileAway(taking, func() (err error) {
		job, err = r.claimNext(ctx)
		return err
	})
	if err != nil && taking.Err() != nil {
		return nil, context.Cause(taking)
	}
	return job, err
}

func (r *run) claimNext(ctx context.Context) (*Job, error) {
	if !r.claims.isCurrent {
		self, err := getSelfTool.call(ctx, r.Client, getSelfInput{})
		if err != nil {
			return nil, err
		}
		isOld := self.Work == nil // 0.1.0 does not count an agent's work.
		if isOld && !r.claims.hasReached {
			r.Logf("the relay is too old for retries, priorities and progress, or for two workers on one agent")
		}
		r.claims.hasReached = true
		r.claims.isCurrent = !isOld
	}
	if !r.claims.isCurrent {
		return r.nextOnOldRelay(ctx)
	}
	r.claims.listed = nil
	job, err := r.claim(ctx)
	if err != nil {
		r.claims.isCurrent = false
	}
	return job, err
}

// claim asks the relay for a task and its lease. A relay of 0.1.0 gives only those of pools.
func (r *run) claim(ctx context.Context) (*Job, error) {
	request := claimTaskInput{LeaseSeconds: inSeconds(r.Lease)}
	if r.claims.isCurrent {
		request.Any = new(true)
	}
	askedAt := time.Now()
	reply, err := claimTaskTool.call(ctx, r.Client, request)
	if err != nil {
		return nil, err
	}
	if reply.Task == nil {
		return nil, nil
	}
	return &Job{id: reply.Task.ID, leaseID: reply.LeaseID, renewedAt: askedAt, onOldRelay: !r.claims.isCurrent}, nil
}

// nextOnOldRelay takes the agent's own tasks without a lease, in turn with those of its pools.
func (r *run) nextOnOldRelay(ctx context.Context) (*Job, error) {
	if r.OnOldRelay != nil {
		if err := r.OnOldRelay(); err != nil {
			return nil, err
		}
	}
	if len(r.claims.listed) == 0 && r.claims.isPoolsTurn {
		r.claims.isPoolsTurn = false
		job, err := r.claim(ctx)
		if job != nil || err != nil {
			return job, err
		}
	}
	if len(r.claims.listed) == 0 {
		if err := r.listOwnTasks(ctx); err != nil {
			return nil, err
		}
	}
	if len(r.claims.listed) == 0 {
		return r.claim(ctx)
	}
	job := &Job{id: r.claims.listed[0], onOldRelay: true}
	r.claims.listed = r.claims.listed[1:]
	r.claims.isPoolsTurn = true
	return job, nil
}

// listOwnTasks notes the open tasks that were sent to the agent by name, and that are neither running nor put off.
func (r *run) listOwnTasks(ctx context.Context) error {
	tasks, err := r.Client.openTasks(ctx)
	if err != nil {
		return err
	}
	for _, task := range slices.Backward(tasks) {
		// A pool's task is ours only by our own claim, even if it has our name: another process may share the key.
		if task.Pool != "" || len(r.jobsFor(task.ID)) > 0 || r.backoff.isPutOff(task.ID, time.Now()) {
			continue
		}
		r.claims.listed = append(r.claims.listed, task.ID)
	}
	return nil
}

// openTasks lists the open tasks that the agent has received, newest first.
func (c *Client) openTasks(ctx context.Context) ([]Task, error) {
	var tasks []Task
	request := listTasksInput{Status: Open, Role: "received"}
	for {
		page, err := listTasksTool.call(ctx, c, request)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, page.Tasks...)
		if page.NextCursor == "" {
			return tasks, nil
		}
		request.Cursor = page.NextCursor
	}
}

func inSeconds(length time.Duration) *int { return new(int(length.Seconds())) }
