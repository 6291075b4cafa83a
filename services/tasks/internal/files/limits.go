package files

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

const (
	// maxUnattached bounds a workspace's files that wait to be attached, on any plan.
	maxUnattached = 10_000
	// reserveEvery is how far an upload of unknown size may run ahead of the room that it has reserved.
	reserveEvery = 1 << 20
)

var errTooManyFiles = fault.Forbidden.New("too_many_files",
	"This workspace has %d files that are attached to nothing. "+
		"Attach some, or wait: each goes 24 hours after its upload.",
	maxUnattached)

// checkSizeAndDisk costs nothing, so it is asked for every message.
func (u *upload) checkSizeAndDisk(size int64) error {
	limit := u.MaxFileBytes.Bytes()
	if size > limit {
		refusal := fault.TooLarge.New("file_too_large",
			"A file may have at most %s, and nothing was stored. Compress or split this one.", limitInWords(limit))
		return refusal.WithDetails(map[string]int64{"max_bytes": limit})
	}
	if err := u.Disk.Check(); err != nil {
		return fmt.Errorf("check the disk: %w", err)
	}
	return nil
}

// limitInWords never rounds, so that a file of the size that it names is accepted.
func limitInWords(limit int64) string {
	const mebibyte = 1 << 20
	if limit%mebibyte == 0 {
		return fmt.Sprintf("%d MiB", limit/mebibyte)
	}
	return fmt.Sprintf("%d bytes", limit)
}

// checkUnattached takes no lock, so the uploads that begin together can pass the bound by their number.
func (u *upload) checkUnattached(ctx context.Context) error {
	count, err := u.DB.CountUnattachedFiles(ctx, u.caller.GetWorkspaceId())
	if err != nil {
		return fmt.Errorf("count the unattached files: %w", err)
	}
	if count >= maxUnattached {
		return errTooManyFiles
	}
	return nil
}

// maxStored returns the plan's stored_bytes, or 0 for no limit.
func (u *upload) maxStored() int { return plan.Of(u.caller.GetPlan()).StoredBytes }

// grow lets the upload come to a size, or refuses it. It reserves only bytes that have arrived, so that it takes no
// room from another upload that it will not need.
func (u *upload) grow(ctx context.Context, size int64) error {
	if err := u.checkSizeAndDisk(size); err != nil {
		return err
	}
	if u.maxStored() == 0 || size < u.reserved+reserveEvery {
		return nil
	}
	err := u.withRoomFor(ctx, size, func(tx *store.Queries) error { return u.charge(ctx, tx, size) })
	if err != nil {
		return err
	}
	u.reserved = size
	return nil
}

func (u *upload) charge(ctx context.Context, tx *store.Queries, size int64) error {
	err := tx.ChargeUpload(ctx, store.ChargeUploadParams{ID: u.id, WorkspaceID: u.caller.GetWorkspaceId(), Size: size})
	if err != nil {
		return fmt.Errorf("charge the upload: %w", err)
	}
	return nil
}

// withRoomFor runs work in a transaction, if the plan has room for the file at a size. The room stays free meanwhile.
func (u *upload) withRoomFor(ctx context.Context, size int64, work func(*store.Queries) error) error {
	return u.DB.InTx(ctx, func(tx *store.Queries) error {
		if err := u.lockRoom(ctx, tx, size); err != nil {
			return err
		}
		return work(tx)
	})
}

func (u *upload) lockRoom(ctx context.Context, tx *store.Queries, size int64) error {
	limit := u.maxStored()
	if limit == 0 {
		return nil
	}
	if err := tx.LockUsage(ctx, u.caller.GetWorkspaceId()); err != nil {
		return fmt.Errorf("lock the workspace's usage: %w", err)
	}
	room, err := tx.GetRoomNeeded(ctx, store.GetRoomNeededParams{
		ID:          u.id,
		StoreKey:    u.key,
		WorkspaceID: u.caller.GetWorkspaceId(),
		Size:        size,
	})
	if err != nil {
		return fmt.Errorf("read the workspace's usage: %w", err)
	}
	if room.Used+room.Needed <= int64(limit) {
		return nil
	}
	refusal := fault.Forbidden.New(plan.LimitCode,
		"This workspace's plan allows %d stored bytes. %d are used, so this file does not fit, and was not kept. "+
			"Files that are attached to nothing count too, until they go after 24 hours. "+
			"Have a person delete closed tasks or read messages, or ask the relay's operator for another plan.",
		limit, room.Used)
	return refusal.WithDetails(plan.Reached{Limit: "stored_bytes", Max: limit, Used: room.Used})
}
