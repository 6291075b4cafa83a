package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
)

// relay answers POST /TOOL with plain JSON. The header Agent says who calls, and is believed.
type relay struct {
	db    *pgxpool.Pool
	queue *river.Client[pgx.Tx]
}

// task is both the arguments of every call and its reply.
type task struct {
	ID             string          `json:"id"`
	From           string          `json:"from"`
	To             string          `json:"to"`
	IdempotencyKey *string         `json:"idempotency_key"`
	Title          string          `json:"title"`
	Description    string          `json:"description"`
	ResultSchema   json.RawMessage `json:"result_schema"`
	Status         string          `json:"status"`
	Result         json.RawMessage `json:"result"`
}

const (
	columns = `id, sender, recipient, idempotency_key, title, description, result_schema, status, result`
	// A repeat returns the first call's task, and says so.
	insertTask = `
		insert into tasks (sender, recipient, idempotency_key, title, description, result_schema)
		values ($1, $2, $3, $4, $5, $6)
		on conflict (sender, idempotency_key) where idempotency_key is not null do update set sender = excluded.sender
		returning id, status, xmax = 0`
	closeTask = `update tasks set status = 'done', result = $2 where id = $1 and status = 'open' returning status`
)

func (r *relay) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	answered, err := r.answer(req)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]task{"task": answered}) // A caller that has gone needs no reply.
}

func (r *relay) answer(req *http.Request) (task, error) {
	var asked task
	if err := json.NewDecoder(req.Body).Decode(&asked); err != nil {
		return task{}, fmt.Errorf("read the arguments: %w", err)
	}
	switch req.URL.Path {
	case "/create_task":
		asked.From = req.Header.Get("Agent")
		return r.create(req.Context(), asked)
	case "/get_task":
		return r.get(req.Context(), asked.ID)
	case "/complete_task":
		return r.complete(req.Context(), asked.ID, asked.Result)
	default:
		return task{}, fmt.Errorf("no tool is at %s", req.URL.Path)
	}
}

func (r *relay) create(ctx context.Context, t task) (task, error) {
	if _, err := compile(t.ResultSchema); err != nil {
		return task{}, err
	}
	err := pgx.BeginFunc(ctx, r.db, func(tx pgx.Tx) error {
		var isNew bool
		row := tx.QueryRow(ctx, insertTask, t.From, t.To, t.IdempotencyKey, t.Title, t.Description, t.ResultSchema)
		if err := row.Scan(&t.ID, &t.Status, &isNew); err != nil {
			return fmt.Errorf("insert: %w", err)
		}
		if !isNew {
			return nil
		}
		return r.enqueue(ctx, tx, wake{Agent: t.To, TaskID: t.ID})
	})
	if err != nil {
		return task{}, fmt.Errorf("store the task: %w", err)
	}
	return t, nil
}

func (r *relay) get(ctx context.Context, id string) (task, error) {
	rows, _ := r.db.Query(ctx, `select `+columns+` from tasks where id = $1`, id) // The rows carry the error.
	found, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[task])
	if err != nil {
		return task{}, fmt.Errorf("read the task: %w", err)
	}
	return found, nil
}

func (r *relay) complete(ctx context.Context, id string, result json.RawMessage) (task, error) {
	t, err := r.get(ctx, id)
	if err != nil {
		return task{}, err
	}
	if err := validate(t.ResultSchema, result); err != nil {
		return task{}, err
	}
	t.Result = result
	err = pgx.BeginFunc(ctx, r.db, func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, closeTask, id, result).Scan(&t.Status); err != nil {
			return fmt.Errorf("update: %w", err)
		}
		return r.enqueue(ctx, tx, wake{Agent: t.From, TaskID: id})
	})
	if err != nil {
		return task{}, fmt.Errorf("store the result: %w", err)
	}
	return t, nil
}

func (r *relay) enqueue(ctx context.Context, tx pgx.Tx, job wake) error {
	if _, err := r.queue.InsertTx(ctx, tx, job, nil); err != nil {
		return fmt.Errorf("enqueue the wake: %w", err)
	}
	return nil
}
