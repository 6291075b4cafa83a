package client

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
)

// RefuseFirstRelease returns an error if the relay is of 0.1.0, which drops an argument that it does not know in
// silence. purpose ends the sentence "the relay is too old".
func (c *Client) RefuseFirstRelease(ctx context.Context, purpose string) error {
	isOld, err := c.IsFirstRelease(ctx)
	if err != nil {
		return err
	}
	if isOld {
		return fmt.Errorf("the relay at %s is too old %s: upgrade it", c.Origin, purpose)
	}
	return nil
}

// IsFirstRelease goes by what 0.1.0 leaves out: a person's role, and the counts of an agent's work.
func (c *Client) IsFirstRelease(ctx context.Context) (bool, error) {
	if c.IsPerson() {
		me, err := Call(ctx, c, api.GetMeOp, api.GetMeInput{})
		if err != nil {
			return false, err
		}
		return me.Role == "", nil
	}
	self, err := c.Whoami(ctx)
	if err != nil {
		return false, err
	}
	return self.Work == nil, nil
}
