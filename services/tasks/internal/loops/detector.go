package loops

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/loop"
	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/idle"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

const (
	interval    = time.Second
	passTimeout = 10 * time.Second
	// settlingTime lets the sends with earlier ids commit, since the detector reads past each id only once.
	// A send that commits later is missed. That delays the noticing of its loop by one lap.
	settlingTime = 2 * time.Second
	pageSize     = 2000
)

// Detector reads every send and reports loops to auth. All that it knows comes from the rows, so each replica runs one,
// and a new one first reads the recent past.
type Detector struct {
	host  service.Host
	store *store.Store
	auth  authv1.LoopServiceClient

	tracer *tracer
	// afterID is the id of the last send that was followed.
	afterID atomic.Pointer[string]
	// unclaimed has each sender's latest pool tasks that have no recipient yet.
	unclaimed map[agent][]poolTask
	// unreported has the loops that auth has not heard of, by their keys.
	unreported map[string]*detectedLoop
}

func NewDetector(host service.Host, db *store.Store, auth authv1.LoopServiceClient) *Detector {
	detector := &Detector{
		host:       host,
		store:      db,
		auth:       auth,
		tracer:     newTracer(),
		unclaimed:  map[agent][]poolTask{},
		unreported: map[string]*detectedLoop{},
	}
	// Ids come from the machine's clock, whatever host.Now says.
	detector.afterID.Store(new(ids.FirstAt(time.Now().Add(-loop.MaxGap))))
	return detector
}

// LastFollowedID says how far the detector has read. It is safe to call while Run is running.
func (d *Detector) LastFollowedID() string { return *d.afterID.Load() }

// Run looks for loops until ctx ends. It logs only the first of a series of failures.
func (d *Detector) Run(ctx context.Context, gate *idle.Gate) {
	wasFailing := false
	for {
		rest := gate.Pause
		if wasFailing {
			// The gate does not know of a report that is still owed.
			rest = pause.For
		}
		if err := rest(ctx, interval); err != nil {
			return
		}
		err := d.pass(ctx)
		if err != nil && !wasFailing && ctx.Err() == nil {
			d.host.Log.Warn("cannot look for loops; trying on", "error", err)
		}
		wasFailing = err != nil
	}
}

// pass follows what has happened since the last pass, and reports the loops that it shows.
func (d *Detector) pass(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()

	// The time is taken before the claims are read, so a claim that came before a send is also seen before it.
	now := d.host.Now()
	if err := d.followClaims(ctx); err != nil {
		return err
	}
	if err := d.followSends(ctx, now.Add(-settlingTime)); err != nil {
		return err
	}
	d.tracer.dropStale(now)
	return d.reportAll(ctx)
}

// followSends follows, in order, each send before until that no pass has followed yet.
func (d *Detector) followSends(ctx context.Context, until time.Time) error {
	for {
		page, err := d.store.Shared.ListSends(ctx, store.ListSendsParams{
			AfterID:  d.LastFollowedID(),
			BeforeID: ids.FirstAt(until),
			MaxRows:  pageSize,
		})
		if err != nil {
			return fmt.Errorf("list the latest sends: %w", err)
		}
		for _, row := range page {
			d.follow(row)
			d.afterID.Store(new(row.ID))
		}
		if len(page) < pageSize {
			return nil
		}
	}
}

// follow carries the sender's trail on to the recipient. For an unclaimed pool task, the trail waits for the claim.
func (d *Detector) follow(row store.ListSendsRow) {
	oneSideIsDeleted := row.FromWorkspaceID == ids.Nil || row.ToWorkspaceID == ids.Nil
	// A person who passes work on has decided to, so no loop runs through her.
	hasPerson := directory.IsPerson(row.FromName) || directory.IsPerson(row.ToName)
	if oneSideIsDeleted || hasPerson {
		return
	}
	next := &send{
		from:      agent{id: row.FromAgentID, workspaceID: row.FromWorkspaceID},
		to:        agent{id: row.ToAgentID, workspaceID: row.ToWorkspaceID},
		at:        row.CreatedAt,
		isMessage: row.IsMessage,
	}
	extended := d.tracer.extend(next)
	if next.to.id == ids.Nil {
		d.awaitClaim(next.from, poolTask{id: row.ID, trail: extended})
		return
	}
	d.deliver(extended)
}

// deliver hands a trail to its recipient, and notes any loop that it shows for the next report.
func (d *Detector) deliver(arrived trail) {
	detected := d.tracer.deliver(arrived)
	if detected != nil {
		d.unreported[detected.key()] = detected
	}
}
