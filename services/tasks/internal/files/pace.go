package files

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/replyslip-go/replyslip/pkg/budget"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/pkg/transfer"
)

const (
	// transferMemory is about what one transfer holds: its stream's window, a chunk, and their copies.
	transferMemory = 6 << 20
	queuePerPlace  = 16
	maxQueueTime   = 10 * time.Second

	// storeTimeout is how long a transfer waits for the database or the store at a stretch.
	storeTimeout = 30 * time.Second
	// defaultYieldAfter is how long a client may keep its transfer waiting in all, before it must make way for others.
	defaultYieldAfter = 2 * time.Second
)

var (
	errStalled = fault.Invalid.New("transfer_stalled",
		"The transfer stood still for %d s, so the relay has ended it. Start it again.",
		transfer.StallTimeout/time.Second)
	errStoreSilent = errors.New("the database or the store does not answer")
)

// NewTransfers returns the budget of the transfers that a replica has under way.
func NewTransfers(memory service.Mebibytes) *budget.Budget {
	places := memory.Bytes() / transferMemory
	return budget.New(budget.Limits{Size: places, MaxQueued: places * queuePerPlace, MaxWait: maxQueueTime})
}

// pace holds a transfer's place, and ends the transfer if either side stands still.
type pace struct {
	service *Service
	// storeSilent ends the transfer's context. It is stopped while the client is waited for.
	storeSilent *time.Timer
	// waited adds up the waits for the client.
	waited time.Duration
	// end gives the place back.
	end func()
}

// startTransfer waits for a place. The context that it returns is for all the work of the transfer.
func (s *Service) startTransfer(ctx context.Context) (context.Context, *pace, error) {
	giveBack, err := s.Transfers.Take(ctx, budget.HolderOf(ctx), 1)
	if err != nil {
		return nil, nil, err //nolint:wrapcheck // a refusal, or the end of ctx
	}
	ctx, stopClock := context.WithTimeout(ctx, transfer.Timeout)
	ctx, cancel := context.WithCancelCause(ctx)
	storeSilent := time.AfterFunc(storeTimeout, func() { cancel(errStoreSilent) })
	end := func() {
		storeSilent.Stop()
		stopClock()
		giveBack()
	}
	return ctx, &pace{service: s, storeSilent: storeSilent, end: end}, nil
}

// awaitClient runs a stream's Send or Recv, which has no time limit of its own. After a failure the handler must
// return, since only that ends the step.
func (p *pace) awaitClient(ctx context.Context, step func() error) error {
	p.storeSilent.Stop()
	defer p.storeSilent.Reset(storeTimeout)
	done := make(chan error, 1)
	go func() { done <- step() }()

	began := time.Now()
	yieldAfter := cmp.Or(p.service.yieldAfter, defaultYieldAfter)
	stalled := time.After(cmp.Or(p.service.stallTimeout, transfer.StallTimeout))
	for {
		mustYield := p.waited+time.Since(began) > yieldAfter && p.service.Transfers.IsInTheWay(budget.HolderOf(ctx))
		if mustYield {
			return fault.Overloaded()
		}
		select {
		case err := <-done:
			p.waited += time.Since(began)
			return err
		case <-stalled:
			return errStalled
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(yieldAfter / 4):
		}
	}
}
