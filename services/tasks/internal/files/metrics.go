package files

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// What a store is asked to do.
const (
	storePut    = "put"
	storeRead   = "read"
	storeDelete = "delete"
)

// Metrics counts what the calls' own metrics do not show.
type Metrics struct {
	uploadedBytes, downloadedBytes prometheus.Counter
	swept                          prometheus.Counter
	storeFailures                  *prometheus.CounterVec
}

// NewMetrics registers the series.
func NewMetrics(metrics prometheus.Registerer) Metrics {
	register := promauto.With(metrics)
	moved := register.NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_file_bytes_total",
		Help: "Bytes of files that were received or sent, also in transfers that failed.",
	}, []string{"direction"})
	storeFailures := register.NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_file_store_failures_total",
		Help: "Times that the store of files has failed to put, read or delete.",
	}, []string{"operation"})
	// Each counter starts at zero, so that its first event shows as an increase.
	for _, operation := range []string{storePut, storeRead, storeDelete} {
		storeFailures.WithLabelValues(operation)
	}
	return Metrics{
		uploadedBytes:   moved.WithLabelValues("upload"),
		downloadedBytes: moved.WithLabelValues("download"),
		storeFailures:   storeFailures,
		swept: register.NewCounter(prometheus.CounterOpts{
			Name: "replyslip_files_swept_total",
			Help: "Times that the sweeper has deleted a file's bytes.",
		}),
	}
}
