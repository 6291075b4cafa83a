// Package files takes uploads, serves downloads, and deletes the files that nothing needs any more.
//
// A file is a row, and its bytes are in a store. The row is written before the bytes and deleted after them, so the
// sweeper finds whatever a crash leaves. No database connection is held while a client is waited for.
package files

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/replyslip-go/replyslip/pkg/budget"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/filestore"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

// Config is the settings of files.
type Config struct {
	MaxFileBytes ByteLimit     `env:"REPLYSLIP_MAX_FILE_BYTES" envDefault:"104857600" doc:"The size of the largest file that may be uploaded, in bytes. The default is 100 MiB."`
	FilesURL     filestore.URL `env:"REPLYSLIP_FILES_URL" doc:"Puts new files in an object store: s3://ACCESS_KEY:SECRET_KEY@BUCKET/PREFIX. Add ?endpoint=https://HOST for a server other than Amazon S3, and region=NAME if need be. In place of the keys, credentials=role uses the AWS role of the pod or instance. Unset, files go to Postgres, where older ones stay either way."`
}

// ByteLimit is the size of the largest file.
type ByteLimit int64

const (
	defaultByteLimit ByteLimit = 100 << 20
	// More could hardly arrive within a transfer's time.
	highestByteLimit ByteLimit = 10 << 30
)

func (l *ByteLimit) UnmarshalText(text []byte) error {
	amount, err := strconv.ParseInt(string(text), 10, 64)
	*l = ByteLimit(amount)
	if err != nil || *l < 1 || *l > highestByteLimit {
		return fmt.Errorf("must be a whole number of bytes from 1 to %d, without a unit", highestByteLimit)
	}
	return nil
}

// Bytes returns the limit. A Config that was filled in by hand may have 0, which stands for the default.
func (l ByteLimit) Bytes() int64 { return int64(cmp.Or(l, defaultByteLimit)) }

// Service implements the gRPC service. Any number of replicas can run it.
type Service struct {
	tasksv1.UnimplementedFileServiceServer
	service.Host
	Config
	DB *store.Store
	// The first store takes new files. The others still have older ones.
	Stores    []filestore.Store
	Disk      interface{ Check() error }
	Transfers *budget.Budget
	Counts    Metrics

	// Tests shorten these. 0 stands for the default.
	stallTimeout, yieldAfter time.Duration
}
