package seaweed

import (
	"context"
	"errors"
	"net"
	"strconv"

	"github.com/replyslip-go/replyslip/pkg/service"
)

// SeaweedFS cannot choose its own ports, and listens on this address whichever other it is given.
const host = "127.0.0.1"

// The kernel gives out no port this low, so one that is free stays free until the server takes it.
const (
	lowestPort  = 21000
	highestPort = 22000
)

// portBlock is a run of ports for one server.
type portBlock struct {
	first int
	// claim listens on the port before the block, which keeps other test runs out of it.
	claim net.Listener
}

func claimPorts(ctx context.Context, count int) (*portBlock, error) {
	for port := lowestPort; port < highestPort; port += count + 1 {
		claim, err := service.Listen(ctx, address(port))
		if err != nil {
			continue
		}
		block := &portBlock{first: port + 1, claim: claim}
		if areFree(ctx, block.first, count) {
			return block, nil
		}
		block.release()
	}
	return nil, errors.New("found no free ports for SeaweedFS")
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
