package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
)

// maxFruitlessTries is how many requests in a row may bring no byte. Their rests add up to about half a minute.
const maxFruitlessTries = 8

// Download streams a file into out, and checks its SHA-256. If the stream breaks, it goes on from where it was.
// After an error, what out has got is worthless.
func (c *Client) Download(ctx context.Context, file File, out io.Writer) error {
	got := &downloaded{out: out, hash: sha256.New()}
	fruitlessTries := 0
	for got.size < file.Size {
		sizeBefore := got.size
		err := c.downloadRest(ctx, file, got)
		if err == nil {
			break
		}
		if got.size > sizeBefore {
			fruitlessTries = 0
		} else {
			fruitlessTries++
		}
		if !IsTemporary(err) || fruitlessTries == maxFruitlessTries || retryAfterOf(err) > longestRest {
			return err
		}
		rest := max((firstRest/2)<<fruitlessTries, retryAfterOf(err))
		if err := pause(ctx, rest); err != nil {
			return err
		}
	}
	if hex.EncodeToString(got.hash.Sum(nil)) != file.SHA256 {
		return errChecksum
	}
	return nil
}

// downloadRest asks once for the bytes that are still missing.
func (c *Client) downloadRest(ctx context.Context, file File, got *downloaded) error {
	ctx, watch := watchForStall(ctx)
	defer watch.stop()
	req, err := c.newRequest(ctx, http.MethodGet, filesPath+"/"+url.PathEscape(file.ID)+"/content", nil)
	if err != nil {
		return err
	}
	req.Header.Set("Accept", "*/*")
	// A range counts the file's own bytes, so no proxy may compress them.
	req.Header.Set("Accept-Encoding", "identity")
	if got.size > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", got.size))
	}
	res, err := c.send(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode/100 != 2 {
		return c.readReply(ctx, res, nil)
	}

	body := movingReader{res.Body, watch}
	// A proxy may ignore the range, and send the file from its start.
	if res.StatusCode != http.StatusPartialContent {
		if _, err := io.CopyN(io.Discard, body, got.size); err != nil {
			return c.unreachable(err)
		}
	}
	_, err = io.CopyN(got, body, file.Size-got.size)
	if got.failure != nil {
		return got.failure
	}
	if err != nil {
		return c.unreachable(err)
	}
	return nil
}

// downloaded passes a file's bytes on, and counts and hashes them.
type downloaded struct {
	out  io.Writer
	hash hash.Hash
	size int64
	// failure is the error of out, such as a full disk. Another request would not mend it.
	failure error
}

func (d *downloaded) Write(chunk []byte) (int, error) {
	var count int
	count, d.failure = d.out.Write(chunk)
	d.hash.Write(chunk[:count])
	d.size += int64(count)
	return count, d.failure
}
