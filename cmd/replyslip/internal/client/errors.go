package client

import (
	"net/http"

	public "github.com/replyslip-go/replyslip/client"
)

// The public client's errors, so that a command imports only this package.
type (
	RefusalError  = public.Error
	NotRelayError = public.NotRelayError
)

// The public client's ways to judge an error, and to try again.
var (
	ParseRefusal   = public.ParseError
	Refused        = public.HasCode
	StatusOf       = public.StatusOf
	IsTemporary    = public.IsTemporary
	RetryWhileAway = public.Retry
)

// Unreachable returns the error for a request to origin that got no whole response.
func Unreachable(origin string, cause error) error {
	return &public.UnreachableError{URL: origin, Err: cause}
}

// NotRelay returns the NotRelayError for a response from origin.
func NotRelay(origin string, res *http.Response) error {
	return &NotRelayError{URL: origin, Status: res.StatusCode, Location: res.Header.Get("Location")}
}
