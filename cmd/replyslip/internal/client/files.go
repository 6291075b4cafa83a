package client

import (
	"context"
	"io"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
)

// Upload streams size bytes of content to the relay, as a file of this name.
func (c *Client) Upload(ctx context.Context, name string, content io.Reader, size int64) (api.File, error) {
	var file public.File
	err := c.use(func(relay *public.Client) (err error) {
		file, err = relay.Upload(ctx, name, content, size)
		return err
	})
	return api.File(file), err
}

// Download streams a file into out. After an error, what out has got is worthless.
func (c *Client) Download(ctx context.Context, file api.File, out io.Writer) error {
	return c.use(func(relay *public.Client) error { return relay.Download(ctx, public.File(file), out) })
}
