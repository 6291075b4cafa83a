package files

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/services/tasks/internal/filestore"
)

var errUnknownStore = errors.New("REPLYSLIP_FILES_URL does not name that store")

// These tell a caller nothing about the store. The log has the cause.
var (
	errStoreAway = fault.Unavailable.New("unavailable",
		"The relay's store of files has failed. Try again later, and tell the relay's operator if it lasts.")
	errStoreNotSetUp = fault.Unavailable.New("unavailable",
		"This file is in a store that the relay is not set up to use. Tell the relay's operator.")
)

// storeNamed returns the store that a file's row names.
func (s *Service) storeNamed(name string) (filestore.Store, error) {
	for _, candidate := range s.Stores {
		if candidate.Name() == name {
			return candidate, nil
		}
	}
	return nil, fmt.Errorf("the file is in %s: %w", name, errUnknownStore)
}

// storeFailure counts a store's error, and names its operation.
func (s *Service) storeFailure(ctx context.Context, operation string, err error) error {
	if !callerLeft(ctx) {
		s.Counts.storeFailures.WithLabelValues(operation).Inc()
	}
	return fmt.Errorf("the store of files has failed to %s: %w", operation, err)
}

// refuseForStore is storeFailure for a transfer. It logs the cause, and returns what the caller is told.
func (s *Service) refuseForStore(ctx context.Context, operation string, err error) error {
	err = s.storeFailure(ctx, operation, err)
	if callerLeft(ctx) {
		return err
	}
	s.Log.ErrorContext(ctx, "a transfer failed", "error", err)
	if errors.Is(err, errUnknownStore) {
		return errStoreNotSetUp
	}
	// The server has better words for Postgres's own errors, such as a full disk. It must not see any other cause,
	// since it would take a bucket's network error for an outage of the database.
	_, fromDatabase := errors.AsType[*pgconn.PgError](err)
	if fromDatabase {
		return errors.Join(errStoreAway, err)
	}
	return errStoreAway
}

func callerLeft(ctx context.Context) bool { return errors.Is(context.Cause(ctx), context.Canceled) }
