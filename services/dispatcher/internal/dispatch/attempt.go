package dispatch

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/replyslip-go/replyslip/pkg/channel"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/retry"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
)

// unknownChannel is the failure of an attempt on a channel that only a newer release has.
// The wake is retried as usual, so during an upgrade it reaches a dispatcher that knows the channel.
const unknownChannel = "unknown channel"

// attempt has the agent's channel try once to deliver a claimed wake, together with the followers in its batch.
// The attempt is a span of the trace that the wake began in.
func (d *Dispatcher) attempt(
	ctx context.Context, agent *directory.Agent, claimed store.Wake, followers []store.Wake,
) Result {
	channelName := channel.NameOf(agent.GetDeliveryMode(), agent.GetChannel())
	ctx, span := d.Telemetry.Span(ctx, channelName, trace.SpanKindClient)
	defer span.End()

	began := time.Now()
	outcome := d.send(ctx, channelName, newAttempt(agent, claimed, followers, d.Now()))
	if outcome.Wait > 0 {
		d.Metrics.countWait(claimed)
		d.reopenBatch(ctx, claimed, followers)
		return postponed(claimed, d.Now().Add(outcome.Wait))
	}
	result := d.resultOf(claimed, outcome)

	d.Metrics.countAttempt(result, time.Since(began))
	d.logAttempt(ctx, channelName, result)
	describeInSpan(span, result)
	return result
}

// newAttempt returns what a channel is told about a claimed wake and its followers.
func newAttempt(agent *directory.Agent, claimed store.Wake, followers []store.Wake, now time.Time) push.Attempt {
	rows := wantedOf(claimed, followers)
	slices.SortFunc(rows, oldestFirst)
	anyFromGuest := slices.ContainsFunc(rows, func(row store.Wake) bool { return row.Guest })
	wakes := rpc.Map(rows, func(row store.Wake) push.Wake {
		return push.Wake{
			ID:           row.ID,
			Reason:       row.Reason,
			TaskID:       row.TaskID,
			CreatedAt:    row.CreatedAt,
			From:         row.FromName,
			Guest:        row.Guest,
			SealedTarget: row.SealedTarget,
		}
	})
	return push.Attempt{
		Agent:   agent,
		Wakes:   wakes,
		Batched: leadsBatch(claimed) || agent.GetBatchWindowMs() > 0,
		Notice:  wake.NoticeFor(anyFromGuest),
		Now:     now,
	}
}

// oldestFirst breaks ties by id, so that a batch has the same order at every attempt.
func oldestFirst(a, b store.Wake) int {
	if a.CreatedAt.Equal(b.CreatedAt) {
		return strings.Compare(a.ID, b.ID)
	}
	return a.CreatedAt.Compare(b.CreatedAt)
}

// send gives the attempt to the named channel's sender, for the agent's timeout at most.
func (d *Dispatcher) send(ctx context.Context, channelName string, attempt push.Attempt) push.Outcome {
	sender, known := d.Senders[channelName]
	if !known {
		return push.Outcome{Failure: unknownChannel}
	}
	ctx, cancel := context.WithTimeout(ctx, push.TimeoutFor(attempt.Agent))
	defer cancel()
	return sender.Send(ctx, attempt)
}

// resultOf decides whether an attempt leaves its wake delivered, failed for good, or pending until a retry.
func (d *Dispatcher) resultOf(claimed store.Wake, outcome push.Outcome) Result {
	result := Result{Outcome: outcome, Attempted: true, wake: claimed, route: pushedRoute(claimed)}
	switch {
	case outcome.Failure == "":
		result.Status = store.Delivered
	case outcome.Final, result.attemptNumber() >= retry.MaxAttempts:
		result.Status = store.Failed
	default:
		result.Status = store.Pending
		result.dueAt = d.Now().Add(retry.Delay(d.RetryBase, result.attemptNumber(), outcome.RetryAfter))
	}
	return result
}

// logAttempt writes one line, such as "webhook attempt", at a level that rises with how badly the attempt went.
func (d *Dispatcher) logAttempt(ctx context.Context, channelName string, result Result) {
	level := slog.LevelInfo
	switch result.Status {
	case store.Delivered:
		level = slog.LevelDebug
	case store.Failed:
		level = slog.LevelWarn
	}
	if !d.Log.Enabled(ctx, level) {
		return
	}
	d.Log.Log(ctx, level, channelName+" attempt",
		"wake", result.wake.ID,
		"agent", result.wake.AgentID,
		"attempt", result.attemptNumber(),
		"status", result.Status,
		"error", result.Failure,
	)
}

func describeInSpan(span trace.Span, result Result) {
	if !span.IsRecording() {
		return
	}
	span.SetAttributes(
		attribute.String("replyslip.wake_id", result.wake.ID),
		attribute.Int("replyslip.attempt", int(result.attemptNumber())),
		attribute.String("replyslip.outcome", outcomeLabels[result.Status]),
	)
	if result.Failure != "" {
		span.SetStatus(codes.Error, result.Failure)
	}
}
