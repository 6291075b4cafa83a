package client

import (
	"context"
	"slices"
	"time"
)

const (
	// longestWait is how long the relay holds one call at most.
	longestWait = maxWaitSeconds * time.Second
	// shortestWait paces a loop whose calls the relay does not hold, as happens while it stops.
	shortestWait = 500 * time.Millisecond
)

// Wait returns a task that this agent sent, once it is closed or has a question.
// Unless retries are off, it outlasts a relay that is away for as long as ctx lasts.
func (c *Client) Wait(ctx context.Context, id string) (Thread, error) {
	single := c.withoutRetries()
	if !c.retries() {
		return single.awaitSendersTurn(ctx, id)
	}
	var thread Thread
	err := Retry(ctx, c.config.OnRetry, func() (err error) {
		thread, err = single.awaitSendersTurn(ctx, id)
		return err
	})
	if err != nil && ctx.Err() != nil {
		return Thread{}, ctx.Err()
	}
	return thread, err
}

// awaitSendersTurn reads before it waits, since a question that has been read would not end a wait.
func (c *Client) awaitSendersTurn(ctx context.Context, id string) (Thread, error) {
	for {
		thread, err := c.Thread(ctx, id)
		if err != nil || !thread.IsRecipientsTurn() {
			return thread, err
		}
		if _, err := c.wait(ctx, longestWait, waitInput{TaskIDs: []string{id}}); err != nil {
			return Thread{}, err
		}
	}
}

// wait calls the tool of that name, with the timeout in whole seconds and within the relay's limit.
// One that times out takes at least shortestWait, unless its timeout is zero.
func (c *Client) wait(ctx context.Context, timeout time.Duration, request waitInput) (waitReply, error) {
	began := time.Now()
	timeout = min(max(timeout, 0), longestWait)
	seconds := int(timeout.Seconds())
	request.TimeoutSeconds = &seconds
	reply, err := waitTool.call(ctx, c, request)
	if err != nil {
		return waitReply{}, err
	}
	if reply.TimedOut && seconds > 0 {
		if err := pause(ctx, shortestWait-time.Since(began)); err != nil {
			return waitReply{}, err
		}
	}
	return reply, nil
}

// isUnfinished reports whether the task can still be answered. It leaves such a task unread.
func (c *Client) isUnfinished(ctx context.Context, id string) (bool, error) {
	reply, err := c.wait(ctx, 0, waitInput{TaskIDs: []string{id}})
	if err != nil {
		return false, err
	}
	return slices.Contains(reply.Pending, id), nil
}

// Unread is what an agent has yet to read.
type Unread struct {
	// Marks has an opaque mark for each thing.
	Marks []string
	// New says that one of the marks was not known.
	New bool
	// FromGuest says that something new involves another workspace.
	FromGuest bool
}

// Peek waits until something is unread beyond the known marks, or until the timeout, which is cut to 50 s.
// It marks nothing as read, so it suits a program that wakes an agent.
func (c *Client) Peek(ctx context.Context, known []string, timeout time.Duration) (Unread, error) {
	reply, err := c.wait(ctx, timeout, waitInput{Peek: new(true), Known: known})
	if err != nil {
		return Unread{}, err
	}
	isNew := slices.ContainsFunc(reply.Marks, func(mark string) bool { return !slices.Contains(known, mark) })
	return Unread{Marks: reply.Marks, New: isNew, FromGuest: reply.Untrusted}, nil
}
