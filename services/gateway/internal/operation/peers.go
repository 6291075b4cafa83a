package operation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// PeersReply is a page of one list, in which the people follow the agents.
type PeersReply struct {
	Agents     []view.Peer   `json:"agents"`
	People     []view.Person `json:"people"`
	NextCursor *string       `json:"next_cursor"`
}

var ListPeers = declare(Operation{
	Method: authv1.AgentService_ListPeers_FullMethodName,
	Tool: Tool{
		Name: "list_agents",
		Description: "Your workspace's agents, then people you can ask. Choose agents by description and templates, " +
			"where accepts_you is true.",
		ReadOnly: true,
	},
	Inputs: []field.Input{cursor, pageBytes},
}, listPeers)

func listPeers(ctx context.Context, call *Call, req *authv1.ListPeersRequest) (PeersReply, error) {
	// Auth checks the arguments, so it is asked even when the cursor is past the agents.
	res, err := call.Agents.ListPeers(ctx, req)
	if err != nil {
		return PeersReply{}, err
	}
	lastPerson := ""
	if directory.IsPerson(req.GetCursor()) {
		lastPerson = req.GetCursor()
		res = &authv1.ListPeersResponse{}
	}
	call.markFailing(ctx, res.GetAgents()...)
	call.hideDeletedTemplates(ctx, res.GetAgents()...)

	var peers []any
	for _, agent := range res.GetAgents() {
		peers = append(peers, view.PeerOf(agent, principal.From(ctx).GetAgentId()))
	}
	if !res.GetMore() {
		people, err := call.People(ctx)
		if err != nil {
			return PeersReply{}, err
		}
		for _, person := range people {
			if person.Address > lastPerson {
				peers = append(peers, person)
			}
		}
	}
	return peersPage(peers, res.GetMore(), call.pageSize(req.PageBytes)), nil
}

// peersPage returns the peers that fit maxBytes. Each is a view.Peer or a view.Person.
func peersPage(peers []any, more bool, maxBytes int) PeersReply {
	asItIs := func(peer any) any { return peer }
	peers, next := view.Page(peers, more, maxBytes, asItIs, addressOfPeer)
	page := PeersReply{Agents: []view.Peer{}, People: []view.Person{}, NextCursor: next}
	for _, peer := range peers {
		switch peer := peer.(type) {
		case view.Peer:
			page.Agents = append(page.Agents, peer)
		case view.Person:
			page.People = append(page.People, peer)
		}
	}
	return page
}

func addressOfPeer(peer any) string {
	if person, isPerson := peer.(view.Person); isPerson {
		return person.Address
	}
	return peer.(view.Peer).Name
}

// People returns the members of the caller's workspace who can be asked, by address. Release 0.1.0's auth has none.
func (c *Call) People(ctx context.Context) ([]view.Person, error) {
	entries, err := c.Directory.People(ctx, principal.From(ctx).GetWorkspaceId())
	if err != nil && !IsFromOlderService(err) {
		return nil, fmt.Errorf("list the people: %w", err)
	}
	people := rpc.Map(entries, view.PersonOf)
	// A cursor is compared by its bytes, which is not how every database sorts.
	slices.SortFunc(people, func(a, b view.Person) int { return strings.Compare(a.Address, b.Address) })
	return people, nil
}
