package schema

import (
	"context"
	"errors"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/replyslip-go/replyslip/pkg/budget"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// Checker compiles schemas and validates JSON against them, within limits. It is safe for concurrent use.
// A process needs only one, since fairness between tenants holds only within a Checker.
//
// Callers must first refuse JSON that is invalid, repeats a key, nests deeper
// than 128 or holds enormous numbers.
type Checker struct {
	// Lane is the slow lane, which admits a few expensive checks at a time.
	Lane *budget.Budget

	quick, full limits
	memory      jsonvalue.Memory
	cache       *cache
}

// NewChecker returns a checker whose slow lane uses up to half of the cores.
func NewChecker(memory jsonvalue.Memory) *Checker {
	slots := min(max(1, service.Cores()/2), maxLaneSlots)
	return &Checker{
		Lane:   budget.New(budget.Limits{Size: int64(slots), MaxQueued: maxLaneQueue, MaxWait: maxLaneWait}),
		quick:  quickLimits,
		full:   fullLimits,
		memory: memory,
		cache:  newCache(maxCacheBytes),
	}
}

// Accept says whether a schema may be saved, and what is notable in it. tenant is the workspace that pays for the work.
// It fails with an *InvalidError, ErrTooExpensive, the overloaded refusal or ctx's error.
func (c *Checker) Accept(ctx context.Context, tenant string, s Schema) (Report, error) {
	var report Report
	err := c.run(ctx, tenant, s, func(sch *compiled, _ limits) error {
		report = sch.report
		return nil
	})
	return report, err
}

// Validate returns nil when instance, which is JSON text, matches. It fails
// with a *MismatchError or as Accept does.
func (c *Checker) Validate(ctx context.Context, tenant string, s Schema, instance []byte) error {
	return c.run(ctx, tenant, s, func(sch *compiled, lim limits) error {
		release, err := c.memory.Reserve(ctx, tenant, instance)
		if err != nil {
			return fmt.Errorf("parse instance: %w", err)
		}
		defer release()

		value, err := decodeInstance(instance)
		if err != nil {
			return fmt.Errorf("parse instance: %w", err)
		}
		defer recycle(value)
		sch.meter.start(ctx, lim, lim.baseSteps+lim.stepsPerByte*len(instance))
		err = sch.root.Validate(value)
		if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
			violations, more := listViolations(failure)
			return &MismatchError{Violations: violations, More: more}
		}
		if err != nil {
			return fmt.Errorf("validate instance: %w", err)
		}
		return nil
	})
}

// job is work with a compiled schema, which it has to itself until it returns.
type job func(*compiled, limits) error

// run tries the job at once under the quick limits. If it outgrows them it
// starts over in the slow lane, so that it holds no memory while it waits.
func (c *Checker) run(ctx context.Context, tenant string, s Schema, work job) error {
	err := c.attempt(ctx, s, c.quick, work)
	stop, stopped := errors.AsType[*stopError](err)
	if stopped && stop.maybeStalled {
		// A pause of the whole process must not put cheap work in the queue.
		err = c.attempt(ctx, s, c.quick, work)
		_, stopped = errors.AsType[*stopError](err)
	}
	if !stopped {
		return err
	}

	leave, err := c.Lane.Take(ctx, tenant, 1)
	if err != nil {
		return fmt.Errorf("wait for the slow lane: %w", err)
	}
	defer leave()
	err = c.attempt(ctx, s, c.full, work)
	if errors.Is(err, errBusy) {
		return fault.Overloaded()
	}
	return err
}

// attempt runs the job once under the limits, on a copy of the schema that is cached or newly compiled.
// The meter stops work by panicking, which ends here as a *stopError.
func (c *Checker) attempt(ctx context.Context, s Schema, lim limits, work job) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	sch := c.cache.take(s)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *stopError:
			// A caller that has gone is not tried again in the slow lane.
			err = ctx.Err()
			if err == nil {
				err = cause
			}
		default:
			// The copy is in an unknown state, so it does not go back to the cache.
			err = fmt.Errorf("check schema: panic: %v", cause)
			return
		}
		if sch != nil {
			*sch.meter = meter{} // An idle copy must not keep ctx alive.
			c.cache.put(s, sch)
		}
	}()
	if sch == nil {
		sch, err = compile(ctx, s, lim)
		if err != nil {
			return err
		}
	}
	return work(sch, lim)
}
