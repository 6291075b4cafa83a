// Package seaweed runs SeaweedFS on loopback, as a real S3 server for tests and benchmarks.
package seaweed

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/tests/proc"
)

const (
	bucket    = "files"
	accessKey = "access-key-for-tests"
	// It has the signs that Amazon's secret keys have.
	secretKey = "secret/key+for-tests"

	identities = `{"identities": [{
		"name": "relay",
		"credentials": [{"accessKey": "` + accessKey + `", "secretKey": "` + secretKey + `"}],
		"actions": ["Read:` + bucket + `", "Write:` + bucket + `", "List:` + bucket + `"]
	}]}`
)

// parts are the servers in the one process. Each has a port for HTTP and one for gRPC.
var parts = []string{"master", "volume", "filer", "s3"}

// Server is a running SeaweedFS with one bucket.
type Server struct {
	dir     string
	ports   *portBlock
	process *proc.Process
}

// Program returns the path of SeaweedFS's program, or an error that says how to get it.
func Program() (string, error) {
	program := cmp.Or(os.Getenv("SEAWEEDFS"), filepath.Join(proc.Root(), "bin", "seaweedfs", "bin", "weed"))
	if _, err := os.Stat(program); err != nil {
		return "", fmt.Errorf("install SeaweedFS as .ci/run does, or set SEAWEEDFS to the path of weed: %w", err)
	}
	return program, nil
}

// Start returns once the bucket takes objects.
func Start(ctx context.Context) (*Server, error) {
	program, err := Program()
	if err != nil {
		return nil, err
	}
	ports, err := claimPorts(ctx)
	if err != nil {
		return nil, err
	}
	server := &Server{ports: ports}
	if err := server.start(ctx, program); err != nil {
		server.Stop()
		return nil, err
	}
	return server, nil
}

func (s *Server) start(ctx context.Context, program string) (err error) {
	s.dir, err = os.MkdirTemp("", "replyslip-s3-")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.dir, "identities.json"), []byte(identities), 0o600); err != nil {
		return err
	}
	s.process, err = proc.Start(proc.Command(s.dir, nil, program, s.arguments()...), &proc.Transcript{})
	if err != nil {
		return fmt.Errorf("run SeaweedFS: %w", err)
	}

	if err := s.awaitReady(ctx); err != nil {
		return fmt.Errorf("%w\nthe output of SeaweedFS:\n%s", err, s.process.Output)
	}
	return nil
}

func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, proc.Patience)
	defer cancel()
	// The first write makes the bucket and a volume. Version 4.18 then holds up all others until it has run for 15 s,
	// and no setting shortens that. The second write waits it out, so that no test has to.
	for _, name := range []string{"first", "second"} {
		if err := await(ctx, http.MethodPut, s.origin("filer")+"/buckets/"+bucket+"/"+name); err != nil {
			return err
		}
	}
	return await(ctx, http.MethodGet, s.origin("s3")+"/status")
}

func (s *Server) arguments() []string {
	arguments := []string{
		"server", "-s3", "-dir=" + s.dir, "-ip=" + host, "-ip.bind=" + host,
		"-master.telemetry=false",
		// A lone master holds no election.
		"-master.peers=none",
		// By default a nearly full disk makes the volumes read-only, and there are too few for a second collection.
		"-volume.minFreeSpace=0", "-volume.max=100",
		"-s3.config=identities.json", "-s3.port.iceberg=0",
		"-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
	}
	for _, part := range parts {
		arguments = append(arguments,
			fmt.Sprintf("-%s.port=%d", part, s.httpPort(part)),
			fmt.Sprintf("-%s.port.grpc=%d", part, s.grpcPort(part)))
	}
	return arguments
}

func (s *Server) httpPort(part string) int { return s.ports.first + 2*slices.Index(parts, part) }

func (s *Server) grpcPort(part string) int { return s.httpPort(part) + 1 }

func (s *Server) origin(part string) string { return "http://" + address(s.httpPort(part)) }

// await repeats a request until it succeeds.
func await(ctx context.Context, method, url string) error {
	for !succeeds(ctx, method, url) {
		if err := pause.For(ctx, 50*time.Millisecond); err != nil {
			return fmt.Errorf("wait for %s: %w", url, err)
		}
	}
	return nil
}

func succeeds(ctx context.Context, method, url string) bool {
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader("ready"))
	if err != nil {
		return false
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return false
	}
	res.Body.Close()
	return res.StatusCode < http.StatusMultipleChoices
}

// FilesURL returns the bucket as a value for REPLYSLIP_FILES_URL.
func (s *Server) FilesURL() string { return filesURL(s.origin("s3")) }

func filesURL(origin string) string {
	return fmt.Sprintf("s3://%s:%s@%s/relay?endpoint=%s", accessKey, secretKey, bucket, origin)
}

// socketPath is where a part also listens for gRPC. No flag moves these sockets into the server's folder.
func socketPath(part string, grpcPort int) string {
	return fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, grpcPort)
}

// Stop ends the server, and deletes all that it has stored.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.Signal(syscall.SIGKILL)
		for _, part := range parts {
			os.Remove(socketPath(part, s.grpcPort(part)))
		}
	}
	os.RemoveAll(s.dir)
	s.ports.release()
}
