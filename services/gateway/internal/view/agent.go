package view

import (
	"strings"

	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
)

type Agent struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description *string  `json:"description"`
	CreatedAt   Time     `json:"created_at" null:"never"`
	RevokedAt   Time     `json:"revoked_at"`
	Shared      bool     `json:"shared"`
	Delivery    Delivery `json:"delivery"`
	Pools       []string `json:"pools"`
	// Templates names the kinds of task that the agent does.
	Templates []string `json:"templates"`
	// AcceptsFrom is null for an agent that accepts anyone in the workspace.
	AcceptsFrom *[]string `json:"accepts_from"`
	// Member is the member whose agent it is.
	Member *MemberRef `json:"member"`
	Brakes
}

// MemberRef names a member, without her address.
type MemberRef struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// MemberRefOf returns nil for what auth 0.1.0 has sent, since that names no member.
func MemberRefOf(member *authv1.MemberRef) *MemberRef {
	if member == nil {
		return nil
	}
	return &MemberRef{ID: member.GetId(), Name: member.GetName()}
}

// Brakes are what limits an agent's sending.
type Brakes struct {
	Paused       bool   `json:"paused"`
	DailySendCap *int32 `json:"daily_send_cap"`
}

func brakesOf(agent *authv1.Agent) Brakes {
	return Brakes{Paused: agent.GetPaused(), DailySendCap: agent.DailySendCap}
}

func acceptsFromOf(agent *authv1.Agent) *[]string {
	if agent.GetAcceptsFrom() == nil {
		return nil
	}
	return new(List(agent.GetAcceptsFrom().GetEntries()))
}

func AgentOf(agent *authv1.Agent) Agent {
	return Agent{
		ID:          agent.GetId(),
		Name:        agent.GetName(),
		Description: agent.Description,
		CreatedAt:   timeOf(agent.GetCreatedAt()),
		RevokedAt:   timeOf(agent.GetRevokedAt()),
		Shared:      agent.GetShared(),
		Delivery:    DeliveryOf(agent.GetDelivery()),
		Pools:       List(agent.GetPools()),
		Templates:   List(agent.GetTemplates()),
		AcceptsFrom: acceptsFromOf(agent),
		Member:      MemberRefOf(agent.GetMember()),
		Brakes:      brakesOf(agent),
	}
}

type Presence struct {
	WatcherLastSeenAt Time   `json:"watcher_last_seen_at"`
	WatcherOnline     bool   `json:"watcher_online"`
	LastSeenAt        Time   `json:"last_seen_at"`
	Reachability      string `json:"reachability" oneof:"Reachability"`
	WakeTrouble
}

// WakeTrouble is what keeps wakes from an agent. It is empty when nothing is known to.
type WakeTrouble struct {
	WakeError         string `json:"wake_error,omitempty"`
	WakeFailedAt      Time   `json:"wake_failed_at,omitempty"`
	WatcherKeyRevoked bool   `json:"watcher_key_revoked,omitempty"`
}

func wakeTroubleOf(agent *authv1.Agent) WakeTrouble {
	return WakeTrouble{
		WakeError:         agent.GetWakeError(),
		WakeFailedAt:      timeOf(agent.GetWakeFailedAt()),
		WatcherKeyRevoked: agent.GetWatcherKeyRevoked(),
	}
}

func presenceOf(agent *authv1.Agent) Presence {
	return Presence{
		WatcherLastSeenAt: timeOf(agent.GetWatcherLastSeenAt()),
		WatcherOnline:     agent.GetWatcherOnline(),
		LastSeenAt:        timeOf(agent.GetLastSeenAt()),
		Reachability:      agent.GetReachability(),
		WakeTrouble:       wakeTroubleOf(agent),
	}
}

// AgentDetail is an agent asked for by id.
type AgentDetail struct {
	Agent
	Presence
	// CappedUntil is when an agent that has used up its daily cap can send again.
	CappedUntil Time `json:"capped_until"`
}

func AgentDetailOf(agent *authv1.Agent) AgentDetail {
	return AgentDetail{Agent: AgentOf(agent), Presence: presenceOf(agent)}
}

// ListedAgent is an agent in a person's list.
type ListedAgent struct {
	AgentDetail
	LastDeliveredAt Time    `json:"last_delivered_at"`
	LastFailedAt    Time    `json:"last_failed_at"`
	LastError       *string `json:"last_error"`
	// RetryingError is the last error of a wake that is still being tried.
	RetryingError *string `json:"retrying_error"`
}

