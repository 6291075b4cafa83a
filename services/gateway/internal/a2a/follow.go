package a2a

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
)

var errStopping = fault.Unavailable.New("unavailable",
	"This gateway is stopping. The task goes on: call SubscribeToTask or GetTask.")

// needsClient reports whether nothing more happens in this state, at least until the client answers.
func needsClient(state a2a.TaskState) bool {
	return state.Terminal() || state == a2a.TaskStateInputRequired
}

// next holds the call until the task has changed, and returns it as it then is.
func (r *request) next(ctx context.Context, reached position) (snapshot, error) {
	known := &tasksv1.AwaitAddressedTaskRequest{Id: string(reached.id), Revision: reached.revision}
	_, err := operation.AwaitAddressedTask.Do(ctx, r.call, known)
	if err != nil && r.call.Running.Err() != nil {
		return nil, errStopping
	}
	if err != nil {
		return nil, fmt.Errorf("wait for the task: %w", err)
	}
	if err := room.ForCall(ctx, room.Ordinary); err != nil {
		return nil, fmt.Errorf("wait for room: %w", err)
	}
	return r.read(ctx, reached.id)
}

// SendMessage waits for the task's end or its question, unless it is asked not to. A recipient never waits.
func (handler) SendMessage(ctx context.Context, req *a2a.SendMessageRequest) (a2a.SendMessageResult, error) {
	return serve(ctx, "SendMessage", func(ctx context.Context, r *request) (a2a.SendMessageResult, error) {
		seen, err := r.send(ctx, req)
		if err != nil {
			return nil, err
		}
		config := cmp.Or(req.Config, &a2a.SendMessageConfig{})
		if config.ReturnImmediately || isRecipient(ctx, seen) {
			return r.show(seen, config.HistoryLength), nil
		}
		return r.await(ctx, seen, config.HistoryLength)
	})
}

// await returns the task once it needs its client, or unfinished if the call cannot be held.
func (r *request) await(ctx context.Context, seen snapshot, historyLength *int) (*a2a.Task, error) {
	for !needsClient(stateOf(seen)) {
		reached := positionOf(seen)
		later, err := r.next(ctx, reached)
		if isLockedOut(err) {
			return nil, err
		}
		if err != nil {
			// The task is made, and an error would hide its id. The client can follow it from here.
			return reached.task(), nil //nolint:nilerr // see above
		}
		seen = later
	}
	return r.show(seen, historyLength), nil
}

// isLockedOut reports whether a held call has lost its credential or its role.
func isLockedOut(err error) bool {
	refused, isRefusal := errors.AsType[*fault.Error](err)
	return isRefusal && (refused.Kind == fault.Unauthorized || refused.Kind == fault.Forbidden)
}

// SendStreamingMessage streams up to where a blocking send would answer.
func (handler) SendStreamingMessage(ctx context.Context, req *a2a.SendMessageRequest) iter.Seq2[a2a.Event, error] {
	return serveStream(ctx, "SendStreamingMessage", func(ctx context.Context, s stream) error {
		seen, err := s.send(ctx, req)
		if err != nil {
			return err
		}
		config := cmp.Or(req.Config, &a2a.SendMessageConfig{})
		if isRecipient(ctx, seen) {
			s.emit(s.show(seen, config.HistoryLength))
			return nil
		}
		return s.follow(ctx, seen, config.HistoryLength, needsClient)
	})
}

// SubscribeToTask streams until the task ends, through any questions.
func (handler) SubscribeToTask(ctx context.Context, req *a2a.SubscribeToTaskRequest) iter.Seq2[a2a.Event, error] {
	return serveStream(ctx, "SubscribeToTask", func(ctx context.Context, s stream) error {
		seen, err := s.read(ctx, req.ID)
		if err != nil {
			return err
		}
		if stateOf(seen).Terminal() {
			return errEnded
		}
		return s.follow(ctx, seen, nil, a2a.TaskState.Terminal)
	})
}

// stream is a request that is answered with events.
type stream struct {
	*request
	// emit reports whether the client is still there.
	emit func(a2a.Event) bool
}

// serveStream is serve for a method that streams.
func serveStream(
	ctx context.Context, method string, run func(context.Context, stream) error,
) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		_, err := serve(ctx, method, func(ctx context.Context, r *request) (struct{}, error) {
			emit := func(event a2a.Event) bool {
				r.hasStreamed.Store(true)
				return yield(event, nil)
			}
			return struct{}{}, run(ctx, stream{request: r, emit: emit})
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// follow emits the task, and then what changes in it, until its state is one that ends the stream.
func (s stream) follow(ctx context.Context, seen snapshot, historyLength *int, ends func(a2a.TaskState) bool) error {
	if !s.emit(s.show(seen, historyLength)) {
		return nil
	}
	for !ends(stateOf(seen)) {
		reached := positionOf(seen)
		later, err := s.next(ctx, reached)
		if err != nil {
			return err
		}
		for _, event := range reached.eventsUpTo(s.sourceOf(later)) {
			if !s.emit(event) {
				return nil
			}
		}
		seen = later
	}
	return nil
}
