package faults

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unique"

	"github.com/tidwall/gjson"
)

// arrival is one wake, however often it came.
type arrival struct {
	id            string
	reason, agent unique.Handle[string]
	// These count the times that it came.
	accepted, refused int32
}

// inbox is the wakes that all receivers and watchers have got.
type inbox struct {
	mu     sync.Mutex
	byTask map[string][]arrival
}

// add copies what it keeps, since a part of the body would keep all of it in memory.
func (b *inbox) add(agent string, wake gjson.Result, accepted bool) {
	id, taskID := wake.Get("id").Str, strings.Clone(wake.Get("task_id").Str)
	first := arrival{id: strings.Clone(id), reason: unique.Make(wake.Get("reason").Str), agent: unique.Make(agent)}
	b.mu.Lock()
	defer b.mu.Unlock()
	arrivals := b.byTask[taskID]
	i := slices.IndexFunc(arrivals, func(known arrival) bool { return known.id == id })
	if i < 0 {
		i = len(arrivals)
		arrivals = append(arrivals, first)
		b.byTask[taskID] = arrivals
	}
	if accepted {
		arrivals[i].accepted++
	} else {
		arrivals[i].refused++
	}
}

// of returns a copy of a task's wakes.
func (b *inbox) of(taskID string) []arrival {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.byTask[taskID])
}

// mood answers a request and reports whether it accepted it. number counts the receiver's requests.
type mood func(w http.ResponseWriter, r *http.Request, number int64) (accepted bool)

// receiver is one pair's webhook.
type receiver struct {
	url      string
	inbox    *inbox
	mood     atomic.Pointer[mood]
	requests atomic.Int64
}

func newReceiver(t *testing.T, shared *inbox) *receiver {
	t.Helper()
	r := &receiver{inbox: shared}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		panic(http.ErrAbortHandler) // its sender was killed
	}
	accepted := true
	if respond := r.mood.Load(); respond != nil {
		accepted = (*respond)(w, req, r.requests.Add(1))
	}
	posted := gjson.ParseBytes(body)
	// A person's wakes come merged.
	wakes := posted.Get("wakes").Array()
	if len(wakes) == 0 {
		wakes = append(wakes, posted)
	}
	for _, wake := range wakes {
		r.inbox.add(posted.Get("agent").Str, wake, accepted)
	}
}

func hang(_ http.ResponseWriter, r *http.Request, _ int64) bool {
	<-r.Context().Done()
	return false
}

func fail(w http.ResponseWriter, _ *http.Request, _ int64) bool {
	w.WriteHeader(http.StatusInternalServerError)
	return false
}

// flap accepts one request in three, fails one, and hangs up on one.
func flap(w http.ResponseWriter, r *http.Request, number int64) bool {
	switch number % 3 {
	case 0:
		return true
	case 1:
		return fail(w, r, number)
	}
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.Close()
	}
	return false
}
