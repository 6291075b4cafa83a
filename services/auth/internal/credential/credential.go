// Package credential makes the secrets that callers show, and says whom each proves.
//
// Each kind of credential is one file here, which calls declare. No handler knows which kind its caller showed:
// it gets a principal, and pkg/permission has already said that this principal may call it.
package credential

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// Kind is one kind of credential.
type Kind struct {
	// mark starts every secret of this kind. It may be empty.
	mark string
	// proves is the kind of caller that holds such a secret.
	proves principal.Kind
	// find returns the holders of the live credentials among those asked about.
	find func(context.Context, query) (holdersByHash, error)
}

// query asks about some secrets of one kind.
type query struct {
	db     *store.Store
	now    time.Time
	hashes [][]byte
	// isUse is false when nobody has shown the secrets again, so their times of last use stay.
	isUse bool
	// recipients and sawAgent are as in Shown, with a recipient for each hash or none at all.
	recipients []string
	sawAgent   func(*store.AuthAgent)
}

// holdersByHash is keyed by the bytes of a secret's hash.
type holdersByHash map[string]*principal.Principal

// declared has the kinds with longer marks first, so that a kind without a mark is tried last.
var declared []Kind

// declare makes Checker recognise a kind of credential.
func declare(kind Kind) Kind {
	declared = append(declared, kind)
	slices.SortStableFunc(declared, func(a, b Kind) int { return cmp.Compare(len(b.mark), len(a.mark)) })
	return kind
}

// Checker finds who holds a secret.
type Checker struct {
	Store *store.Store
	Now   func() time.Time
}

// Shown is secrets that callers showed where one kind of caller is expected.
type Shown struct {
	As      principal.Kind
	Secrets []string
	// Renewal is true when a service only keeps its answers fresh, which is no use of the credentials.
	Renewal bool
	// Recipients may name, for each of an agent's secrets, another agent of its workspace to read in the same query.
	Recipients []string
	// SawAgent, if set, is called with each holder's own agent, and with the recipients that were read.
	SawAgent func(*store.AuthAgent)
}

// Holders returns the holder of each secret, in their order. It is nil for a secret that is unknown, expired or
// revoked, or that proves another kind of caller.
func (c Checker) Holders(ctx context.Context, shown Shown) ([]*principal.Principal, error) {
	holders := make([]*principal.Principal, len(shown.Secrets))
	for _, kind := range declared {
		if kind.proves != shown.As {
			continue
		}
		if err := c.fillIn(ctx, holders, kind, shown); err != nil {
			return nil, err
		}
	}
	return holders, nil
}

// HolderOfHash returns the holder of the live credential whose secret has this hash, or nil.
// A hash is no secret, so the caller must know from elsewhere that its credential was once shown.
func (c Checker) HolderOfHash(ctx context.Context, as principal.Kind, hash []byte) (*principal.Principal, error) {
	asked := query{db: c.Store, now: c.Now(), hashes: [][]byte{hash}, isUse: true}
	for _, kind := range declared {
		if kind.proves != as {
			continue
		}
		found, err := kind.find(ctx, asked)
		if err != nil || len(found) > 0 {
			return found[string(hash)], err
		}
	}
	return nil, nil
}

// fillIn sets the holders of the secrets that are live credentials of one kind. It leaves those already found.
func (c Checker) fillIn(ctx context.Context, holders []*principal.Principal, kind Kind, shown Shown) error {
	var positions []int
	asked := query{db: c.Store, now: c.Now(), isUse: !shown.Renewal, sawAgent: shown.SawAgent}
	for position, secret := range shown.Secrets {
		if holders[position] != nil || !strings.HasPrefix(secret, kind.mark) {
			continue
		}
		positions = append(positions, position)
		asked.hashes = append(asked.hashes, Hash(secret))
		if shown.Recipients != nil {
			asked.recipients = append(asked.recipients, shown.Recipients[position])
		}
	}
	if len(positions) == 0 {
		return nil
	}

	found, err := kind.find(ctx, asked)
	if err != nil {
		return err
	}
	for i, position := range positions {
		holders[position] = found[string(asked.hashes[i])]
	}
	return nil
}