// ListedAgentOf takes nil for an agent that has had no wakes.
func ListedAgentOf(agent *authv1.Agent, wakes *wakesv1.WakeSummary) ListedAgent {
	if wakes == nil {
		return ListedAgent{AgentDetail: AgentDetailOf(agent)}
	}
	return ListedAgent{
		AgentDetail:     AgentDetailOf(agent),
		LastDeliveredAt: timeOf(wakes.GetLastDeliveredAt()),
		LastFailedAt:    timeOf(wakes.GetLastFailedAt()),
		LastError:       wakes.LastError,
		RetryingError:   wakes.RetryingError,
	}
}

// Peer is an agent as the other agents of its workspace see it.
type Peer struct {
	ID            string   `json:"id" compact:"never"`
	Name          string   `json:"name"`
	Description   *string  `json:"description"`
	Templates     []string `json:"templates,omitempty"`
	Delivery      string   `json:"delivery"`
	Shared        bool     `json:"shared"`
	CreatedAt     Time     `json:"created_at" null:"never" compact:"never"`
	You           bool     `json:"you"`
	AcceptsYou    bool     `json:"accepts_you"`
	WatcherOnline *bool    `json:"watcher_online,omitempty"`
	Pools         []string `json:"pools"`
	Paused        bool     `json:"paused"`
	LastSeenAt    Time     `json:"last_seen_at"`
	Reachability  string   `json:"reachability"`
	WakeTrouble
}

func PeerOf(agent *authv1.Agent, callerID string) Peer {
	peer := Peer{
		ID:           agent.GetId(),
		Name:         agent.GetName(),
		Description:  agent.Description,
		Templates:    agent.GetTemplates(),
		Delivery:     modeOf(agent.GetDelivery()),
		Shared:       agent.GetShared(),
		CreatedAt:    timeOf(agent.GetCreatedAt()),
		You:          agent.GetId() == callerID,
		AcceptsYou:   agent.GetId() != callerID && !agent.GetRefusesCaller(),
		Pools:        List(agent.GetPools()),
		Paused:       agent.GetPaused(),
		LastSeenAt:   timeOf(agent.GetLastSeenAt()),
		Reachability: agent.GetReachability(),
		WakeTrouble:  wakeTroubleOf(agent),
	}
	if agent.GetDelivery().GetMode() == directory.ModeLocal {
		peer.WatcherOnline = new(agent.GetWatcherOnline())
	}
	return peer
}

// Self is an agent as it sees itself.
type Self struct {
	Name            string       `json:"name"`
	ID              string       `json:"id"`
	WorkspaceName   string       `json:"workspace_name"`
	WorkspaceHandle *string      `json:"workspace_handle"`
	Shared          bool         `json:"shared"`
	Delivery        SelfDelivery `json:"delivery"`
	Pools           []string     `json:"pools"`
	AcceptsFrom     *[]string    `json:"accepts_from"`
	Work            *Work        `json:"work"`
	Brakes
	Presence
	Plan
}

type SelfDelivery struct {
	Mode   string `json:"mode"`
	Host   string `json:"host,omitempty"`
	Driver string `json:"driver,omitempty"`
	Target string `json:"target,omitempty"`
	Pacing
}

func selfDeliveryOf(delivery *authv1.Delivery) SelfDelivery {
	_, host, _ := strings.Cut(delivery.GetOrigin(), "://")
	return SelfDelivery{
		Mode:   modeOf(delivery),
		Host:   host,
		Driver: delivery.GetDriver(),
		Target: delivery.GetTarget(),
		Pacing: pacingOf(delivery),
	}
}

func SelfOf(agent *authv1.Agent, workspace *authv1.Workspace, usage *tasksv1.GetUsageResponse) Self {
	return Self{
		Name:            agent.GetName(),
		ID:              agent.GetId(),
		WorkspaceName:   workspace.GetName(),
		WorkspaceHandle: workspace.Handle,
		Shared:          agent.GetShared(),
		Delivery:        selfDeliveryOf(agent.GetDelivery()),
		Pools:           List(agent.GetPools()),
		AcceptsFrom:     acceptsFromOf(agent),
		Brakes:          brakesOf(agent),
		Presence:        presenceOf(agent),
		Work:            WorkOf(usage.GetWork()),
		Plan:            PlanOf(workspace, usage),
	}
}
