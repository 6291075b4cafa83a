package oauthclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/urlguard"
)

const (
	fetchTimeout     = 5 * time.Second
	maxDocumentBytes = 16 << 10
	cacheLifetime    = 5 * time.Minute
	maxCached        = 256
)

// errUnreachable stands for any failure of the network, so that nobody learns from it which private names exist.
var errUnreachable = errors.New("it could not be fetched from a public address within 5 seconds")

// PublicTransport connects only to public addresses. It uses no proxy, which would hide the address from the check.
func PublicTransport() http.RoundTripper {
	dialer := &net.Dialer{Timeout: fetchTimeout, Control: urlguard.Guard{}.CheckDial}
	return &http.Transport{
		DialContext:            dialer.DialContext,
		DisableKeepAlives:      true,
		TLSHandshakeTimeout:    fetchTimeout,
		MaxResponseHeaderBytes: maxDocumentBytes,
	}
}

// Documents fetches clients' metadata documents, and remembers the good ones for a few minutes.
type Documents struct {
	http *http.Client
	now  func() time.Time

	mu     sync.Mutex
	cached map[string]cachedClient
}

type cachedClient struct {
	client    Client
	expiresAt time.Time
}

// NewDocuments returns a fetcher that follows no redirect.
func NewDocuments(transport http.RoundTripper, now func() time.Time) *Documents {
	return &Documents{
		http: &http.Client{
			Transport:     transport,
			Timeout:       fetchTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		now:    now,
		cached: map[string]cachedClient{},
	}
}

// Cached returns the client whose document has lately been fetched from the URL id.
func (d *Documents) Cached(id string) (Client, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	entry, found := d.cached[id]
	if !found || !d.now().Before(entry.expiresAt) {
		return Client{}, false
	}
	return entry.client, true
}

// Fetch returns the client whose document is at the URL id. An error is a clause for a person, which quotes nothing
// of the reply but its status.
func (d *Documents) Fetch(ctx context.Context, id string) (Client, error) {
	if _, err := Publisher(id); err != nil {
		return Client{}, fmt.Errorf("its URL %w", err)
	}
	body, err := d.download(ctx, id)
	if err != nil {
		return Client{}, err
	}
	client, err := readDocument(id, body)
	if err != nil {
		return Client{}, err
	}
	d.remember(client)
	return client, nil
}

func (d *Documents) download(ctx context.Context, url string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, errUnreachable
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "replyslip")
	res, err := d.http.Do(req)
	if err != nil {
		return nil, errUnreachable
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("its server answered with the status %d, not 200", res.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(res.Body, maxDocumentBytes+1))
	if err != nil {
		return nil, errUnreachable
	}
	if len(body) > maxDocumentBytes {
		return nil, fmt.Errorf("it is larger than %d KiB", maxDocumentBytes>>10)
	}
	return body, nil
}

// remember empties a full cache, since that costs only one more fetch for each client.
func (d *Documents) remember(client Client) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.cached) >= maxCached {
		clear(d.cached)
	}
	d.cached[client.ID] = cachedClient{client: client, expiresAt: d.now().Add(cacheLifetime)}
}
