package filestore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

// chunkBytes makes a statement's own cost small beside that of its bytes, and holds a connection for milliseconds.
const chunkBytes = 512 << 10

// deleteBatch is how many chunks one statement deletes. A deletion that runs out of time keeps what it has done, so
// even the largest file goes in the end.
const deleteBatch = 64

// Postgres keeps bytes in the relay's database. Each chunk is a statement of its own.
type Postgres struct {
	db *store.Queries
}

func NewPostgres(pool *pgxpool.Pool) Postgres { return Postgres{db: store.New(pool)} }

func (Postgres) Name() string { return "postgres" }

func (p Postgres) Put(ctx context.Context, key string, content io.Reader, _ int64) error {
	var chunk bytes.Buffer
	for start := int64(0); ; start += chunkBytes {
		chunk.Reset()
		size, err := chunk.ReadFrom(io.LimitReader(content, chunkBytes))
		if err != nil {
			return fmt.Errorf("read the content: %w", err)
		}
		if size < chunkBytes {
			return p.putLast(ctx, store.InsertLastChunkParams{StoreKey: key, Start: start, Data: chunk.Bytes()})
		}
		err = p.db.InsertChunk(ctx, store.InsertChunkParams{StoreKey: key, Start: start, Data: chunk.Bytes()})
		if err != nil {
			return fmt.Errorf("insert a chunk: %w", err)
		}
	}
}

// putLast makes all the chunks durable. The last one may be empty.
func (p Postgres) putLast(ctx context.Context, chunk store.InsertLastChunkParams) error {
	inserted, err := p.db.InsertLastChunk(ctx, chunk)
	if err != nil {
		return fmt.Errorf("insert the last chunk: %w", err)
	}
	if inserted == 0 {
		return errors.New("the database has lost earlier chunks")
	}
	return nil
}

func (p Postgres) Read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	reader := &chunkReader{ctx: ctx, db: p.db, key: key, next: offset, end: offset + length}
	// A failure that shows now can still be told to the client in words.
	if err := reader.fetch(); err != nil {
		return nil, err
	}
	return io.NopCloser(reader), nil
}

func (p Postgres) Delete(ctx context.Context, key string) error {
	for {
		deleted, err := p.db.DeleteChunks(ctx, store.DeleteChunksParams{StoreKey: key, MaxRows: deleteBatch})
		if err != nil {
			return fmt.Errorf("delete the chunks: %w", err)
		}
		if deleted < deleteBatch {
			return nil
		}
	}
}

// chunkReader holds one chunk at a time.
type chunkReader struct {
	ctx context.Context
	db  *store.Queries
	key string
	// The bytes from next up to end have yet to be fetched.
	next, end int64
	unread    []byte
}

func (r *chunkReader) Read(into []byte) (int, error) {
	if len(r.unread) == 0 {
		if r.next == r.end {
			return 0, io.EOF
		}
		if err := r.fetch(); err != nil {
			return 0, err
		}
	}
	size := copy(into, r.unread)
	r.unread = r.unread[size:]
	return size, nil
}

func (r *chunkReader) fetch() error {
	data, err := r.db.ReadChunk(r.ctx, store.ReadChunkParams{
		StoreKey: r.key,
		Place:    r.next,
		MaxBytes: int32(min(r.end-r.next, chunkBytes)),
	})
	if err != nil && !postgres.NoRows(err) {
		return fmt.Errorf("read a chunk: %w", err)
	}
	if len(data) == 0 {
		return fmt.Errorf("the bytes from %d on are missing: %w", r.next, ErrNoObject)
	}
	r.unread = data
	r.next += int64(len(data))
	return nil
}
