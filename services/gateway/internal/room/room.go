// Package room admits requests by the memory that they will hold.
//
// A request takes room to receive its body, then to decode it, then for the call, then a turn at the processor, and
// then room for a large reply. It gives all of that back when it ends. Each comes from a budget of its own. Since they
// are taken in that order, no two requests wait for each other. A file is never held whole, so its transfer takes
// only a place, from one more budget.
package room

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc/status"

	"github.com/replyslip-go/replyslip/pkg/budget"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// The sizes of calls, in MiB, by the reply that they can bring.
const (
	// Ordinary is a call that can return a whole task.
	Ordinary = 1
	// LargePage is a call that can return a page of whole tasks, messages or schemas.
	LargePage = 8
)

// SmallBodyBytes need no room of their own. A connection's buffers are as large.
const SmallBodyBytes = 16 << 10

const (
	smallReplyBytes = 64 << 10
	// cheapBodyBytes take less time to decode than the rest of their call does.
	cheapBodyBytes = 2 << 10

	// Each layer that decodes or encodes a value keeps a copy of it.
	bodyCopies     = 8
	heldBodyCopies = 4
	replyCopies    = 6

	maxQueued    = 16384
	maxBodyWait  = 10 * time.Second
	maxCallWait  = 5 * time.Second
	maxReplyWait = 30 * time.Second
	// largeReplyTimeout keeps a reader that has stopped from holding its room for long.
	largeReplyTimeout = time.Minute
)

// Budgets is the memory of one gateway.
type Budgets struct {
	uploads    *budget.Budget
	bodies     *budget.Budget
	calls      *budget.Budget
	decoding   *budget.Budget
	replies    *budget.Budget
	heldBodies *budget.Budget
	transfers  *budget.Budget
}

// NewBudgets divides the bytes among the stages of a request.
func NewBudgets(bytes int64, metrics prometheus.Registerer) *Budgets {
	uploads := budget.Limits{Size: bytes / 6, MaxQueued: maxQueued, MaxWait: maxBodyWait}
	bodies := budget.Limits{Size: bytes / 4, MaxQueued: maxQueued, MaxWait: maxBodyWait}
	calls := budget.Limits{Size: bytes / 3 >> 20, MaxQueued: maxQueued, MaxWait: maxCallWait}
	// By the time of its reply a call has taken effect, so it is too late to refuse it.
	replies := budget.Limits{Size: bytes / 4, MaxQueued: math.MaxInt64}
	heldBodies := budget.Limits{Size: bytes / 6}
	decoding := budget.Limits{Size: int64(service.Cores()), MaxQueued: math.MaxInt64}
	transfers := budget.Limits{Size: bytes / bytesPerTransfer, MaxQueued: maxQueued, MaxWait: maxBodyWait}
	return &Budgets{
		uploads:    budget.New(uploads).Measure(metrics, "uploads"),
		decoding:   budget.New(decoding).Measure(metrics, "decoding"),
		bodies:     budget.New(bodies).Measure(metrics, "bodies"),
		calls:      budget.New(calls).Measure(metrics, "calls"),
		replies:    budget.New(replies).Measure(metrics, "replies"),
		heldBodies: budget.New(heldBodies).Measure(metrics, "held_bodies"),
		transfers:  budget.New(transfers).Measure(metrics, "transfers"),
	}
}

// room is what one request has taken. All the operations that a page runs share it.
type room struct {
	budgets  *Budgets
	response http.ResponseWriter

	mu        sync.Mutex
	body      taken
	call      taken
	decoding  taken
	reply     taken
	heldBody  taken
	bodyBytes int64
}

// taken is what a request has of one budget.
type taken struct {
	amount   int64
	giveBack func()
}

func (t *taken) take(ctx context.Context, from *budget.Budget, amount int64) error {
	giveBack, err := from.Take(ctx, budget.HolderOf(ctx), amount)
	if err != nil {
		return fmt.Errorf("take room: %w", err)
	}
	*t = taken{amount: amount, giveBack: giveBack}
	return nil
}

func (t *taken) release() {
	if t.giveBack != nil {
		t.giveBack()
	}
	*t = taken{}
}

type roomKey struct{}

// Serve lets each request take room, which counts against the principal of the context that asks for it.
func (b *Budgets) Serve(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		own := &room{budgets: b, response: w}
		defer own.close()
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), roomKey{}, own)))
	})
}

func (r *room) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.body.release()
	r.call.release()
	r.reply.release()
	r.heldBody.release()
	r.decoding.release()
	// A tool can outlive the request of a client that has hung up.
	r.budgets = nil
}

// change runs work on the room of ctx's request. The gateway's own calls have none, and need none.
func change(ctx context.Context, work func(*room) error) error {
	own, ok := ctx.Value(roomKey{}).(*room)
	if !ok {
		return nil
	}
	own.mu.Lock()
	defer own.mu.Unlock()
	if own.budgets == nil {
		return nil
	}
	return work(own)
}

// forBody waits for room to decode a body. It can fail with the overloaded refusal.
func forBody(ctx context.Context, bytes int64) error {
	if bytes <= SmallBodyBytes {
		return nil
	}
	return change(ctx, func(r *room) error {
		if r.body.amount > 0 {
			return nil
		}
		r.bodyBytes = bytes
		return r.body.take(ctx, r.budgets.bodies, bytes*bodyCopies)
	})
}

// ForCall waits for room to work on a call of this size. It can fail with the overloaded refusal.
func ForCall(ctx context.Context, size int64) error {
	return change(ctx, func(r *room) error {
		if r.call.amount >= size {
			return nil
		}
		r.call.release()
		return r.call.take(ctx, r.budgets.calls, size)
	})
}

// ForDecoding waits for a turn at the processor, which lasts until Decoded. A flood of large bodies then queues here,
// and not among the runnable goroutines, where every step of every other call would have to wait for it.
func ForDecoding(ctx context.Context, bodyBytes int) error {
	if bodyBytes <= cheapBodyBytes {
		return nil
	}
	return change(ctx, func(r *room) error {
		r.decoding.release()
		return r.decoding.take(ctx, r.budgets.decoding, 1)
	})
}

// Decoded ends the request's turn at the processor.
func Decoded(ctx context.Context) {
	_ = change(ctx, func(r *room) error {
		r.decoding.release()
		return nil
	})
}

// Rest gives back the room of a call that is about to be held. A large body stays in memory meanwhile, so for one of
// those it can fail with the overloaded refusal.
func Rest(ctx context.Context) error {
	return change(ctx, func(r *room) error {
		if r.body.amount > 0 && r.heldBody.amount == 0 {
			if err := r.heldBody.take(ctx, r.budgets.heldBodies, r.bodyBytes*heldBodyCopies); err != nil {
				return err
			}
		}
		r.body.release()
		r.call.release()
		r.decoding.release()
		r.reply.release()
		return nil
	})
}

// ForReply waits for room to encode and send what a service has returned.
func ForReply(ctx context.Context, bytes int) error {
	if bytes <= smallReplyBytes {
		return nil
	}
	return change(ctx, func(r *room) error {
		if r.reply.amount > 0 {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, maxReplyWait)
		defer cancel()
		if err := r.reply.take(ctx, r.budgets.replies, int64(bytes)*replyCopies); err != nil {
			// As a status it tells the caller that the call may have taken effect.
			return status.FromContextError(err).Err()
		}
		deadline := time.Now().Add(largeReplyTimeout)
		if err := http.NewResponseController(r.response).SetWriteDeadline(deadline); err != nil {
			return fmt.Errorf("limit the time to send a large reply: %w", err)
		}
		return nil
	})
}
