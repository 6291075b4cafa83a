package seaweed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"

	"github.com/replyslip-go/replyslip/pkg/service"
)

// SeaweedFS cannot choose its own ports, and listens on this address whichever other it is given.
const host = "127.0.0.1"

// The kernel gives out no port this low, so one that is free stays free until the server takes it.
const (
	lowestPort  = 22000
	highestPort = 23000
)

// portBlock is a run of ports for one server.
type portBlock struct {
	first int
	// claim is a locked file, which keeps other test runs out of the block. That includes runs in other network
	// namespaces, since the sockets in /tmp are named after the ports.
	claim *os.File
}

func claimPorts(ctx context.Context) (*portBlock, error) {
	count := 2 * len(parts)
	for port := lowestPort; port < highestPort; port += count {
		claim, err := lockFile(fmt.Sprintf("/tmp/replyslip-seaweedfs-%d.lock", port))
		if err != nil {
			continue
		}
		block := &portBlock{first: port, claim: claim}
		if areFree(ctx, block.first, count) {
			return block, nil
		}
		block.release()
	}
	return nil, errors.New("found no free ports for SeaweedFS")
}

// lockFile fails if another has the lock. Closing the file gives it up.
func lockFile(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return file, nil
}

func areFree(ctx context.Context, first, count int) bool {
	for port := first; port < first+count; port++ {
		listener, err := service.Listen(ctx, address(port))
		if err != nil {
			return false
		}
		listener.Close()
	}
	return true
}

func (b *portBlock) release() { b.claim.Close() }

func address(port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
