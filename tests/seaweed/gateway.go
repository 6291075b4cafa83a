package seaweed

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"syscall"

	"github.com/replyslip-go/replyslip/tests/proc"
)

// Gateway is a second S3 server for a Server's bucket, in a process of its own.
// A test can kill it and have it back at once, where the whole of SeaweedFS would need 15 s.
type Gateway struct {
	server  *Server
	ports   *portBlock
	process *proc.Process
}

// StartGateway returns once the gateway answers.
func (s *Server) StartGateway(ctx context.Context) (*Gateway, error) {
	ports, err := claimPorts(ctx)
	if err != nil {
		return nil, err
	}
	gateway := &Gateway{server: s, ports: ports}
	if err := gateway.Restart(ctx); err != nil {
		gateway.Stop()
		return nil, err
	}
	return gateway, nil
}

// Restart starts a gateway that was killed, at the same address.
func (g *Gateway) Restart(ctx context.Context) error {
	program, err := Program()
	if err != nil {
		return err
	}
	cmd := proc.Command(g.server.dir, nil, program, "s3", "-ip.bind="+host,
		fmt.Sprintf("-filer=%s.%d", address(g.server.httpPort("filer")), g.server.grpcPort("filer")),
		fmt.Sprintf("-port=%d", g.ports.first),
		fmt.Sprintf("-port.grpc=%d", g.ports.first+1),
		"-config=identities.json", "-port.iceberg=0", "-localSocket=gateway.sock")
	g.process, err = proc.Start(cmd, &proc.Transcript{})
	if err != nil {
		return fmt.Errorf("run SeaweedFS's gateway: %w", err)
	}

	ctx, cancel := context.WithTimeout(ctx, proc.Patience)
	defer cancel()
	if err := await(ctx, http.MethodGet, g.origin()+"/status"); err != nil {
		return fmt.Errorf("%w\nthe output of SeaweedFS's gateway:\n%s", err, g.process.Output)
	}
	return nil
}

func (g *Gateway) origin() string { return "http://" + address(g.ports.first) }

// FilesURL returns the bucket, as this gateway serves it, as a value for REPLYSLIP_FILES_URL.
func (g *Gateway) FilesURL() string { return filesURL(g.origin()) }

// Kill ends the process, and keeps its ports for Restart.
func (g *Gateway) Kill() {
	if g.process != nil {
		g.process.Signal(syscall.SIGKILL)
		os.Remove(socketPath("s3", g.ports.first+1))
	}
}

// Stop ends the gateway for good.
func (g *Gateway) Stop() {
	g.Kill()
	g.ports.release()
}
