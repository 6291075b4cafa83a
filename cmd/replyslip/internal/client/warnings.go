package client

import "context"

type warnKey struct{}

// OnWarning returns a context whose calls pass each warning of their replies to warn, perhaps several at once.
func OnWarning(ctx context.Context, warn func(sentence string)) context.Context {
	return context.WithValue(ctx, warnKey{}, warn)
}

// reportWarning passes a warning on, if anyone listens.
func reportWarning(ctx context.Context, sentence string) {
	warn, listening := ctx.Value(warnKey{}).(func(string))
	if listening {
		warn(sentence)
	}
}
