package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const defaultLease = 2 * time.Minute

// Handler works on one task, and returns nil once job.Complete has accepted its result. Typed makes one.
// Otherwise it returns a FailError, an AskError or a LaterError. Any other error is the worker's own, and no fault of
// the task. When ctx ends the task is no longer this worker's, and the handler must stop at once.
type Handler func(ctx context.Context, job *Job) error

// Worker works on one agent's open tasks and those of its pools: the most urgent first, and then the oldest.
// It holds a lease on each, so several workers can share an agent. It needs a Client and Handle.
type Worker struct {
	Client *Client
	Handle Handler
	// Concurrency is how many tasks it works on at once. The default is 1.
	Concurrency int
	// Lease is how long a task stays ours without a renewal. Only whole seconds count. The default is 2 minutes.
	Lease time.Duration
	// Once stops when no task is left.
	Once bool
	// KeepGoing backs off after setbacks in a row, and outlasts the worker's own errors.
	KeepGoing bool
	// Finish may be nil. Once it is closed, the worker takes no more tasks, and ends when its jobs have.
	Finish <-chan struct{}
	// OnOldRelay may be nil. It is called before each look for a task on a relay of 0.1.0, which gives no lease on an
	// agent's own tasks. Its error ends the worker.
	OnOldRelay func() error
	// Logf may be nil. It gets a line for each task's start and end, and for each retry, perhaps several at once.
	Logf func(format string, args ...any)
}

// Run works until ctx ends. It then stops its jobs, gives their tasks back, and returns nil.
// After an error it lets the other jobs finish. Nothing that it has started outlives it.
func (w *Worker) Run(ctx context.Context) error {
	if w.Client == nil || w.Handle == nil {
		return errors.New("a worker needs its Client and Handle")
	}
	if w.Lease != 0 && w.Lease < time.Second {
		return fmt.Errorf("a worker's Lease must be at least 1s, not %v", w.Lease)
	}
	r := &run{
		Worker:  w.withDefaults(),
		news:    newNews(),
		running: map[*Job]bool{},
		ended:   make(chan *Job),
	}
	err := r.untilStopped(ctx)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Being stopped is no failure.
	}
	return err
}

func (w *Worker) withDefaults() *Worker {
	filled := *w
	// The worker tries again by its own rules, which know when a lease ends.
	filled.Client = w.Client.withoutRetries()
	filled.Concurrency = max(w.Concurrency, 1)
	filled.Lease = cmp.Or(w.Lease, defaultLease)
	if w.Logf == nil {
		filled.Logf = func(string, ...any) {}
	}
	return &filled
}

// run is the state of one Run. Jobs use only its Worker, news and ended, so the rest needs no lock.
type run struct {
	*Worker
	news    *news
	claims  claims
	backoff backoff
	running map[*Job]bool
	ended   chan *Job
}

// errFinishing is why a loop takes no more tasks after Finish.
var errFinishing = errors.New("finishing")

func (r *run) untilStopped(ctx context.Context) error {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	taking, stopTaking := context.WithCancelCause(ctx)
	defer stopTaking(nil)
	helpers.Go(func() { stopTaking(r.watchNews(ctx)) })
	helpers.Go(func() {
		select {
		case <-r.Finish:
			stopTaking(errFinishing)
		case <-taking.Done():
		}
	})

	err := r.takeTasks(ctx, taking)
	if errors.Is(err, errFinishing) {
		err = nil
	}
	if len(r.running) > 0 && ctx.Err() == nil {
		r.Logf("taking no more tasks, and waiting for %d to finish", len(r.running))
	}
	for len(r.running) > 0 {
		jobErr := r.noteEnd(<-r.ended)
		if err == nil {
			err = jobErr
		}
	}
	return err
}

