package members

import (
	"context"
	"fmt"
	"time"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// maxNamesShown is how many things of one kind a preview or an audit entry names.
const maxNamesShown = 20

// holding is one kind of thing that a member makes or sets, and that ends when she goes or becomes a viewer.
type holding struct {
	// kind names it in the API and in the audit log.
	kind string
	// title and effect are for the person who decides.
	title  string
	effect string
	// list names the live things of this kind that she holds.
	list func(context.Context, holder) ([]string, error)
	// end ends them.
	end func(context.Context, *ending) error
}

// holder is a member whose things are read at one moment.
type holder struct {
	member
	db  *store.Queries
	now time.Time
}

// holdings is the one list of what a member holds. The preview shows it, and her going ends it, so the two agree.
// They are ended from the last to the first, because whose an agent is decides who holds its delivery.
var holdings = []holding{
	{
		kind:   "agents",
		title:  "Agents",
		effect: "They are revoked and their unfinished tasks fail, unless they are handed over.",
		list: func(ctx context.Context, h holder) ([]string, error) {
			return h.db.ListHeldAgents(ctx, h.ID)
		},
		end: endAgents,
	},
	{
		kind:   "keys",
		title:  "Agent keys",
		effect: "They are revoked. An agent that stays needs a new key.",
		list: func(ctx context.Context, h holder) ([]string, error) {
			return h.db.ListHeldKeys(ctx, h.ID)
		},
		end: func(ctx context.Context, e *ending) error {
			return e.db.RevokeHeldKeys(ctx, store.RevokeHeldKeysParams{MemberID: e.ID, Now: e.now})
		},
	},
	{
		kind:   "connections",
		title:  "Connected apps",
		effect: "They are disconnected, also from an agent that stays.",
		list: func(ctx context.Context, h holder) ([]string, error) {
			return h.db.ListHeldConnections(ctx, store.ListHeldConnectionsParams{MemberID: h.ID, Now: h.now})
		},
		end: func(ctx context.Context, e *ending) error {
			return e.db.DeleteHeldConnections(ctx, e.ID)
		},
	},
	{
		kind:   "deliveries",
		title:  "Webhooks and other deliveries",
		effect: "They are cleared. These agents get no wakes until someone sets their delivery again.",
		list: func(ctx context.Context, h holder) ([]string, error) {
			held := store.ListHeldDeliveriesParams{WorkspaceID: h.WorkspaceID, MemberID: h.ID}
			return h.db.ListHeldDeliveries(ctx, held)
		},
		end: clearDeliveries,
	},
	{
		kind:   "tokens",
		title:  "API tokens",
		effect: "They are revoked.",
		list: func(ctx context.Context, h holder) ([]string, error) {
			return h.db.ListHeldTokens(ctx, store.ListHeldTokensParams{MemberID: h.ID, Now: h.now})
		},
		end: func(ctx context.Context, e *ending) error {
			return e.db.RevokeHeldTokens(ctx, store.RevokeHeldTokensParams{MemberID: e.ID, Now: e.now})
		},
	},
	{
		kind:   "join_codes",
		title:  "Join codes",
		effect: "They are revoked.",
		list: func(ctx context.Context, h holder) ([]string, error) {
			return h.db.ListHeldJoinCodes(ctx, store.ListHeldJoinCodesParams{MemberID: h.ID, Now: h.now})
		},
		end: func(ctx context.Context, e *ending) error {
			return e.db.RevokeHeldJoinCodes(ctx, store.RevokeHeldJoinCodesParams{MemberID: e.ID, Now: e.now})
		},
	},
	{
		kind:   "watcher_keys",
		title:  "Watcher keys",
		effect: "They are revoked, and their watchers stop.",
		list: func(ctx context.Context, h holder) ([]string, error) {
			return h.db.ListHeldWatcherKeys(ctx, h.ID)
		},
		end: func(ctx context.Context, e *ending) error {
			return e.db.RevokeHeldWatcherKeys(ctx, store.RevokeHeldWatcherKeysParams{MemberID: e.ID, Now: e.now})
		},
	},
	{
		kind:   "invitations",
		title:  "Pending invitations",
		effect: "They are revoked.",
		list: func(ctx context.Context, h holder) ([]string, error) {
			return h.db.ListHeldInvitations(ctx, store.ListHeldInvitationsParams{MemberID: h.ID, Now: h.now})
		},
		end: func(ctx context.Context, e *ending) error {
			return e.endInvitationsBeyond(ctx, viewerName)
		},
	},
}

// ListHoldings returns what a member would lose by going, or by becoming a viewer. It leaves out the empty kinds.
func (s *Server) ListHoldings(
	ctx context.Context, req *authv1.ListHoldingsRequest,
) (*authv1.ListHoldingsResponse, error) {
	found, err := getManaged(ctx, s.Store.Queries, req.GetId())
	if err != nil {
		return nil, err
	}
	// A token with a lower role than its maker must not learn of her tokens and invitations this way.
	role, _ := permission.ParseRole(found.Role)
	if err := permission.RequireRole(principal.From(ctx), role); err != nil {
		return nil, fmt.Errorf("read what member %s holds: %w", found.ID, err)
	}
	held, err := holder{member: found, db: s.Store.Queries, now: s.Now()}.listAll(ctx)
	if err != nil {
		return nil, err
	}
	return &authv1.ListHoldingsResponse{Holdings: held}, nil
}

func (h holder) listAll(ctx context.Context) ([]*authv1.Holding, error) {
	var held []*authv1.Holding
	for _, kind := range holdings {
		names, err := kind.list(ctx, h)
		if err != nil {
			return nil, fmt.Errorf("list the %s of member %s: %w", kind.kind, h.ID, err)
		}
		if len(names) == 0 {
			continue
		}
		held = append(held, &authv1.Holding{
			Kind:   kind.kind,
			Title:  kind.title,
			Effect: kind.effect,
			Count:  int32(len(names)),
			Names:  names[:min(len(names), maxNamesShown)],
		})
	}
	return held, nil
}
