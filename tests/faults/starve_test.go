package faults

import (
	"context"
	"math/rand/v2"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/tests/proc"
)

// longestPause outlasts the drain delay, and the time that a check of readiness has.
const longestPause = 4 * time.Second

// starve runs so many busy processes, and pauses one replica after another, until stop.
func (c *cluster) starve(busy int) (stop func()) {
	ctx, cancel := context.WithCancel(c.t.Context())
	var running sync.WaitGroup
	for range busy {
		hog, err := proc.Start(proc.Command(c.home, nil, "sh", "-c", "while :; do :; done"), c.log)
		require.NoError(c.t, err)
		running.Go(func() {
			<-ctx.Done()
			hog.Signal(syscall.SIGKILL)
		})
	}
	if busy > 0 {
		running.Go(func() { c.pauseReplicas(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func (c *cluster) pauseReplicas(ctx context.Context) {
	for pause.For(ctx, rand.N(longestPause)) == nil {
		replicas := c.allReplicas()
		victim := replicas[rand.N(len(replicas))]
		length := rand.N(longestPause)
		c.note("%s at %s is paused for %s", victim.service, victim.host.address, length)
		victim.Notify(syscall.SIGSTOP)
		time.Sleep(length)
		victim.Notify(syscall.SIGCONT)
	}
}
