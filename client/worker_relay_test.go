package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"sync"
	"testing"
	"time"
)

type object = map[string]any

// memoryRelay stands in for a relay's tools without a network, so that package synctest can move the time.
type memoryRelay struct {
	mutex sync.Mutex
	tasks []*memoryTask
	// isAway fails every call, and isOld acts as 0.1.0 does for tasks that are sent by name.
	isAway, isOld bool
	// isBehindProxy answers each call with a proxy's 404 while the relay is away.
	isBehindProxy bool
	leases        int
}

type memoryTask struct {
	id, status, leaseID string
	// freeAt is when its lease or its delay ends.
	freeAt time.Time
	// steps holds what the worker has done to it.
	steps []string
}

type toolArguments struct {
	ID           string   `json:"id"`
	LeaseID      string   `json:"lease_id"`
	LeaseSeconds int      `json:"lease_seconds"`
	DelaySeconds int      `json:"delay_seconds"`
	Release      bool     `json:"release"`
	Retryable    bool     `json:"retryable"`
	Any          bool     `json:"any"`
	Peek         bool     `json:"peek"`
	TaskIDs      []string `json:"task_ids"`
}

// newRelay has this many open tasks, whose ids count from 0.
func newRelay(count int) *memoryRelay {
	relay := &memoryRelay{}
	for i := range count {
		relay.tasks = append(relay.tasks, &memoryTask{id: strconv.Itoa(i), status: Open})
	}
	return relay
}

// startLoop runs the loop on the relay. The returned function stops it, and returns its error.
func (m *memoryRelay) startLoop(t *testing.T, loop Worker) (stop func() error) {
	t.Helper()
	loop.Client = clientOn(m, Config{})
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- loop.Run(ctx) }()
	return func() error {
		cancel()
		return <-ended
	}
}

func (m *memoryRelay) change(apply func()) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	apply()
}

// steps returns what has been done to each task, without claims and renewals.
func (m *memoryRelay) steps() (all []string) {
	m.change(func() {
		for _, task := range m.tasks {
			all = append(all, fmt.Sprint(task.steps))
		}
	})
	return all
}

func (m *memoryRelay) RoundTrip(req *http.Request) (*http.Response, error) {
	var given toolArguments
	if err := json.NewDecoder(req.Body).Decode(&given); err != nil {
		return nil, err
	}
	if given.Peek {
		select {
		case <-time.After(10 * time.Second):
		case <-req.Context().Done():
		}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	response := httptest.NewRecorder()
	if m.isAway && m.isBehindProxy {
		http.NotFound(response, req)
		return response.Result(), nil
	}
	if m.isAway || req.Context().Err() != nil {
		return nil, errors.New("no route")
	}
	reply := m.answer(path.Base(req.URL.Path), given)
	if reply["error"] != nil {
		response.WriteHeader(http.StatusConflict)
	}
	err := json.NewEncoder(response).Encode(reply)
	return response.Result(), err
}

func (m *memoryRelay) answer(tool string, given toolArguments) object {
	switch {
	case tool == "whoami" && m.isOld:
		return object{}
	case tool == "whoami":
		return object{"work": object{}}
	case tool == "wait":
		return object{"pending": given.TaskIDs}
	case tool == "list_tasks":
		return m.listOpen()
	case tool == "claim_task" && given.LeaseID == "":
		return m.claim(given)
	}

	index, _ := strconv.Atoi(given.ID)
	task := m.tasks[index]
	switch {
	case tool == "get_task":
		return task.reply()
	case task.status == Done || task.status == Failed:
		return object{"error": "task_closed"}
	case !m.isOld && (given.LeaseID != task.leaseID || !time.Now().Before(task.freeAt)):
		return object{"error": "lease_lost"}
	}
	task.take(tool, given)
	return task.reply()
}

func (m *memoryRelay) listOpen() object {
	var newestFirst []any
	for _, task := range m.tasks {
		if task.status == Open {
			newestFirst = append([]any{task.reply()["task"]}, newestFirst...)
		}
	}
	return object{"tasks": newestFirst}
}

func (m *memoryRelay) claim(given toolArguments) object {
	for _, task := range m.tasks {
		isMeant := given.Any || given.ID == task.id
		if isMeant && task.status == Open && !time.Now().Before(task.freeAt) {
			m.leases++
			task.leaseID = strconv.Itoa(m.leases)
			task.freeAt = time.Now().Add(time.Duration(given.LeaseSeconds) * time.Second)
			return task.reply()
		}
	}
	if given.ID != "" {
		return object{"error": "already_claimed"}
	}
	return object{}
}

func (t *memoryTask) take(tool string, given toolArguments) {
	switch {
	case given.Release:
		t.leaseID = ""
		t.freeAt = time.Now().Add(time.Duration(given.DelaySeconds) * time.Second)
		t.steps = append(t.steps, fmt.Sprint("release+", given.DelaySeconds))
	case tool == "claim_task":
		t.freeAt = time.Now().Add(time.Duration(given.LeaseSeconds) * time.Second)
	case tool == "complete_task":
		t.status = Done
		t.steps = append(t.steps, "done")
	case tool == "ask":
		t.status = NeedsInfo
		t.steps = append(t.steps, "ask")
	case given.Retryable:
		t.status = Failed
		t.steps = append(t.steps, "crash")
	default:
		t.status = Failed
		t.steps = append(t.steps, "fail")
	}
}

func (t *memoryTask) reply() object {
	return object{"task": object{"id": t.id, "status": t.status}, "lease_id": t.leaseID}
}
