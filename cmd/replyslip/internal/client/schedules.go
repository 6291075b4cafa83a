package client

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
)

// Schedules fills reply with the workspace's schedules. It is an api.SchedulesReply, or raw JSON.
func (c *Client) Schedules(ctx context.Context, reply any) error {
	err := callInto(ctx, c, api.ListSchedulesOp, api.ListSchedulesInput{}, reply)
	if Refused(err, "not_found") {
		return fmt.Errorf("the relay at %s is too old to have schedules: upgrade it", c.Origin)
	}
	return err
}

// Schedule fills reply with a schedule and its last runs. It is an api.ScheduleWithRunsReply, or raw JSON.
func (c *Client) Schedule(ctx context.Context, id string, reply any) error {
	return callInto(ctx, c, api.GetScheduleOp, api.GetScheduleInput{ID: id}, reply)
}

// RunSchedule sends a schedule's task now, and returns it as a thread.
func (c *Client) RunSchedule(ctx context.Context, id string) (Thread, error) {
	thread := Thread{Messages: []Message{}}
	if err := callInto(ctx, c, api.RunScheduleOp, api.RunScheduleInput{ID: id}, &thread); err != nil {
		return Thread{}, err
	}
	return thread, nil
}
