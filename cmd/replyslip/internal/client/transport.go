package client

import (
	"net/http"

	"github.com/replyslip-go/replyslip/pkg/service"
)

const sessionCookie = "replyslip_session"

// transport names the CLI in each request, and carries a person's session there and back.
type transport struct{ client *Client }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", "replyslip-cli/"+service.Version)
	if t.client.Session != "" {
		req.AddCookie(&http.Cookie{Name: sessionCookie, Value: t.client.Session})
	}
	res, err := t.next().RoundTrip(req)
	if err != nil {
		return nil, err //nolint:wrapcheck // The public client names the relay.
	}
	for _, cookie := range res.Cookies() {
		if cookie.Name == sessionCookie {
			t.client.Session = cookie.Value
		}
	}
	return res, nil
}

func (t transport) CloseIdleConnections() {
	(&http.Client{Transport: t.next()}).CloseIdleConnections()
}

func (t transport) next() http.RoundTripper {
	if t.client.Transport == nil {
		return http.DefaultTransport
	}
	return t.client.Transport
}
