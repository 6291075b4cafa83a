package faults

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/pkg/pause"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	pairCount    = 8
	resultSchema = `{"type":"object","required":["number"],"properties":{"number":{"type":"integer"}}}`
	retryPause   = 50 * time.Millisecond
)

// fate is how a task's agents try to close it.
type fate int

const (
	completed fate = iota
	// refusedFirst starts with a result that breaks the schema, and then gives up.
	refusedFirst
	// raced has two different results and a cancellation arrive together.
	raced
)

var fates = []fate{completed, completed, completed, completed, completed, completed, refusedFirst, raced}

// pair is a sender and a recipient, with one webhook between them.
type pair struct {
	sender, recipient rt.Agent
	hook              *receiver
}

// closing is a final status, with its result or its reason.
type closing struct{ status, content string }

// load is clients that retry, and their record of what the relay acknowledged.
type load struct {
	balancer *balancer
	seed     uint64
	pairs    []pair

	closed, calls, retries, unretriedCalls, fileCalls atomic.Int64
	// Each attempt holds gate for reading, so retries are switched off and on between attempts.
	gate      sync.RWMutex
	noRetries bool

	mu sync.Mutex
	// acknowledged has each created task's id, with every closing that a reply confirmed.
	acknowledged map[string][]closing
	problems     []string
}

func newLoad(t *testing.T, relay *cluster, seed uint64) *load {
	t.Helper()
	l := &load{balancer: relay.balancer, seed: seed, acknowledged: map[string][]closing{}}
	gateway := relay.firstGateway()
	owners := []rt.Owner{gateway.SignIn("first"), gateway.SignIn("second")}
	for i := range pairCount {
		hook := newReceiver(t)
		register := func(role string) rt.Agent {
			return owners[i%len(owners)].Register(rt.JSON{
				"name":    fmt.Sprint(role, i),
				"webhook": rt.JSON{"url": hook.url, "auth": rt.JSON{"type": "hmac", "secret": "a secret for tests"}},
			})
		}
		l.pairs = append(l.pairs, pair{sender: register("Sender"), recipient: register("Recipient"), hook: hook})
	}
	return l
}

// start runs tasks until stop, which lets those under way finish.
func (l *load) start(clients int) (stop func()) {
	var (
		running  sync.WaitGroup
		stopping atomic.Bool
		numbers  atomic.Int64
	)
	for range clients {
		running.Go(func() {
			for !stopping.Load() {
				l.runRandomTask(int(numbers.Add(1)))
			}
		})
	}
	return func() {
		stopping.Store(true)
		running.Wait()
	}
}

// runRandomTask picks the task's pair and its fate from the seed and its number alone.
func (l *load) runRandomTask(number int) {
	random := rand.New(rand.NewPCG(l.seed, uint64(number)))
	p := l.pairs[random.IntN(pairCount)]
	end := fates[random.IntN(len(fates))]
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	if _, err := l.runTask(ctx, p, number, end); err != nil {
		l.complain("task %d: %v", number, err)
	}
}

// runTask creates a task and closes it as its fate says.
func (l *load) runTask(ctx context.Context, p pair, number int, end fate) (id string, err error) {
	created, err := l.call(ctx, p.sender, "create_task", rt.JSON{
		"to":                   p.recipient.Name,
		"title":                fmt.Sprint("Task ", number),
		"description":          "Say your number.",
		"result_schema":        rt.Raw(resultSchema),
		"remind_after_seconds": 0,
		"idempotency_key":      fmt.Sprint("task-", number),
	})
	id = created.Get("task.id").Str
	if id == "" {
		return "", errors.Join(err, fmt.Errorf("not created: %s", created))
	}
	l.mu.Lock()
	l.acknowledged[id] = nil
	l.mu.Unlock()

	complete := func(value any) error {
		result, _ := json.Marshal(rt.JSON{"number": value})
		return l.close(ctx, p.recipient, "complete_task", rt.JSON{"id": id, "result": rt.Raw(result)},
			closing{"done", string(result)})
	}
	abandon := func(agent rt.Agent, tool, reason string) error {
		return l.close(ctx, agent, tool, rt.JSON{"id": id, "reason": reason}, closing{"failed", reason})
	}
	defer l.closed.Add(1)
	switch end {
	case refusedFirst:
		answerErr := complete("no integer")
		failErr := abandon(p.recipient, "fail_task", gaveUp)
		return id, errors.Join(answerErr, failErr)
	case raced:
		errs := rt.Together(3, func(i int) error {
			if i == 2 {
				return abandon(p.sender, "cancel_task", withdrawn)
			}
			return complete(number + i)
		})
		return id, errors.Join(errs...)
	default:
		return id, complete(number)
	}
}

// The reasons given for failing a task, and for cancelling one.
const (
	gaveUp    = "gave up"
	withdrawn = "withdrawn"
)

// close records a success. A refusal is fine: another call, or a lost attempt of this one, may have closed the task.
func (l *load) close(ctx context.Context, agent rt.Agent, tool string, arguments rt.JSON, claimed closing) error {
	reply, err := l.call(ctx, agent, tool, arguments)
	if id := reply.Get("task.id").Str; id != "" {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.acknowledged[id] = append(l.acknowledged[id], claimed)
	}
	return err
}

// call repeats a tool call until it succeeds, or is refused for good.
func (l *load) call(ctx context.Context, agent rt.Agent, tool string, arguments rt.JSON) (gjson.Result, error) {
	body, _ := json.Marshal(rt.JSON{
		"jsonrpc": "2.0",
		"id":      1,
		"method":  "tools/call",
		"params":  rt.JSON{"name": tool, "arguments": arguments},
	})
	l.calls.Add(1)
	l.fileCalls.Add(1)
	for {
		reply, err := l.attempt(ctx, agent, string(body))
		if err == nil {
			return reply, nil
		}
		outOfTime := pause.For(ctx, retryPause) != nil
		if outOfTime {
			return gjson.Result{}, err
		}
		l.retries.Add(1)
	}
}

// attempt makes a call once. Its error is anything but a task, or one of the two refusals that this load can earn.
func (l *load) attempt(ctx context.Context, agent rt.Agent, body string) (gjson.Result, error) {
	l.gate.RLock()
	defer l.gate.RUnlock()
	envelope, err := l.balancer.post(ctx, agent.Key, body)
	reply := gjson.Parse(envelope.Get("result.content.0.text").Str)
	code := reply.Get("error").Str
	if err == nil && !reply.Get("task").Exists() && code != "result_schema_mismatch" && code != "task_closed" {
		err = errors.New(envelope.Raw)
	}
	if l.noRetries {
		l.unretriedCalls.Add(1)
		if err != nil {
			l.complain("a call failed during a rolling restart: %v", err)
		}
	}
	return reply, err
}

// forbidRetries says whether a failed attempt is a problem from now on.
func (l *load) forbidRetries(forbidden bool) {
	l.gate.Lock()
	defer l.gate.Unlock()
	l.noRetries = forbidden
}

func (l *load) complain(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.problems = append(l.problems, fmt.Sprintf(format, args...))
}

// loadSettings is what the load needs of every replica.
var loadSettings = rt.Settings{}

// upgraded is called once every replica is today's.
func (l *load) upgraded() {}
