package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/filestore"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

const (
	// keepUnattached is how long a file waits to be attached.
	keepUnattached = 24 * time.Hour
	// keepChosenID outlasts the URL that names the id, so that the URL works only once.
	keepChosenID = 15 * time.Minute
	// settleTime is how long a write that was given up may still reach its store.
	settleTime = 5 * time.Minute
)

var errIDTaken = fault.Conflict.New("upload_used",
	"This upload URL has been used, or is in use now. Ask for a new one.")

// upload is one attempt to store a file.
type upload struct {
	*Service
	caller *principal.Principal
	id     string
	// idChosen says that the caller has given the id.
	idChosen bool
	key      string
	name     string
	// claimedType is the media type that the caller has given.
	claimedType string
	// declared is the size that the caller has given, or filestore.UnknownSize.
	declared int64
	// reserved is the size for which the workspace has been charged.
	reserved int64
}

func (s *Service) UploadFile(stream tasksv1.FileService_UploadFileServer) error {
	ctx, pace, err := s.startTransfer(stream.Context())
	if err != nil {
		return err
	}
	defer pace.end()
	receive := func() (*tasksv1.UploadFileRequest, error) {
		req := &tasksv1.UploadFileRequest{}
		return req, pace.awaitClient(ctx, func() error { return stream.RecvMsg(req) })
	}

	first, err := receive()
	if err != nil {
		return fmt.Errorf("receive the header: %w", err)
	}
	attempt, err := s.newUpload(principal.From(ctx), first)
	if err != nil {
		return err
	}
	if err := attempt.begin(ctx); err != nil {
		return err
	}
	// This tells the caller to send the bytes. If it has gone, the next receive says so.
	_ = stream.SendHeader(nil)

	content := &incoming{ctx: ctx, upload: attempt, receive: receive, summary: newSummary()}
	file, err := attempt.save(ctx, content)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&tasksv1.UploadFileResponse{File: show(ctx, file)}) //nolint:wrapcheck // gRPC's own
}

// newUpload checks the first message of a stream.
func (s *Service) newUpload(caller *principal.Principal, first *tasksv1.UploadFileRequest) (*upload, error) {
	header := first.GetHeader()
	if header == nil || len(first.GetData()) > 0 {
		return nil, input.Refuse("header", "must come first, and alone")
	}
	name, err := transfer.CleanName(header.GetName())
	if err != nil {
		return nil, err //nolint:wrapcheck // a refusal
	}
	attempt := &upload{
		Service:     s,
		caller:      caller,
		id:          ids.New(),
		key:         ids.New(),
		name:        name,
		claimedType: header.GetMediaType(),
		declared:    filestore.UnknownSize,
	}

	var check input.Check
	if header.GetId() != "" {
		attempt.id = check.ID("id", header.GetId())
		attempt.idChosen = true
	}
	if header.GetSize() < 0 {
		check.Add("size", "must not be negative")
	}
	if header.Size != nil {
		attempt.declared = header.GetSize()
		attempt.reserved = header.GetSize()
	}
	return attempt, check.Err()
}

// begin writes the file's row, as unfinished, and reserves room for a declared size.
func (u *upload) begin(ctx context.Context) error {
	if err := u.checkSizeAndDisk(u.reserved); err != nil {
		return err
	}
	if err := u.checkUnattached(ctx); err != nil {
		return err
	}
	// The auth service of 0.1.0 gives a person no id.
	uploaderID := cmp.Or(actor.Of(u.caller).ID, ids.Nil)
	now := u.Now()
	err := u.withRoomFor(ctx, u.reserved, func(tx *store.Queries) error {
		return tx.BeginUpload(ctx, store.BeginUploadParams{
			ID:          u.id,
			WorkspaceID: u.caller.GetWorkspaceId(),
			UploaderID:  uploaderID,
			Name:        u.name,
			Store:       u.Stores[0].Name(),
			StoreKey:    u.key,
			Reserved:    u.reserved,
			Now:         now,
			OverAt:      now.Add(transfer.Timeout + settleTime),
		})
	})
	if postgres.Violates(err, "files_pkey") {
		return errIDTaken
	}
	if err != nil {
		return fmt.Errorf("begin the upload: %w", err)
	}
	return nil
}

// save puts the bytes in the store, and makes the file ready. After a failure it keeps nothing.
func (u *upload) save(ctx context.Context, content *incoming) (store.TasksFile, error) {
	err := u.Stores[0].Put(ctx, u.key, content, u.declared)
	if err == nil {
		err = content.requireEnd()
	}
	if failure := content.failure(); failure != nil {
		// A store that its content has failed has no write under way, unless that was cancelled too.
		u.abandon(ctx, ctx.Err() == nil)
		return store.TasksFile{}, failure
	}
	if err != nil {
		u.abandon(ctx, false)
		return store.TasksFile{}, u.refuseForStore(ctx, storePut, err)
	}

	file, err := u.finish(ctx, content.summary)
	if err != nil {
		u.abandon(ctx, true)
		return store.TasksFile{}, fmt.Errorf("finish the upload: %w", err)
	}
	return file, nil
}

// finish makes the file readable, and charges its true size.
func (u *upload) finish(ctx context.Context, seen *summary) (file store.TasksFile, err error) {
	now := u.Now()
	finished := store.FinishUploadParams{
		ID:           u.id,
		StoreKey:     u.key,
		WorkspaceID:  u.caller.GetWorkspaceId(),
		Size:         seen.size,
		Sha256:       seen.sha256(),
		MediaType:    mediaTypeOf(u.name, u.claimedType, seen),
		IsText:       seen.isText(),
		SweepAt:      now.Add(keepUnattached),
		KeepRowUntil: now,
	}
	if u.idChosen {
		finished.KeepRowUntil = now.Add(keepChosenID)
	}

	if seen.size == u.reserved {
		file, err = u.DB.FinishUpload(ctx, finished)
	} else {
		err = u.withRoomFor(ctx, seen.size, func(tx *store.Queries) error {
			file, err = tx.FinishUpload(ctx, finished)
			if err != nil {
				return err //nolint:wrapcheck // The caller names the step.
			}
			return u.charge(ctx, tx, seen.size)
		})
	}
	// The workspace has been deleted meanwhile.
	return file, postgres.OrMissing(err, "workspace") //nolint:wrapcheck // The caller names the step.
}

// abandon frees a failed upload's id and room, and deletes its bytes. Unless the store has settled, the row stays for a
// while, so that the sweeper deletes what arrives late. The sweeper also does whatever fails here.
func (u *upload) abandon(ctx context.Context, settled bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteTimeout)
	defer cancel()
	now := u.Now()
	abandoned := store.AbandonUploadParams{ID: u.id, StoreKey: u.key, SweepAt: now.Add(retryAfter), KeepRowUntil: now}
	if !settled {
		abandoned.KeepRowUntil = now.Add(settleTime)
	}

	err := u.DB.InTx(ctx, func(tx *store.Queries) error {
		rows, err := tx.AbandonUpload(ctx, abandoned)
		if err != nil {
			return fmt.Errorf("discard the row: %w", err)
		}
		if rows == 0 {
			return errors.New("its commit went through after all, or the sweeper has taken it")
		}
		return tx.DeleteCharges(ctx, u.key)
	})
	if err == nil {
		err = u.erase(ctx, store.ReserveDiscardedFilesRow{ID: u.key, Store: u.Stores[0].Name(), StoreKey: u.key})
	}
	if err != nil {
		u.Log.WarnContext(ctx, "a failed upload is left to the sweeper", "error", err)
	}
}
