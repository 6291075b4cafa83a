package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// signalEcho is how long one Ctrl-C may take to arrive twice: from the terminal, and from a launcher that passes it on.
const signalEcho = time.Second

// untilSecondSignal returns a context that outlasts first, which the first signal ends, and that the next one ends.
func untilSecondSignal(first context.Context, onFirst func()) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(first))
	signals := make(chan os.Signal, 1)
	// A hang-up can be the first, but is never the second: nobody is asking to hurry.
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case <-first.Done():
		case <-ctx.Done():
			return
		}
		echoesUntil := time.Now().Add(signalEcho)
		onFirst()
		for {
			select {
			case received := <-signals:
				if received != syscall.SIGHUP && time.Now().After(echoesUntil) {
					cancel()
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	// From then on, one more signal ends the process as it would any other.
	context.AfterFunc(ctx, func() { time.AfterFunc(signalEcho, func() { signal.Stop(signals) }) })
	return ctx, cancel
}