// takeTasks starts a job whenever there is a task and room for it, until taking ends. The jobs last as long as ctx.
func (r *run) takeTasks(ctx, taking context.Context) error {
	for taking.Err() == nil {
		var (
			news     <-chan struct{}
			restOver <-chan time.Time
		)
		rest := time.Until(r.backoff.restUntil)
		switch {
		case rest > 0 && r.Once:
			return fmt.Errorf("stopped after %s", r.backoff.why())
		case rest > 0:
			restOver = time.After(rest)
		case len(r.running) < r.backoff.room(r.Concurrency):
			// This comes before the claim, so that a task which arrives during the claim ends the wait.
			news = r.news.next()
			job, err := r.claimWhileAway(ctx, taking)
			if err != nil {
				return err
			}
			if job != nil {
				r.start(ctx, job)
				continue
			}
			if r.Once && len(r.running) == 0 {
				return nil
			}
		}

		select {
		case job := <-r.ended:
			if err := r.noteEnd(job); err != nil {
				return err
			}
		case <-news:
		case <-restOver:
		case <-taking.Done():
		}
	}
	return context.Cause(taking)
}

// start works on a claimed task in the background.
func (r *run) start(ctx context.Context, job *Job) {
	// The relay may give us a task again before its earlier job has learnt that it has lost it.
	earlier := r.jobsFor(job.id)
	for _, lost := range earlier {
		lost.stop(errLeaseLost)
	}
	job.worker = r.Worker
	job.news = r.news
	job.delay = r.backoff.delayFor(job.id)
	job.untilStopped = ctx
	job.done = make(chan struct{})
	var held context.Context
	held, job.stop = context.WithCancelCause(ctx)
	r.running[job] = true
	go func() {
		job.outcome = job.work(held, earlier)
		close(job.done)
		r.ended <- job
	}()
}

func (r *run) jobsFor(id string) []*Job {
	var jobs []*Job
	for job := range r.running {
		if job.id == id {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// noteEnd frees a job's place, and learns from its outcome. It returns an error if the loop cannot go on.
func (r *run) noteEnd(job *Job) error {
	delete(r.running, job)
	failure, failed := errors.AsType[*FailError](job.outcome)
	_, asked := errors.AsType[*AskError](job.outcome)
	_, later := errors.AsType[*LaterError](job.outcome)
	switch {
	case whyLost(job.outcome) != "", job.untilStopped.Err() != nil:
		// That says nothing of the handler's health.
	case failed && failure.Retryable:
		r.noteSetback(job)
	case job.outcome == nil, failed, asked:
		r.backoff.recover(job.id)
	case later, r.outlasts(job.outcome):
		// A task that is put off again may itself be the cause, and must not keep the worker from the others.
		isFirstTime := r.backoff.putOff(job.id, time.Now())
		if isFirstTime {
			r.noteSetback(job)
		}
	default:
		return job.outcome
	}
	return nil //nolint:nilerr // The other outcomes end a job, and not the loop.
}

func (r *run) noteSetback(job *Job) {
	if !r.KeepGoing {
		return
	}
	rest := r.backoff.setBack(job.outcome, time.Now())
	if rest > 0 && !r.Once {
		r.Logf("taking no task for %v, after %s", rest, r.backoff.why())
	}
}

// outlasts reports whether the loop goes on after an error of the worker's own. No wait mends a revoked key.
func (w *Worker) outlasts(err error) bool {
	return w.KeepGoing && StatusOf(err) != http.StatusUnauthorized
}

// retryWhileAway repeats call through temporary failures, and logs each.
func (w *Worker) retryWhileAway(ctx context.Context, call func() error) error {
	logFailure := func(err error) { w.Logf("%v; trying again", err) }
	return Retry(ctx, logFailure, func() error { return w.excuseProxy(call()) })
}

// excuseProxy makes a reply that is no relay's a temporary failure, if the loop keeps going.
// Some proxies answer 404 while the relay behind them restarts.
func (w *Worker) excuseProxy(err error) error {
	foreign, isForeign := errors.AsType[*NotRelayError](err)
	// No wait makes a request smaller.
	if isForeign && w.KeepGoing && foreign.Status != http.StatusRequestEntityTooLarge {
		return w.Client.unreachable(err)
	}
	return err
}
