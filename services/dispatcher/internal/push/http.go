package push

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/pkg/urlguard"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

// A response's body is ignored, but reading a short one lets its connection be used again.
const (
	maxBodyBytes = 64 << 10
	maxBodyWait  = 100 * time.Millisecond
)

// maxConnectTime ends a dial or a handshake, which net/http lets go on after their request has timed out.
const maxConnectTime = wake.MaxTimeoutSeconds * time.Second

// HTTPClient posts to addresses that users chose, and keeps them out of the relay's own network.
// It is safe for concurrent use.
type HTTPClient struct {
	// A bare transport follows no redirects.
	transport *http.Transport
	guard     urlguard.Guard
}

// NewHTTPClient returns a client that reaches only what guard opens.
func NewHTTPClient(guard urlguard.Guard) *HTTPClient {
	client := &HTTPClient{guard: guard}
	// There is no proxy, because the guard would judge the proxy's address and not the receiver's.
	client.transport = &http.Transport{
		DialContext:            client.dial,
		TLSHandshakeTimeout:    maxConnectTime,
		MaxIdleConns:           1024,
		MaxIdleConnsPerHost:    256,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
		DisableCompression:     true,
	}
	return client
}

// dial connects to hostAndPort, which are as the URL has them.
func (c *HTTPClient) dial(ctx context.Context, network, hostAndPort string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostAndPort)
	if err != nil {
		return nil, fmt.Errorf("read the receiver's address: %w", err)
	}
	dialer := net.Dialer{Timeout: maxConnectTime}
	if !c.guard.OpensName(host, port) {
		dialer.Control = c.guard.CheckDial
	}
	conn, err := dialer.DialContext(ctx, network, hostAndPort)
	if err != nil {
		return nil, fmt.Errorf("connect to the receiver: %w", err)
	}
	return conn, nil
}

// Close drops the idle connections.
func (c *HTTPClient) Close() { c.transport.CloseIdleConnections() }

// Post sends one request, and takes any 2xx response for a delivery. A date in Retry-After is counted from now.
func (c *HTTPClient) Post(ctx context.Context, url string, header http.Header, body []byte, now time.Time) Outcome {
	if _, err := c.guard.Parse(url); err != nil {
		return Outcome{Failure: describe(err)}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return Outcome{Failure: describe(err)}
	}
	setDefaultHeaders(req)
	maps.Copy(req.Header, header)

	res, err := c.transport.RoundTrip(req)
	if err != nil {
		return Outcome{Failure: describe(err)}
	}
	defer res.Body.Close()
	giveUp := time.AfterFunc(maxBodyWait, cancel)
	defer giveUp.Stop()
	_, _ = io.CopyN(io.Discard, res.Body, maxBodyBytes) // The status alone decides the outcome.

	if res.StatusCode/100 == 2 {
		return Outcome{StatusCode: res.StatusCode}
	}
	return Outcome{
		Failure:    "http " + strconv.Itoa(res.StatusCode),
		StatusCode: res.StatusCode,
		RetryAfter: parseRetryAfter(res.Header.Get("Retry-After"), now),
		Final:      res.StatusCode == http.StatusGone,
	}
}

func setDefaultHeaders(req *http.Request) {
	// This header is not sent. It lets net/http resend on a kept connection that the receiver had just closed.
	req.Header["Idempotency-Key"] = nil
	req.Header.Set("User-Agent", "ReplySlip/0.1")
	traceParent := telemetry.TraceParent(req.Context())
	if traceParent != "" {
		req.Header.Set(telemetry.TraceHeader, traceParent)
	}
}

// parseRetryAfter reads a Retry-After header, which is a date or a number of seconds.
func parseRetryAfter(header string, now time.Time) time.Duration {
	date, err := http.ParseTime(header)
	if err == nil {
		return date.Sub(now)
	}
	// Other text gives 0, and a number that is too large gives the largest.
	seconds, _ := strconv.ParseUint(header, 10, 32)
	return time.Duration(seconds) * time.Second
}
