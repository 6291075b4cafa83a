package operation

import (
	"context"
	"log/slog"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/backend"
	"github.com/replyslip-go/replyslip/services/gateway/internal/signedurl"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// Relay is what all calls share.
type Relay struct {
	*backend.Services
	Log *slog.Logger
	Now func() time.Time
	// FileURLs signs and checks the URLs of files.
	FileURLs signedurl.Signer
	// Running ends when the gateway stops, and the calls that it holds end with it.
	Running context.Context

	waits waitCounts
}

// Call is what an adapter tells an operation of one request. Who is asking travels in the context, as a principal.
type Call struct {
	*Relay
	// Origin is the relay's origin as the caller knows it.
	Origin string
	// Key is the agent's key, for which a tool can sign a URL.
	Key string
	// ID names a call that its caller can cancel, and ArrivedAt is when that call reached the gateway.
	ID        string
	ArrivedAt time.Time
	// ForModel keeps pages to their page_bytes, since models' clients cut or refuse long replies. It also has
	// the arguments read leniently.
	ForModel bool
	// Reidentify checks the caller's credential again, after the call has been held.
	Reidentify func(context.Context) (*principal.Principal, error)
	// KeepSession hands the caller a session that lasts this long. An empty token takes it away.
	KeepSession func(token string, seconds int)
}

// cancellable describes the call to the tasks service, which undoes its reading if it is cancelled.
func (c *Call) cancellable() *tasksv1.Call {
	return &tasksv1.Call{
		Id:    c.ID,
		AgeMs: int32(time.Since(c.ArrivedAt).Milliseconds()),
	}
}

// pageSize returns how many bytes of JSON a page of the reply can have.
func (c *Call) pageSize(requested *int32) int {
	if !c.ForModel {
		return view.AnySize
	}
	if requested == nil {
		return paging.DefaultBytes
	}
	return int(*requested)
}

// endsWithGateway returns a context for a held call, which also ends when the gateway stops.
func (c *Call) endsWithGateway(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stopWatching := context.AfterFunc(c.Running, cancel)
	return ctx, func() {
		stopWatching()
		cancel()
	}
}

// sideCallTimeout bounds what an operation asks of another service but can do without.
const sideCallTimeout = 2 * time.Second

// IsFromOlderService reports whether a service lacks the method that was called, as one can during a rolling upgrade.
func IsFromOlderService(err error) bool { return status.Code(err) == codes.Unimplemented }
