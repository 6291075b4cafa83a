package rpc

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/replyslip-go/replyslip/pkg/budget"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/service"
)

const (
	// The queue absorbs a burst, such as all agents coming back after a restart.
	queuePerPlace = 16
	maxQueueTime  = 5 * time.Second
)

// gates bound the gRPC calls under way. A nil gate has no limit.
type gates struct {
	ordinary *budget.Budget
	// held is for the calls that wait for news or for a client's bytes, which would otherwise take every place.
	held *budget.Budget
}

func newGates(limits service.Common) gates {
	return gates{
		ordinary: newGate(limits.MaxCalls, queuePerPlace),
		held:     newGate(limits.MaxHeldCalls, 0),
	}
}

func newGate(places, queuePerPlace uint) *budget.Budget {
	if places == 0 {
		return nil
	}
	return budget.New(budget.Limits{
		Size:      int64(places),
		MaxQueued: int64(places * queuePerPlace),
		MaxWait:   maxQueueTime,
	})
}

func (g gates) measure(metrics prometheus.Registerer) {
	for class, gate := range map[string]*budget.Budget{"ordinary": g.ordinary, "held": g.held} {
		promauto.With(metrics).NewGaugeFunc(prometheus.GaugeOpts{
			Name:        "replyslip_calls_in_flight",
			Help:        "gRPC calls that have a place.",
			ConstLabels: prometheus.Labels{"class": class},
		}, func() float64 {
			if gate == nil {
				return 0
			}
			return float64(gate.Used())
		})
	}
}

// enter returns the function that gives the call's place back, or the overloaded refusal.
func (g gates) enter(ctx context.Context, method string) (leave func(), err error) {
	gate := g.gateOf(method)
	if gate == nil {
		return func() {}, nil
	}
	return gate.Take(ctx, budget.HolderOf(ctx), 1) //nolint:wrapcheck // a refusal, or the end of ctx
}

func (g gates) gateOf(method string) *budget.Budget {
	switch method {
	case tasksv1.TaskService_Wait_FullMethodName,
		tasksv1.TaskService_AwaitAddressedTask_FullMethodName,
		tasksv1.LedgerService_AwaitChange_FullMethodName,
		tasksv1.FileService_UploadFile_FullMethodName,
		tasksv1.FileService_DownloadFile_FullMethodName,
		wakesv1.LocalWakeService_PollWakes_FullMethodName:
		return g.held
	case grpc_health_v1.Health_Check_FullMethodName:
		return nil
	}
	return g.ordinary
}
