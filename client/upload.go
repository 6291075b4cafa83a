package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"sync"
)

const filesPath = "/api/v1/files"

var (
	errShrunk   = errors.New("the file became shorter while it was being sent")
	errChecksum = errors.New("the SHA-256 here and at the relay differ, so the file was damaged on its way")
)

// Upload streams size bytes of content to the relay, as a file of this name. It checks the relay's SHA-256.
// It tries again after a temporary failure only if content can seek, as an *os.File or a *strings.Reader can.
// A task, a result or a message then names the file by its ID.
func (c *Client) Upload(ctx context.Context, name string, content io.Reader, size int64) (File, error) {
	if size < 0 {
		return File{}, fmt.Errorf("the size of %s must be known, and cannot be %d", name, size)
	}
	body := newUploadBody(content, size)
	seeker, canSeek := content.(io.Seeker)
	if !canSeek {
		return c.uploadOnce(ctx, name, body, size)
	}
	start, err := seeker.Seek(0, io.SeekCurrent)
	// A pipe has the method, but no place to go back to.
	if err != nil {
		return c.uploadOnce(ctx, name, body, size)
	}
	var file File
	err = c.retry(ctx, IsTemporary, func() error {
		body.detach()
		_, err := seeker.Seek(start, io.SeekStart)
		if err != nil {
			return fmt.Errorf("go back to the start of %s: %w", name, err)
		}
		body = newUploadBody(content, size)
		file, err = c.uploadOnce(ctx, name, body, size)
		return err
	})
	return file, err
}

func (c *Client) uploadOnce(ctx context.Context, name string, body *uploadBody, size int64) (File, error) {
	ctx, watch := watchForStall(ctx)
	defer watch.stop()
	req, err := c.newUploadRequest(ctx, name, movingReader{body, watch}, size)
	if err != nil {
		return File{}, err
	}
	res, err := c.send(req)
	if err != nil {
		return File{}, body.failureOr(err)
	}
	defer res.Body.Close()
	var reply struct{ File File }
	err = c.readReply(ctx, res, &reply)
	if err != nil {
		return File{}, c.explainFailedUpload(err)
	}
	if reply.File.SHA256 != body.sum() {
		return File{}, errChecksum
	}
	return reply.File, nil
}

func (c *Client) newUploadRequest(ctx context.Context, name string, body io.Reader, size int64) (*http.Request, error) {
	req, err := c.newRequest(ctx, http.MethodPost, filesPath+"?name="+url.QueryEscape(name), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/octet-stream")
	if size == 0 {
		return req, nil
	}
	req.Body = io.NopCloser(body)
	req.GetBody = nil
	req.ContentLength = size
	// The relay can then refuse a file before any of it is sent.
	req.Header.Set("Expect", "100-continue")
	return req, nil
}

// explainFailedUpload returns the error of an upload, or a plainer one if an old relay or a proxy is the cause.
func (c *Client) explainFailedUpload(err error) error {
	// A relay of 0.1.0 checks a body's size before it finds that it has no such route. A later one says file_too_large.
	if HasCode(err, "not_found", "too_large") {
		return fmt.Errorf("the relay at %s is too old to take files: upgrade it", c.URL())
	}
	foreign, isForeign := errors.AsType[*NotRelayError](err)
	if isForeign && foreign.Status == http.StatusRequestEntityTooLarge {
		return fmt.Errorf("a proxy in front of %s takes no request this large: raise its limit", c.URL())
	}
	return err
}

// uploadBody reads a known number of bytes, and hashes them. The transport reads it on a goroutine of its own.
type uploadBody struct {
	mu      sync.Mutex
	content io.Reader
	left    int64
	hash    hash.Hash
	failure error
}

func newUploadBody(content io.Reader, size int64) *uploadBody {
	return &uploadBody{content: content, left: size, hash: sha256.New()}
}

// detach stops the reading of the content, which the transport may go on with after its request has failed.
func (b *uploadBody) detach() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.left = 0
}

func (b *uploadBody) Read(buffer []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.left == 0 {
		return 0, io.EOF
	}
	wanted := min(int64(len(buffer)), b.left)
	count, err := io.ReadFull(b.content, buffer[:wanted])
	b.hash.Write(buffer[:count])
	b.left -= int64(count)
	b.failure = err
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		b.failure = errShrunk
	}
	return count, b.failure
}

// failureOr returns why the content could not be read, or else err. The transport would blame the relay for both.
func (b *uploadBody) failureOr(err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failure != nil {
		return b.failure
	}
	return err
}

// sum returns the SHA-256 of what has been read, in hex.
func (b *uploadBody) sum() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return hex.EncodeToString(b.hash.Sum(nil))
}
