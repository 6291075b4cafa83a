package client

import (
	"context"
	"errors"
	"time"
)

const (
	// longestSilence is the most time between two signs of life, however long the lease.
	longestSilence = 30 * time.Second
	// shortestSilence keeps a stream of news from costing each job a call for each item.
	shortestSilence = 500 * time.Millisecond
	// renewalRetry is short and does not grow, so that a relay which is back in time is not missed.
	renewalRetry = time.Second
)

// The ways to lose a task. Their text goes into the log.
var (
	errClosed    = errors.New("it is closed")
	errLeaseLost = errors.New("its lease was lost")
)

// whyLost returns why a task is no longer ours to answer, if that is what err means. Otherwise it returns "".
func whyLost(err error) string {
	switch {
	case errors.Is(err, errClosed), HasCode(err, "task_closed"):
		return errClosed.Error()
	case errors.Is(err, errLeaseLost), HasCode(err, "lease_lost", "already_claimed", "not_found"):
		return errLeaseLost.Error()
	}
	return ""
}

// hold keeps the task ours until ctx ends or the task is lost, and returns which.
func (j *Job) hold(ctx context.Context) error {
	news := j.news.next()
	for {
		if err := pause(ctx, shortestSilence); err != nil {
			return context.Cause(ctx)
		}
		select {
		case <-news: // It may be a cancellation.
		case <-time.After(time.Until(j.confirmAt())):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		news = j.news.next()
		if err := j.confirmInTime(ctx); err != nil {
			return err
		}
	}
}

// confirmAt returns when the next sign of life is due.
func (j *Job) confirmAt() time.Time {
	if j.leaseID == "" {
		return time.Now().Add(longestSilence)
	}
	return j.renewedAt.Add(min(j.worker.Lease/3, longestSilence))
}

// confirmInTime confirms that the task is ours, through temporary failures. It gives up when a tenth of the lease is
// left, so that the handler has stopped by the time that another worker can have the task.
func (j *Job) confirmInTime(ctx context.Context) error {
	if j.leaseID != "" {
		giveUpAt := j.renewedAt.Add(j.worker.Lease.Truncate(time.Second) * 9 / 10)
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, giveUpAt, errLeaseLost)
		defer cancel()
	}
	for {
		err := j.worker.excuseProxy(j.confirm(ctx))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !IsTemporary(err) {
			return err
		}
		if err := pause(ctx, renewalRetry); err != nil {
			return context.Cause(ctx)
		}
	}
}

// confirm renews the lease, which the relay counts as activity. With no lease, it makes sure that the task is open.
func (j *Job) confirm(ctx context.Context) error {
	if j.leaseID == "" {
		return j.confirmUnfinished(ctx)
	}
	askedAt := time.Now()
	if err := j.renew(ctx, j.worker.Lease); err != nil {
		return err
	}
	j.renewedAt = askedAt
	return nil
}

func (j *Job) confirmUnfinished(ctx context.Context) error {
	unfinished, err := j.worker.Client.isUnfinished(ctx, j.id)
	if err != nil {
		return err
	}
	if !unfinished {
		return errClosed
	}
	return nil
}

// renew makes the lease end this long from now.
func (j *Job) renew(ctx context.Context, length time.Duration) error {
	renewal := claimTaskInput{ID: j.id, LeaseID: j.leaseID, LeaseSeconds: inSeconds(length)}
	_, err := claimTaskTool.call(ctx, j.worker.Client, renewal)
	return err
}

// release gives the task back, for anyone to take after the delay.
func (j *Job) release(ctx context.Context, delay time.Duration) error {
	if j.leaseID == "" {
		return nil
	}
	if j.onOldRelay {
		// 0.1.0 takes no task back, so the lease has to lapse.
		return j.renew(ctx, max(delay, time.Second))
	}
	request := claimTaskInput{ID: j.id, LeaseID: j.leaseID, Release: new(true)}
	if delay > 0 {
		request.DelaySeconds = inSeconds(delay)
	}
	_, err := claimTaskTool.call(ctx, j.worker.Client, request)
	return err
}
