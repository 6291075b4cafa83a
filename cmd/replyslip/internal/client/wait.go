package client

import (
	"context"
	"time"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/pause"
)

const (
	// LongestWait is how long the relay holds one call at most.
	LongestWait = input.MaxWaitSeconds * time.Second
	// shortestWait paces a loop whose calls the relay does not hold.
	// That happens while it stops, and for a person, who has no wait.
	shortestWait = 500 * time.Millisecond
)

// AwaitChange returns when the task may need its sender.
func (c *Client) AwaitChange(ctx context.Context, id string) error {
	if c.IsPerson() {
		return pause.For(ctx, shortestWait)
	}
	return c.use(func(relay *public.Client) error {
		_, err := relay.Wait(ctx, id)
		return err
	})
}

// Unread is what an agent has yet to read.
type Unread = public.Unread

// Peek waits until something is unread beyond the known marks, or until the timeout. It marks nothing as read.
func (c *Client) Peek(ctx context.Context, known []string, timeout time.Duration) (unread Unread, err error) {
	err = c.use(func(relay *public.Client) (err error) {
		unread, err = relay.Peek(ctx, known, timeout)
		return err
	})
	return unread, err
}
