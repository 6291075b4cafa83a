package client

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/pkg/directory"
)

// Inbox is what waits for a person.
type Inbox struct {
	Tasks    []Task    `json:"tasks"`
	Messages []Message `json:"messages"`
}

// inboxPage is one page of an Inbox.
type inboxPage struct {
	Inbox
	NextCursor string `json:"next_cursor"`
}

// Inbox reads all that waits for the client's person. It marks nothing as read.
func (c *Client) Inbox(ctx context.Context) (Inbox, error) {
	inbox := Inbox{Tasks: []Task{}, Messages: []Message{}}
	cursor := ""
	for {
		var page inboxPage
		err := callInto(ctx, c, api.ListInboxOp, api.ListInboxInput{Cursor: cursor}, &page)
		if Refused(err, "not_found") {
			return Inbox{}, fmt.Errorf("the relay at %s is too old to have an inbox: upgrade it", c.Origin)
		}
		if err != nil {
			return Inbox{}, err
		}
		inbox.Tasks = append(inbox.Tasks, page.Tasks...)
		inbox.Messages = append(inbox.Messages, page.Messages...)
		if page.NextCursor == "" {
			return inbox, nil
		}
		cursor = page.NextCursor
	}
}

// explainOldRelay returns the error of a send, or a plainer one if the cause is a relay that knows no people.
func (c *Client) explainOldRelay(ctx context.Context, to string, err error) error {
	if c.IsPerson() && StatusOf(err) == http.StatusMethodNotAllowed {
		return fmt.Errorf("the relay at %s is too old to take a task from a person: "+
			"upgrade it, or send as an agent, which replyslip agent add NAME makes", c.Origin)
	}
	toPerson := directory.IsPerson(strings.ToLower(strings.TrimSpace(to)))
	if !toPerson || c.IsPerson() || !Refused(err, "agent_not_found") {
		return err
	}
	isOld, _ := c.IsFirstRelease(ctx) // If it cannot say, the refusal stands.
	if isOld {
		return fmt.Errorf("the relay at %s is too old to ask a person: upgrade it", c.Origin)
	}
	return err
}
