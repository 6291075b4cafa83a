// Package oauth signs outside programs in to a relay: the MCP conformance suite, the official SDKs and real clients.
package oauth

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestMain(m *testing.M) { rt.Main(m) }

// site is a relay behind a proxy that notes what clients ask of it.
type site struct {
	URL   string
	relay *rt.Relay
	owner rt.Owner
	// traffic has a line for each reply, such as "200 POST /api/mcp rso_ tools/list".
	traffic proc.Transcript
	// hidesDocuments makes the metadata deny that the relay takes client ID metadata documents.
	hidesDocuments atomic.Bool
	// token is the last access token that a client has shown.
	token atomic.Pointer[string]
}

func newSite(t *testing.T, settings ...rt.Settings) *site {
	t.Helper()
	s := &site{relay: rt.Start(t, settings...)}
	s.owner = s.relay.SignIn("owner")
	target, err := url.Parse(s.relay.URL)
	require.NoError(t, err)

	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.pass(w, r, target) }))
	s.URL = front.URL
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
		if t.Failed() {
			t.Logf("the traffic:\n%s", &s.traffic)
		}
	})
	return s
}

func (s *site) mcpURL() string { return s.URL + "/api/mcp/compact" }

func (s *site) pass(w http.ResponseWriter, r *http.Request, target *url.URL) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if strings.HasPrefix(bearerOf(r), "rso_") {
		s.token.Store(new(bearerOf(r)))
	}
	proxy := httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(target)
			// The relay takes its origin from the host.
			request.Out.Host = r.Host
			request.Out.Header.Del("Accept-Encoding")
		},
		ModifyResponse: func(reply *http.Response) error {
			fmt.Fprintln(&s.traffic, reply.StatusCode, describe(r, body))
			if s.hidesDocuments.Load() && strings.HasPrefix(r.URL.Path, "/.well-known/") {
				return denyDocuments(reply)
			}
			return nil
		},
		// Clients that end leave their requests unfinished.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	proxy.ServeHTTP(w, r)
}

// describe gives a request's method and path, its bearer's mark, and its MCP method or OAuth grant.
func describe(r *http.Request, body []byte) string {
	form, _ := url.ParseQuery(string(body)) // most bodies are no form
	method := gjson.GetBytes(body, "method").Str
	line := fmt.Sprintf("%s %s %.4s %s %s", r.Method, r.URL.Path, bearerOf(r), method, form.Get("grant_type"))
	return strings.Join(strings.Fields(line), " ")
}

// bearerOf is empty for a request with no bearer, such as one with a client's secret.
func bearerOf(r *http.Request) string {
	_, bearer, _ := strings.Cut(r.Header.Get("Authorization"), "Bearer ")
	return bearer
}

func denyDocuments(reply *http.Response) error {
	defer reply.Body.Close()
	metadata, err := io.ReadAll(reply.Body)
	if err != nil {
		return fmt.Errorf("read the metadata: %w", err)
	}
	const field = `"client_id_metadata_document_supported":`
	metadata = bytes.ReplaceAll(metadata, []byte(field+"true"), []byte(field+"false"))
	reply.Body = io.NopCloser(bytes.NewReader(metadata))
	reply.Header.Set("Content-Length", strconv.Itoa(len(metadata)))
	return nil
}

// expireToken moves the relay's clock past the end of the client's access token. It then waits, since the gateway
// reuses auth's last answer for a moment of real time.
func (s *site) expireToken(t *testing.T) {
	t.Helper()
	s.relay.Advance(2 * time.Hour)
	holder := rt.At(t, s.URL, &proc.Transcript{}).Visitor().WithBearer(*s.token.Load())
	rt.Eventually(t, "the token has expired", func() bool {
		return holder.Do("POST /api/v1/tools/whoami").Status == http.StatusUnauthorized
	})
}

// during returns the traffic of a step.
func (s *site) during(step func()) string {
	offset := len(s.traffic.String())
	step()
	return s.traffic.String()[offset:]
}
