package a2a

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/a2atask"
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
func (r *request) next(ctx context.Context, seen snapshot) (snapshot, error) {
	known := &tasksv1.AwaitAddressedTaskRequest{Id: seen.GetTask().GetId(), Revision: seen.GetRevision()}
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
	return r.read(ctx, idOf(seen))
}

// SendMessage waits for the task's end or its question, unless it is asked not to. A recipient never waits.
func (handler) SendMessage(ctx context.Context, req *a2a.SendMessageRequest) (a2a.SendMessageResult, error) {
	return serve(ctx, "SendMessage", func(ctx context.Context, r *request) (a2a.SendMessageResult, error) {
		seen, err := r.send(ctx, req)
		if err != nil {
			return nil, err
		}
		config := cmp.Or(req.Config, &a2a.SendMessageConfig{})
		waits := !config.ReturnImmediately && !isRecipient(ctx, seen)
		for waits && !needsClient(stateOf(seen)) {
			later, err := r.next(ctx, seen)
			if isLockedOut(err) {
				return nil, err
			}
			if err != nil {
				// The task is made, and an error would hide its id. The client can follow it from here.
				break
			}
			seen = later
		}
		return r.show(seen, config.HistoryLength), nil
	})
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
		later, err := s.next(ctx, seen)
		if err != nil {
			return err
		}
		for _, event := range eventsBetween(s.sourceOf(seen), s.sourceOf(later)) {
			if !s.emit(event) {
				return nil
			}
		}
		seen = later
	}
	return nil
}

// eventsBetween returns the recipient's new notes, then the artifacts, and last the new status, which may end a stream.
func eventsBetween(earlier, later a2atask.Source) []a2a.Event {
	task := a2atask.Of(later)
	var events []a2a.Event
	addStatus := func(status a2a.TaskStatus, metadata map[string]any) {
		events = append(events, &a2a.TaskStatusUpdateEvent{
			TaskID:    task.ID,
			ContextID: task.ContextID,
			Status:    status,
			Metadata:  metadata,
		})
	}

	before := a2atask.StatusOf(earlier)
	for _, note := range later.Messages {
		isSame := func(old *tasksv1.Message) bool { return old.GetId() == note.GetId() }
		message := later.Note(note)
		if !slices.ContainsFunc(earlier.Messages, isSame) && message.Role == a2a.MessageRoleAgent {
			writtenAt := note.GetCreatedAt().AsTime()
			addStatus(a2a.TaskStatus{State: before.State, Message: message, Timestamp: &writtenAt}, nil)
		}
	}
	// Only a task that has ended has artifacts, so these are new.
	for _, artifact := range task.Artifacts {
		events = append(events, &a2a.TaskArtifactUpdateEvent{
			TaskID:    task.ID,
			ContextID: task.ContextID,
			Artifact:  artifact,
			LastChunk: true,
		})
	}
	if task.Status.State != before.State || !reflect.DeepEqual(task.Status.Message, before.Message) {
		addStatus(task.Status, task.Metadata)
	}
	return events
}
