package client

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// cannedResponse is a transport that gives every request the same response.
type cannedResponse struct {
	status int
	body   string
}

func (c cannedResponse) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: c.status, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

// clientOn returns a client whose requests go to the transport, and to no network.
func clientOn(transport http.RoundTripper, config Config) *Client {
	config.URL = "http://relay.test"
	config.Key = "rsk_test"
	config.Transport = transport
	made, err := New(config)
	if err != nil {
		panic(err)
	}
	return made
}

// failedTool is the response of a tool that failed with this text.
func failedTool(text string) cannedResponse {
	return cannedResponse{200, fmt.Sprintf(`{"result":{"isError":true,"content":[{"text":%q}]}}`, text)}
}

func TestHowAFailedCallIsRead(t *testing.T) {
	t.Parallel()
	const notRelay = "did not answer like a ReplySlip relay"
	for name, test := range map[string]struct {
		response      cannedResponse
		code, message string
		temporary     bool
	}{
		"a nested refusal": {
			response: cannedResponse{403, `{"error":{"code":"forbidden","message":"No."}}`},
			code:     "forbidden",
			message:  "No.",
		},
		"a flat refusal": {
			response: cannedResponse{401, `{"error":"invalid_token","error_description":"Revoked."}`},
			code:     "invalid_token",
			message:  "Revoked.",
		},
		"a tool's refusal": {
			response:  failedTool(`{"error":"overloaded"}`),
			code:      "overloaded",
			message:   "overloaded",
			temporary: true,
		},
		"a tool's plain words": {
			response: failedTool("No."),
			message:  "No.",
		},
		"an unknown tool": {
			response: cannedResponse{200, `{"error":{"message":"unknown tool"}}`},
			message:  "no result for whoami: unknown tool",
		},

		"a website":    {response: cannedResponse{200, "<html>"}, message: notRelay},
		"a wrong path": {response: cannedResponse{404, "<html>"}, message: notRelay},
		"a busy proxy": {response: cannedResponse{429, "<html>"}, message: notRelay, temporary: true},
		"a lone proxy": {response: cannedResponse{502, "<html>"}, message: notRelay, temporary: true},
	} {
		relay := clientOn(test.response, Config{MCP: true, RetryFor: -1})
		err := relay.Call(t.Context(), "whoami", nil, nil)
		require.ErrorContains(t, err, test.message, name)
		require.Equal(t, test.temporary, IsTemporary(err), name)
		if test.code != "" {
			require.True(t, HasCode(err, test.code), name)
		}
	}
}
