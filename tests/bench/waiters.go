package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replyslip-go/replyslip/pkg/input"
)

// arrivalGap is the time between two agents' first calls, over all the processes.
const arrivalGap = time.Millisecond

var waiters = flag.String("waiters", "",
	"only hold the waits of agents, given as 'URL FIRST END STEP'; the case waits starts such processes")

// waiterLoad is the processes whose agents wait. One process may not be allowed enough open files for them all.
type waiterLoad struct {
	renewals atomic.Int64
	stop     func()
}

// Write counts the processes' output, which is one byte for each wait that has ended.
func (l *waiterLoad) Write(ended []byte) (int, error) {
	l.renewals.Add(int64(len(ended)))
	return len(ended), nil
}

// startWaiters starts one process for each gateway. A call that fails or is refused ends the case.
func (b *bench) startWaiters(count int, gateways []string) *waiterLoad {
	self, err := os.Executable()
	b.check(err)
	ctx, cancel := context.WithCancel(b.ctx)
	var running sync.WaitGroup
	load := &waiterLoad{stop: func() {
		cancel()
		running.Wait()
	}}
	b.atEnd(load.stop)

	for i, url := range gateways {
		cmd := exec.CommandContext(ctx, self, "-waiters", fmt.Sprintf("%s %d %d %d", url, i, count, len(gateways)))
		cmd.Stdout = load
		cmd.Stderr = os.Stderr
		running.Go(func() {
			err := cmd.Run()
			if ctx.Err() == nil {
				b.fail(errors.Join(errors.New("the waiting agents have stopped"), err))
			}
		})
	}
	return load
}

// runWaiters has each agent of -waiters call wait again and again, until a call fails.
func runWaiters(ctx context.Context) error {
	var (
		url              string
		first, end, step int
	)
	if _, err := fmt.Sscan(*waiters, &url, &first, &end, &step); err != nil {
		return fmt.Errorf("read -waiters: %w", err)
	}
	b := &bench{idle: map[string][]*connection{}}
	b.ctx, b.fail = context.WithCancelCause(ctx)
	home := &workspace{bench: b, url: url}
	began := time.Now()
	for i := first; i < end; i += step {
		waiter := &agent{workspace: home, key: waiterKey(i)}
		time.AfterFunc(time.Until(began.Add(arrivalGap*time.Duration(i))), func() {
			// The first waits differ in length, so that the renewals come evenly, as those of unrelated agents do.
			waiter.call("wait", fmt.Sprintf(`{"timeout_seconds":%d}`, 1+i/step%input.MaxWaitSeconds))
			for {
				fmt.Print(".")
				waiter.call("wait", "{}")
			}
		})
	}
	<-b.ctx.Done()
	return context.Cause(b.ctx)
}
