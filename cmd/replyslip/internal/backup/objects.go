package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks"
)

const (
	filesTable = "tasks.files"
	// inDatabase is the store of the files whose bytes are rows.
	inDatabase = "postgres"
	// chunkBytes is the size of those rows.
	chunkBytes = 512 << 10
	// nowhere is the store of a bucket's files until a restore has come to their bytes.
	nowhere = ""
	// deleteTimeout bounds each deletion after a failed restore, which goes on after Ctrl-C.
	deleteTimeout = 20 * time.Second
)

// storedFile is a file whose bytes are an object in a bucket.
type storedFile struct {
	ID, Key string
	Size    int64
}

// openBucket returns nil if the settings name no bucket.
func openBucket(settings map[string]string) (tasks.Bucket, error) {
	files, err := service.Load[tasks.Files](settings)
	if err != nil {
		return nil, err
	}
	return tasks.OpenBucket(files)
}

// stopSweeping keeps the tasks service from deleting the bytes of any file until the connection ends.
// It must come before the snapshot. Its other half is the query ReserveDiscardedFiles.
func stopSweeping(ctx context.Context, conn *pgx.Conn) error {
	if _, err := conn.Exec(ctx, "select pg_advisory_lock(hashtext('replyslip backup'))"); err != nil {
		return fmt.Errorf("pause the deletion of files: %w", err)
	}
	return nil
}

// bucketsOtherThan names the object stores that have files, but for this one, which may be nil.
func (s *snapshot) bucketsOtherThan(ctx context.Context, bucket tasks.Bucket) ([]string, error) {
	if !s.hasTable(filesTable) {
		return nil, nil
	}
	known := []string{inDatabase}
	if bucket != nil {
		known = append(known, bucket.Name())
	}
	const list = "select distinct store from tasks.files where state = 'ready' and store <> all($1) order by store"
	names, err := queryAll(ctx, s.tx, pgx.RowTo[string], list, known)
	if err != nil {
		return nil, fmt.Errorf("list the stores of files: %w", err)
	}
	return names, nil
}

func (s *snapshot) writeObjects(ctx context.Context, archive *archiveWriter, bucket tasks.Bucket) error {
	const page = `select id::text, store_key::text, size from tasks.files f
		where f.id > $1::text::uuid and state = 'ready' and store = $2 order by f.id limit 1000`
	afterID := ids.Nil
	for {
		files, err := queryAll(ctx, s.tx, pgx.RowToStructByPos[storedFile], page, afterID, bucket.Name())
		if err != nil {
			return fmt.Errorf("list the files: %w", err)
		}
		if len(files) == 0 {
			return nil
		}
		for _, file := range files {
			err := writeObject(ctx, archive, bucket, file)
			switch {
			case errors.Is(err, tasks.ErrNoObject):
				// One lost object must not keep everything else from being backed up.
				s.LostFiles = append(s.LostFiles, file.ID)
			case err != nil:
				return fmt.Errorf("copy the file %s: %w", file.ID, err)
			default:
				s.Objects++
			}
			afterID = file.ID
		}
	}
}

func writeObject(ctx context.Context, archive *archiveWriter, bucket tasks.Bucket, file storedFile) error {
	if file.Size == 0 {
		return archive.addBytes(filesFolder+file.ID, nil)
	}
	content, err := bucket.Read(ctx, file.Key, 0, file.Size)
	if err != nil {
		return err
	}
	defer content.Close()
	return archive.add(filesFolder+file.ID, file.Size, content)
}

// objectLoader stores the files of an archive. Each gets a new key, so that no two relays ever share an object,
// which either would delete while the other still needs it.
type objectLoader struct {
	// bucket is nil if the files go into the database.
	bucket tasks.Bucket
	// keys are those that it has begun to put into the bucket.
	keys []string
}

// load returns how many files it has stored.
func (l *objectLoader) load(ctx context.Context, tx pgx.Tx, archive *Archive) (int, error) {
	if _, err := tx.Exec(ctx, "update tasks.files set store = $1 where store <> $2", nowhere, inDatabase); err != nil {
		return 0, fmt.Errorf("detach the files from their bucket: %w", err)
	}
	loaded := 0
	for ; archive.isIn(filesFolder); loaded++ {
		file := storedFile{
			ID:   strings.TrimPrefix(archive.entry.Name, filesFolder),
			Key:  ids.New(),
			Size: archive.entry.Size,
		}
		if err := l.loadFile(ctx, tx, file, archive.content()); err != nil {
			return 0, fmt.Errorf("store the file %s: %w", file.ID, err)
		}
		if err := archive.next(); err != nil {
			return 0, err
		}
	}
	return loaded, nil
}

// settleUnloaded gives a store to the files whose bytes were not in the archive, so that the sweeper can delete them.
// Most are unfinished uploads and discarded files. It returns the ids of the others, which are lost.
func settleUnloaded(ctx context.Context, tx pgx.Tx) ([]string, error) {
	const settle = `with settled as (update tasks.files set store = $1 where store = $2 returning id, state)
		select id::text from settled where state = 'ready' order by id`
	lost, err := queryAll(ctx, tx, pgx.RowTo[string], settle, inDatabase, nowhere)
	if err != nil {
		return nil, fmt.Errorf("find the files that have no bytes: %w", err)
	}
	return lost, nil
}

func (l *objectLoader) loadFile(ctx context.Context, tx pgx.Tx, file storedFile, content io.Reader) (err error) {
	store := inDatabase
	if l.bucket == nil {
		err = insertChunks(ctx, tx, file, content)
	} else {
		store = l.bucket.Name()
		l.keys = append(l.keys, file.Key)
		err = l.bucket.Put(ctx, file.Key, content, file.Size)
	}
	if err != nil {
		return err
	}
	const record = "update tasks.files set store = $1, store_key = $2::text::uuid where id = $3::text::uuid"
	if _, err := tx.Exec(ctx, record, store, file.Key, file.ID); err != nil {
		return fmt.Errorf("record its place: %w", err)
	}
	return nil
}

func insertChunks(ctx context.Context, tx pgx.Tx, file storedFile, content io.Reader) error {
	const insert = "insert into tasks.file_chunks (store_key, start, data) values ($1::text::uuid, $2, $3)"
	buffer := make([]byte, min(file.Size, chunkBytes))
	for start := int64(0); start < file.Size; start += chunkBytes {
		chunk := buffer[:min(file.Size-start, chunkBytes)]
		if _, err := io.ReadFull(content, chunk); err != nil {
			return fmt.Errorf("read it: %w", err)
		}
		if _, err := tx.Exec(ctx, insert, file.Key, start, chunk); err != nil {
			return fmt.Errorf("insert a chunk: %w", err)
		}
	}
	return nil
}

// deleteAll takes back what load has put into the bucket.
func (l *objectLoader) deleteAll(ctx context.Context) error {
	for i, key := range l.keys {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteTimeout)
		err := l.bucket.Delete(ctx, key)
		cancel()
		if err != nil {
			return fmt.Errorf("up to %d objects of this restore stay in the bucket: %w", len(l.keys)-i, err)
		}
	}
	return nil
}
