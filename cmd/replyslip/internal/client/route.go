package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
)

// route is the part of an api.Operation that says how to call it under /api/v1.
type route struct {
	verb, path string
	inQuery    bool
}

// callRoute sends input to a route, and fills reply.
func (c *Client) callRoute(ctx context.Context, r route, input, reply any) error {
	target, body, err := r.place(input)
	if err != nil {
		return err
	}
	return c.send(ctx, r.verb, "/api/v1"+target, body, reply)
}

// place puts each member of input where the route takes it: in the path, else in the query or the body.
// target is the path with its query, and body is nil if the route takes none.
func (r route) place(input any) (target string, body any, err error) {
	members, err := membersOf(input)
	if err != nil {
		return "", nil, err
	}
	target = r.path
	for name, value := range members {
		placeholder := "{" + name + "}"
		if strings.Contains(r.path, placeholder) {
			target = strings.Replace(target, placeholder, url.PathEscape(plainText(value)), 1)
			delete(members, name)
		}
	}
	if r.inQuery {
		return withQuery(target, members), nil, nil
	}
	if r.verb == http.MethodGet || r.verb == http.MethodDelete {
		return target, nil, nil
	}
	return target, members, nil
}

// membersOf returns the JSON of each field that is set in an operation's input, by its name.
func membersOf(input any) (map[string]json.RawMessage, error) {
	text, err := exactjson.Marshal(input)
	if err != nil {
		return nil, fmt.Errorf("encode a request for the relay: %w", err)
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return nil, fmt.Errorf("split a request for the relay: %w", err)
	}
	return members, nil
}

func withQuery(path string, members map[string]json.RawMessage) string {
	if len(members) == 0 {
		return path
	}
	query := url.Values{}
	for name, value := range members {
		query.Set(name, plainText(value))
	}
	return path + "?" + query.Encode()
}

// plainText returns a JSON string without its quotes and escapes, and a number or a boolean as it is written.
func plainText(value json.RawMessage) string {
	var text string
	if err := json.Unmarshal(value, &text); err != nil {
		return string(value)
	}
	return text
}
