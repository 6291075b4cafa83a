package client

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
)

// RefuseFirstRelease returns an error if the relay is of 0.1.0, which drops an argument that it does not know in
// silence. purpose ends the sentence "the relay is too old".
func (c *Client) RefuseFirstRelease(ctx context.Context, purpose string) error {
	isOld, err := c.isFirstRelease(ctx)
	if err != nil {
		return err
	}
	if isOld {
		return fmt.Errorf("the relay at %s is too old %s: upgrade it", c.Origin, purpose)
	}
	return nil
}

// isFirstRelease goes by what 0.1.0 leaves out: a person's role, and for an agent the people in list_agents.
func (c *Client) isFirstRelease(ctx context.Context) (bool, error) {
	if c.IsPerson() {
		me, err := Call(ctx, c, api.GetMeOp, api.GetMeInput{})
		if err != nil {
			return false, err
		}
		return me.Role == "", nil
	}
	var peers struct{ People json.RawMessage }
	if err := callInto(ctx, c, api.ListPeersOp, api.ListPeersInput{}, &peers); err != nil {
		return false, err
	}
	return peers.People == nil, nil
}
