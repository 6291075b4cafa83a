// Package disk refuses new work while the database's disk is nearly full.
// That leaves room to finish and delete the old.
package disk

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/replyslip-go/replyslip/pkg/diskspace"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/pause"
)

const (
	mib = 1 << 20
	// The default minimum is one part in minFreeParts of the disk, up to maxDefaultMinFree.
	// It must exceed what the write-ahead log can still grow by, and what localpg's reserve sets free.
	minFreeParts      = 4
	maxDefaultMinFree = 1024 * mib

	// measureInterval is short because callers can write tens of megabytes in a second.
	measureInterval = 100 * time.Millisecond
)

var errDiskFull = fault.Unavailable.New("disk_full",
	"The relay's disk is nearly full, so it takes no new work, and nothing was stored. "+
		"Reading, answering and deleting still work. The relay's operator must free space on that disk or enlarge it.")

// Config is the guard's settings.
type Config struct {
	DatabaseDir string  `env:"REPLYSLIP_DATABASE_DIR" doc:"A folder on the disk that holds the database. While that disk is nearly full, new tasks, messages and files are refused. serve sets it for its own Postgres."`
	MinFreeMiB  *uint32 `env:"REPLYSLIP_MIN_FREE_MIB" doc:"That disk is nearly full below this many free MiB. Default: 1024, or a quarter of the disk if that is less. 0 means never."`
}

// Guard knows whether the disk is nearly full. Without a DatabaseDir it refuses nothing.
type Guard struct {
	config  Config
	log     *slog.Logger
	measure func(dir string) (diskspace.Space, error)

	freeBytes atomic.Int64
	refusing  atomic.Bool
}

// NewGuard measures the disk once, so that Check is right from the first call.
func NewGuard(config Config, log *slog.Logger, metrics prometheus.Registerer) (*Guard, error) {
	guard := &Guard{config: config, log: log, measure: diskspace.Of}
	if config.DatabaseDir == "" {
		return guard, nil
	}
	if err := guard.update(); err != nil {
		return nil, fmt.Errorf("REPLYSLIP_DATABASE_DIR: %w", err)
	}
	guard.registerMetrics(metrics)
	return guard, nil
}

// Check returns the disk_full refusal while the disk is nearly full. It costs nothing and never blocks.
func (g *Guard) Check() error {
	if g.refusing.Load() {
		return errDiskFull
	}
	return nil
}

// Run keeps Check up to date until ctx ends.
func (g *Guard) Run(ctx context.Context) {
	if g.config.DatabaseDir == "" {
		return
	}
	wasFailing := false
	for {
		if err := pause.For(ctx, measureInterval); err != nil {
			return
		}
		err := g.update()
		if err != nil && !wasFailing {
			g.log.Warn("cannot measure the database's disk; its last state stands", "error", err)
		}
		wasFailing = err != nil
	}
}

// update measures the disk, and starts or stops refusing if the free space has crossed a limit.
func (g *Guard) update() error {
	space, err := g.measure(g.config.DatabaseDir)
	if err != nil {
		return err
	}
	g.freeBytes.Store(space.Free)

	minFree := g.minFree(space)
	// The margin keeps a disk that hovers at the minimum from changing state at every look.
	resumeAt := minFree + minFree/10
	switch {
	case !g.refusing.Load() && space.Free < minFree:
		g.refusing.Store(true)
		neededMiB := (resumeAt + mib - 1) / mib
		g.log.Error("the database's disk is nearly full, so new tasks and messages are refused; "+
			"free space on it, enlarge it, or lower REPLYSLIP_MIN_FREE_MIB (docs/reference/database.md)",
			"dir", g.config.DatabaseDir, "free_mib", space.Free/mib, "needed_mib", neededMiB)
	case g.refusing.Load() && space.Free >= resumeAt:
		g.refusing.Store(false)
		g.log.Info("the database's disk has room again", "dir", g.config.DatabaseDir, "free_mib", space.Free/mib)
	}
	return nil
}

// minFree returns the free bytes below which the disk is nearly full.
func (g *Guard) minFree(space diskspace.Space) int64 {
	if g.config.MinFreeMiB != nil {
		return int64(*g.config.MinFreeMiB) * mib
	}
	return min(space.Total/minFreeParts, maxDefaultMinFree)
}

func (g *Guard) registerMetrics(metrics prometheus.Registerer) {
	promauto.With(metrics).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "replyslip_disk_free_bytes",
		Help: "Free space on the disk that holds the database.",
	}, func() float64 {
		return float64(g.freeBytes.Load())
	})
	promauto.With(metrics).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "replyslip_disk_refusing",
		Help: "1 while new work is refused because that disk is nearly full, and otherwise 0.",
	}, func() float64 {
		if g.refusing.Load() {
			return 1
		}
		return 0
	})
}
