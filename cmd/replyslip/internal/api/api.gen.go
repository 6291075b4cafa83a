// Code generated from the gateway's operations by make generate. DO NOT EDIT.

// Package api has the input and the reply of each tool and route.
//
// The types are for reading replies: null and a missing member both give the zero value, and times stay text.
package api

import "encoding/json"

// Operation says how to ask the relay for one thing.
type Operation[Input, Reply any] struct {
	// Tool is empty if there is none.
	Tool string
	// Verb and Path are empty if there is no route. Path is below /api/v1, and each {name} in it is one of the inputs.
	Verb string
	Path string
	// InQuery says that the route takes its other inputs in the query, and not as a JSON body.
	InQuery bool
}

// Warned is part of every reply.
type Warned struct {
	Warnings []string `json:"warnings,omitempty"`
}

var RequestCodeOp = Operation[RequestCodeInput, CodeRequestedReply]{
	Verb: "POST",
	Path: "/auth/request-code",
}

var VerifyCodeOp = Operation[VerifyCodeInput, AccountReply]{
	Verb: "POST",
	Path: "/auth/verify-code",
}

var LogoutOp = Operation[LogoutInput, OKReply]{
	Verb: "POST",
	Path: "/auth/logout",
}

var GetMeOp = Operation[GetMeInput, MeReply]{
	Verb: "GET",
	Path: "/auth/me",
}

var UpdateMeOp = Operation[UpdateMeInput, MeReply]{
	Verb: "PATCH",
	Path: "/auth/me",
}

var SwitchWorkspaceOp = Operation[SwitchWorkspaceInput, SwitchedReply]{
	Verb: "POST",
	Path: "/auth/switch",
}

var CreateWorkspaceOp = Operation[CreateWorkspaceInput, WorkspaceReply]{
	Verb: "POST",
	Path: "/workspaces",
}

var UpdateWorkspaceOp = Operation[UpdateWorkspaceInput, WorkspaceReply]{
	Verb: "PATCH",
	Path: "/workspaces/current",
}

var GetSignInMethodsOp = Operation[GetSignInMethodsInput, SignInMethodsReply]{
	Verb: "GET",
	Path: "/auth/methods",
}

var RequestTerminalSignInOp = Operation[RequestTerminalSignInInput, TerminalRequest]{
	Verb: "POST",
	Path: "/auth/terminal",
}

var ClaimTerminalSignInOp = Operation[ClaimTerminalSignInInput, TerminalClaimedReply]{
	Verb: "POST",
	Path: "/auth/terminal/claim",
}

var ListSessionsOp = Operation[ListSessionsInput, SessionsReply]{
	Verb: "GET",
	Path: "/sessions",
}

var RevokeSessionOp = Operation[RevokeSessionInput, OKReply]{
	Verb: "POST",
	Path: "/sessions/{id}/revoke",
}

var RevokeOtherSessionsOp = Operation[RevokeOtherSessionsInput, RevokedSessionsReply]{
	Verb: "POST",
	Path: "/sessions/revoke-others",
}

var GetNotificationsOp = Operation[GetNotificationsInput, NotificationsReply]{
	Verb: "GET",
	Path: "/auth/me/notifications",
}

var SetNotificationsOp = Operation[SetNotificationsInput, NotificationsReply]{
	Verb: "PUT",
	Path: "/auth/me/notifications",
}

var TestNotificationsOp = Operation[TestNotificationsInput, WakesReply]{
	Verb: "POST",
	Path: "/auth/me/notifications/test",
}

var ListNotificationsOp = Operation[ListNotificationsInput, WakesReply]{
	Verb: "GET",
	Path: "/auth/me/notifications/recent",
}

var CreateTokenOp = Operation[CreateTokenInput, NewTokenReply]{
	Verb: "POST",
	Path: "/tokens",
}

var ListTokensOp = Operation[ListTokensInput, TokensReply]{
	Verb: "GET",
	Path: "/tokens",
}

var RevokeTokenOp = Operation[RevokeTokenInput, TokenReply]{
	Verb: "POST",
	Path: "/tokens/{id}/revoke",
}

var ListMembersOp = Operation[ListMembersInput, MembersReply]{
	Verb: "GET",
	Path: "/members",
}

var ListHoldingsOp = Operation[ListHoldingsInput, HoldingsReply]{
	Verb: "GET",
	Path: "/members/{id}/holdings",
}

var UpdateMemberOp = Operation[UpdateMemberInput, MemberReply]{
	Verb: "PATCH",
	Path: "/members/{id}",
}

var RemoveMemberOp = Operation[RemoveMemberInput, OKReply]{
	Verb:    "DELETE",
	Path:    "/members/{id}",
	InQuery: true,
}

var CreateInvitationOp = Operation[CreateInvitationInput, InvitationReply]{
	Verb: "POST",
	Path: "/invitations",
}

var ListInvitationsOp = Operation[ListInvitationsInput, InvitationsReply]{
	Verb: "GET",
	Path: "/invitations",
}

var RevokeInvitationOp = Operation[RevokeInvitationInput, OKReply]{
	Verb: "DELETE",
	Path: "/invitations/{id}",
}

var AcceptInvitationOp = Operation[AcceptInvitationInput, AcceptedReply]{
	Verb: "POST",
	Path: "/invitations/{id}/accept",
}

var DeclineInvitationOp = Operation[DeclineInvitationInput, OKReply]{
	Verb: "POST",
	Path: "/invitations/{id}/decline",
}

var CreateJoinCodeOp = Operation[CreateJoinCodeInput, JoinCodeReply]{
	Verb: "POST",
	Path: "/join-codes",
}

var ListJoinCodesOp = Operation[ListJoinCodesInput, JoinCodesReply]{
	Verb: "GET",
	Path: "/join-codes",
}

var RevokeJoinCodeOp = Operation[RevokeJoinCodeInput, JoinCodeReply]{
	Verb: "POST",
	Path: "/join-codes/{id}/revoke",
}

var RotateJoinCodeOp = Operation[RotateJoinCodeInput, JoinCodeReply]{
	Verb: "POST",
	Path: "/join-codes/{id}/rotate",
}

var RegisterAgentOp = Operation[RegisterAgentInput, RegisteredReply]{
	Verb: "POST",
	Path: "/agents/register",
}

var GetSelfOp = Operation[GetSelfInput, Self]{
	Tool: "whoami",
}

var ListPeersOp = Operation[ListPeersInput, PeersReply]{
	Tool: "list_agents",
}

var CreateAgentOp = Operation[CreateAgentInput, AgentReply]{
	Verb: "POST",
	Path: "/agents",
}

var ListAgentsOp = Operation[ListAgentsInput, AgentsReply]{
	Verb:    "GET",
	Path:    "/agents",
	InQuery: true,
}

var GetAgentOp = Operation[GetAgentInput, AgentDetailReply]{
	Verb: "GET",
	Path: "/agents/{id}",
}

var SetBrakesOp = Operation[SetBrakesInput, AgentReply]{
	Verb: "PATCH",
	Path: "/agents/{id}",
}

var SetPoolsOp = Operation[SetPoolsInput, AgentReply]{
	Verb: "PUT",
	Path: "/agents/{id}/pools",
}

var RevokeAgentOp = Operation[RevokeAgentInput, AgentReply]{
	Verb: "POST",
	Path: "/agents/{id}/revoke",
}

var CreateKeyOp = Operation[CreateKeyInput, NewKeyReply]{
	Verb: "POST",
	Path: "/agents/{id}/keys",
}

var ListKeysOp = Operation[ListKeysInput, KeysReply]{
	Verb: "GET",
	Path: "/agents/{id}/keys",
}

var RevokeKeyOp = Operation[RevokeKeyInput, KeyReply]{
	Verb: "POST",
	Path: "/agents/{id}/keys/{key_id}/revoke",
}

var ListConnectionsOp = Operation[ListConnectionsInput, ConnectionsReply]{
	Verb: "GET",
	Path: "/agents/{id}/connections",
}

var DisconnectOp = Operation[DisconnectInput, ConnectionReply]{
	Verb: "DELETE",
	Path: "/agents/{id}/connections/{connection_id}",
}

var GetDeliveryOp = Operation[GetDeliveryInput, DeliveryReply]{
	Verb: "GET",
	Path: "/agents/{id}/delivery",
}

var SetDeliveryOp = Operation[SetDeliveryInput, AgentReply]{
	Verb: "PUT",
	Path: "/agents/{id}/delivery",
}

var TestWakeOp = Operation[TestWakeInput, TestWake]{
	Verb: "POST",
	Path: "/agents/{id}/test-wake",
}

var ListWakesOp = Operation[ListWakesInput, WakesReply]{
	Verb: "GET",
	Path: "/agents/{id}/wakes",
}

var GetWakeOp = Operation[GetWakeInput, WakeReply]{
	Verb: "GET",
	Path: "/agents/{id}/wakes/{wake_id}",
}

var RetryWakeOp = Operation[RetryWakeInput, WakeReply]{
	Verb: "POST",
	Path: "/agents/{id}/wakes/{wake_id}/retry",
}

var SendWakeOp = Operation[SendWakeInput, WakeReply]{
	Verb: "POST",
	Path: "/agents/{id}/wakes/{wake_id}/send",
}

var CreateTaskOp = Operation[CreateTaskInput, SentTaskReply]{
	Tool: "create_task",
	Verb: "POST",
	Path: "/tasks",
}

var CreateTaskGroupOp = Operation[CreateTaskGroupInput, SentGroupReply]{
	Tool: "create_task_group",
}

var WaitOp = Operation[WaitInput, WaitReply]{
	Tool: "wait",
}

var ListTasksOp = Operation[ListTasksInput, TasksReply]{
	Tool: "list_tasks",
}

var GetTaskOp = Operation[GetTaskInput, ReadTaskReply]{
	Tool: "get_task",
}

var ClaimTaskOp = Operation[ClaimTaskInput, ClaimedReply]{
	Tool: "claim_task",
}

var ReportProgressOp = Operation[ReportProgressInput, ReportedReply]{
	Tool: "report_progress",
}

var CompleteTaskOp = Operation[CompleteTaskInput, CompletedReply]{
	Tool: "complete_task",
	Verb: "POST",
	Path: "/tasks/{id}/complete",
}

var AskOp = Operation[AskInput, TaskReply]{
	Tool: "ask",
	Verb: "POST",
	Path: "/tasks/{id}/ask",
}

var FailTaskOp = Operation[FailTaskInput, FailedReply]{
	Tool: "fail_task",
	Verb: "POST",
	Path: "/tasks/{id}/fail",
}

var AnswerTaskOp = Operation[AnswerTaskInput, TaskReply]{
	Tool: "answer_task",
	Verb: "POST",
	Path: "/tasks/{id}/answer",
}

var CancelTaskOp = Operation[CancelTaskInput, TaskReply]{
	Tool: "cancel_task",
	Verb: "POST",
	Path: "/tasks/{id}/cancel",
}

var SendMessageOp = Operation[SendMessageInput, SentMessageReply]{
	Tool: "send_message",
	Verb: "POST",
	Path: "/tasks/{task_id}/messages",
}

var ListMessagesOp = Operation[ListMessagesInput, MessagesReply]{
	Tool: "list_messages",
}

var DeleteReadMessagesOp = Operation[DeleteReadMessagesInput, DeletedReply]{
	Verb: "DELETE",
	Path: "/messages",
}

var GetFileOp = Operation[GetFileInput, FileReply]{
	Verb: "GET",
	Path: "/files/{id}",
}

var PutFileOp = Operation[PutFileInput, PutFileReply]{
	Tool: "put_file",
}

var ReadFileOp = Operation[ReadFileInput, ReadFileReply]{
	Tool: "read_file",
}

var ListInboxOp = Operation[ListInboxInput, InboxReply]{
	Verb:    "GET",
	Path:    "/inbox",
	InQuery: true,
}

var CountInboxOp = Operation[CountInboxInput, InboxCountReply]{
	Verb: "GET",
	Path: "/inbox/count",
}

var MarkTaskReadOp = Operation[MarkTaskReadInput, OKReply]{
	Verb: "POST",
	Path: "/tasks/{id}/read",
}

var DismissMessageOp = Operation[DismissMessageInput, OKReply]{
	Verb: "POST",
	Path: "/inbox/messages/{id}/dismiss",
}

var ListWorkspaceTasksOp = Operation[ListWorkspaceTasksInput, TasksReply]{
	Verb:    "GET",
	Path:    "/tasks",
	InQuery: true,
}

var GetWorkspaceTaskOp = Operation[GetWorkspaceTaskInput, TaskStory]{
	Verb:    "GET",
	Path:    "/tasks/{id}",
	InQuery: true,
}

var DeleteTaskOp = Operation[DeleteTaskInput, DeletedReply]{
	Verb: "DELETE",
	Path: "/tasks/{id}",
}

var GetActivityOp = Operation[GetActivityInput, Activity]{
	Verb:    "GET",
	Path:    "/activity",
	InQuery: true,
}

var ListLoopsOp = Operation[ListLoopsInput, LoopsReply]{
	Verb: "GET",
	Path: "/loops",
}

var PauseLoopOp = Operation[PauseLoopInput, OKReply]{
	Verb: "POST",
	Path: "/loops/{id}/pause",
}

var DismissLoopOp = Operation[DismissLoopInput, OKReply]{
	Verb: "POST",
	Path: "/loops/{id}/dismiss",
}

var SaveTemplateOp = Operation[SaveTemplateInput, TemplateReply]{
	Tool: "save_template",
	Verb: "POST",
	Path: "/templates",
}

var ListTemplatesOp = Operation[ListTemplatesInput, TemplatesReply]{
	Tool:    "list_templates",
	Verb:    "GET",
	Path:    "/templates",
	InQuery: true,
}

var GetTemplateOp = Operation[GetTemplateInput, TemplateReply]{
	Verb: "GET",
	Path: "/templates/{name}",
}

var DeleteTemplateOp = Operation[DeleteTemplateInput, OKReply]{
	Verb: "DELETE",
	Path: "/templates/{name}",
}

var CreateScheduleOp = Operation[CreateScheduleInput, ScheduleReply]{
	Verb: "POST",
	Path: "/schedules",
}

var ListSchedulesOp = Operation[ListSchedulesInput, SchedulesReply]{
	Verb: "GET",
	Path: "/schedules",
}

var GetScheduleOp = Operation[GetScheduleInput, ScheduleWithRunsReply]{
	Verb: "GET",
	Path: "/schedules/{id}",
}

var UpdateScheduleOp = Operation[UpdateScheduleInput, ScheduleReply]{
	Verb: "PATCH",
	Path: "/schedules/{id}",
}

var DeleteScheduleOp = Operation[DeleteScheduleInput, OKReply]{
	Verb: "DELETE",
	Path: "/schedules/{id}",
}

var RunScheduleOp = Operation[RunScheduleInput, ScheduledTaskReply]{
	Verb: "POST",
	Path: "/schedules/{id}/run",
}

var PreviewScheduleOp = Operation[PreviewScheduleInput, TimingReply]{
	Verb:    "GET",
	Path:    "/schedule-preview",
	InQuery: true,
}

var GetAgentCardOp = Operation[GetAgentCardInput, CardReply]{
	Tool: "get_agent_card",
}

var SetHandleOp = Operation[SetHandleInput, WorkspaceReply]{
	Tool: "set_workspace_handle",
}

var SetSharingOp = Operation[SetSharingInput, AgentReply]{
	Tool: "set_agent_sharing",
	Verb: "PUT",
	Path: "/agents/{id}/sharing",
}

var ListOffersOp = Operation[ListOffersInput, OffersReply]{
	Verb: "GET",
	Path: "/agents/{id}/offers",
}

var CreateOfferOp = Operation[CreateOfferInput, OfferReply]{
	Verb: "POST",
	Path: "/agents/{id}/offers",
}

var UpdateOfferOp = Operation[UpdateOfferInput, OfferReply]{
	Verb: "PATCH",
	Path: "/agents/{id}/offers/{offer_id}",
}

var UpsertOfferOp = Operation[UpsertOfferInput, UpsertedOfferReply]{
	Tool: "upsert_offer",
}

var DeleteOfferOp = Operation[DeleteOfferInput, OKReply]{
	Tool: "delete_offer",
	Verb: "DELETE",
	Path: "/agents/{id}/offers/{offer_id}",
}

var ListPendingSharesOp = Operation[ListPendingSharesInput, SharesReply]{
	Verb: "GET",
	Path: "/shares/pending",
}

var ListSharesOp = Operation[ListSharesInput, SharesReply]{
	Verb: "GET",
	Path: "/agents/{id}/shares",
}

var ListGuestSharesOp = Operation[ListGuestSharesInput, SharesPageReply]{
	Tool: "list_guest_shares",
}

var InviteGuestOp = Operation[InviteGuestInput, ShareReply]{
	Tool: "invite_guest",
	Verb: "POST",
	Path: "/agents/{id}/shares",
}

var UpdateShareOp = Operation[UpdateShareInput, ShareReply]{
	Verb: "PATCH",
	Path: "/agents/{id}/shares/{share_id}",
}

var ApproveShareOp = Operation[ApproveShareInput, ShareReply]{
	Verb: "POST",
	Path: "/agents/{id}/shares/{share_id}/approve",
}

var RevokeShareOp = Operation[RevokeShareInput, RevokedShare]{
	Tool: "revoke_guest",
	Verb: "POST",
	Path: "/agents/{id}/shares/{share_id}/revoke",
}

var ListReceivedSharesOp = Operation[ListReceivedSharesInput, ReceivedSharesReply]{
	Verb:    "GET",
	Path:    "/shares/received",
	InQuery: true,
}

var CreateWatcherKeyOp = Operation[CreateWatcherKeyInput, NewWatcherKeyReply]{
	Verb: "POST",
	Path: "/watcher-keys",
}

var ListWatcherKeysOp = Operation[ListWatcherKeysInput, WatcherKeysReply]{
	Verb: "GET",
	Path: "/watcher-keys",
}

var RevokeWatcherKeyOp = Operation[RevokeWatcherKeyInput, WatcherKeyReply]{
	Verb: "POST",
	Path: "/watcher-keys/{id}/revoke",
}

var PollWakesOp = Operation[PollWakesInput, PolledReply]{
	Verb:    "POST",
	Path:    "/watcher/poll",
	InQuery: true,
}

var AckWakesOp = Operation[AckWakesInput, AckedReply]{
	Verb: "POST",
	Path: "/watcher/ack",
}

var ListAuditEntriesOp = Operation[ListAuditEntriesInput, AuditReply]{
	Verb:    "GET",
	Path:    "/audit",
	InQuery: true,
}

type A2AIDs struct {
	ContextID string `json:"context_id"`
	MessageID string `json:"message_id"`
}

type AcceptInvitationInput struct {
	ID string `json:"id,omitzero"`
}

type AcceptedReply struct {
	Workspace Workspace `json:"workspace"`
	Member    Teammate  `json:"member"`
	Warned
}

type AccountReply struct {
	User      User      `json:"user"`
	Workspace Workspace `json:"workspace"`
	Warned
}

type AckWakesInput struct {
	WakeIDs  []string        `json:"wake_ids,omitzero"`
	Deferred []DeferredInput `json:"deferred,omitzero"`
	Failed   []FailedInput   `json:"failed,omitzero"`
}

type AckedReply struct {
	Acked int32 `json:"acked"`
	Warned
}

type Activity struct {
	Range               string        `json:"range"`
	Periods             []Period      `json:"periods"`
	Sampled             int32         `json:"sampled"`
	MedianAnswerSeconds float64       `json:"median_answer_seconds"`
	P90AnswerSeconds    float64       `json:"p90_answer_seconds"`
	AnswerTimes         []AnswerTimes `json:"answer_times"`
	Links               []Link        `json:"links"`
	Senders             []Total       `json:"senders"`
	Recipients          []Total       `json:"recipients"`
	Warned
}

type Agent struct {
	ID           string     `json:"id"`
	Name         string     `json:"name"`
	Description  string     `json:"description"`
	CreatedAt    string     `json:"created_at"`
	RevokedAt    string     `json:"revoked_at"`
	Shared       bool       `json:"shared"`
	Delivery     Delivery   `json:"delivery"`
	Pools        []string   `json:"pools"`
	Templates    []string   `json:"templates"`
	AcceptsFrom  []string   `json:"accepts_from"`
	Member       *MemberRef `json:"member"`
	Paused       bool       `json:"paused"`
	DailySendCap int32      `json:"daily_send_cap"`
}

type AgentDetail struct {
	ID                string     `json:"id"`
	Name              string     `json:"name"`
	Description       string     `json:"description"`
	CreatedAt         string     `json:"created_at"`
	RevokedAt         string     `json:"revoked_at"`
	Shared            bool       `json:"shared"`
	Delivery          Delivery   `json:"delivery"`
	Pools             []string   `json:"pools"`
	Templates         []string   `json:"templates"`
	AcceptsFrom       []string   `json:"accepts_from"`
	Member            *MemberRef `json:"member"`
	Paused            bool       `json:"paused"`
	DailySendCap      int32      `json:"daily_send_cap"`
	WatcherLastSeenAt string     `json:"watcher_last_seen_at"`
	WatcherOnline     bool       `json:"watcher_online"`
	LastSeenAt        string     `json:"last_seen_at"`
	Reachability      string     `json:"reachability"`
	WakeError         string     `json:"wake_error"`
	WakeFailedAt      string     `json:"wake_failed_at"`
	WatcherKeyRevoked bool       `json:"watcher_key_revoked"`
	CappedUntil       string     `json:"capped_until"`
}

type AgentDetailReply struct {
	Agent AgentDetail `json:"agent"`
	Warned
}

type AgentReply struct {
	Agent Agent `json:"agent"`
	Warned
}

type AgentsReply struct {
	Agents     []ListedAgent `json:"agents"`
	NextCursor string        `json:"next_cursor"`
	Warned
}

type Answer struct {
	Question   string `json:"question"`
	AskedBy    string `json:"asked_by"`
	Answer     string `json:"answer"`
	AskedAt    string `json:"asked_at"`
	AnsweredAt string `json:"answered_at"`
	ByPerson   bool   `json:"by_person"`
}

type AnswerTaskInput struct {
	ID       string `json:"id,omitzero"`
	Answer   string `json:"answer,omitzero"`
	Question string `json:"question,omitzero"`
}

type AnswerTimes struct {
	UnderSeconds int32 `json:"under_seconds"`
	Tasks        int32 `json:"tasks"`
}

type ApproveShareInput struct {
	ID        string `json:"id,omitzero"`
	ShareID   string `json:"share_id,omitzero"`
	UpdatedAt string `json:"updated_at,omitzero"`
}

type AskInput struct {
	ID       string `json:"id,omitzero"`
	Question string `json:"question,omitzero"`
	LeaseID  string `json:"lease_id,omitzero"`
}

type Attempt struct {
	At      string `json:"at"`
	Outcome string `json:"outcome"`
	Detail  string `json:"detail"`
}

type AuditActor struct {
	Kind  string      `json:"kind"`
	ID    string      `json:"id"`
	Name  string      `json:"name"`
	Maker *AuditParty `json:"maker"`
}

type AuditEntry struct {
	ID      string          `json:"id"`
	At      string          `json:"at"`
	Actor   AuditActor      `json:"actor"`
	Action  string          `json:"action"`
	Target  AuditParty      `json:"target"`
	Details json.RawMessage `json:"details"`
	IP      string          `json:"ip"`
	Summary string          `json:"summary"`
}

type AuditParty struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
}

type AuditReply struct {
	Entries    []AuditEntry `json:"entries"`
	NextCursor string       `json:"next_cursor"`
	Warned
}

type AuthInput struct {
	Type     string            `json:"type,omitzero"`
	Token    string            `json:"token,omitzero"`
	Secret   string            `json:"secret,omitzero"`
	Headers  map[string]string `json:"headers,omitzero"`
	Username string            `json:"username,omitzero"`
	Password string            `json:"password,omitzero"`
}

type CancelTaskInput struct {
	ID     string `json:"id,omitzero"`
	Reason string `json:"reason,omitzero"`
}

type Card struct {
	Address     string      `json:"address"`
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Offers      []CardOffer `json:"offers"`
}

type CardOffer struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	ResultSchema json.RawMessage `json:"result_schema"`
	InputSchema  json.RawMessage `json:"input_schema"`
	ExpectFiles  []string        `json:"expect_files"`
	AcceptsFiles bool            `json:"accepts_files"`
}

type CardReply struct {
	Card       Card   `json:"card"`
	NextCursor string `json:"next_cursor"`
	Warned
}

type ClaimTaskInput struct {
	ID           string `json:"id,omitzero"`
	LeaseID      string `json:"lease_id,omitzero"`
	LeaseSeconds *int   `json:"lease_seconds,omitzero"`
	Any          *bool  `json:"any,omitzero"`
	Release      *bool  `json:"release,omitzero"`
	DelaySeconds *int   `json:"delay_seconds,omitzero"`
}

type ClaimTerminalSignInInput struct {
	Secret string `json:"secret,omitzero"`
}

type ClaimedReply struct {
	Task    *Task  `json:"task"`
	LeaseID string `json:"lease_id"`
	Warned
}

type Closer struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
	Via  string `json:"via"`
}

type CodeRequestedReply struct {
	OK      bool   `json:"ok"`
	Message string `json:"message"`
	Logged  bool   `json:"logged"`
	Warned
}

type CompleteTaskInput struct {
	ID         string          `json:"id,omitzero"`
	Result     json.RawMessage `json:"result,omitzero"`
	ResultJSON string          `json:"result_json,omitzero"`
	Files      []string        `json:"files,omitzero"`
	LeaseID    string          `json:"lease_id,omitzero"`
}

type CompletedReply struct {
	Task     Task `json:"task"`
	Replayed bool `json:"replayed"`
	Warned
}

type Connection struct {
	ID          string      `json:"id"`
	AgentID     string      `json:"agent_id"`
	Client      OAuthClient `json:"client"`
	Destination string      `json:"destination"`
	Member      *MemberRef  `json:"member"`
	CreatedAt   string      `json:"created_at"`
	LastUsedAt  string      `json:"last_used_at"`
	ExpiresAt   string      `json:"expires_at"`
}

type ConnectionReply struct {
	Connection Connection `json:"connection"`
	Warned
}

type ConnectionsReply struct {
	Connections []Connection `json:"connections"`
	Warned
}

type CountInboxInput struct {
}

type CreateAgentInput struct {
	Name        string `json:"name,omitzero"`
	Description string `json:"description,omitzero"`
}

type CreateInvitationInput struct {
	Email string `json:"email,omitzero"`
	Role  string `json:"role,omitzero"`
}

type CreateJoinCodeInput struct {
	ExpiresInHours *int `json:"expires_in_hours,omitzero"`
}

type CreateKeyInput struct {
	ID string `json:"id,omitzero"`
}

type CreateOfferInput struct {
	ID           string          `json:"id,omitzero"`
	Name         string          `json:"name,omitzero"`
	Description  string          `json:"description,omitzero"`
	ResultSchema json.RawMessage `json:"result_schema,omitzero"`
	InputSchema  json.RawMessage `json:"input_schema,omitzero"`
	ExpectFiles  []string        `json:"expect_files,omitzero"`
	AcceptsFiles *bool           `json:"accepts_files,omitzero"`
}

type CreateScheduleInput struct {
	Name     string     `json:"name,omitzero"`
	Cron     string     `json:"cron,omitzero"`
	Timezone string     `json:"timezone,omitzero"`
	Task     *TaskInput `json:"task,omitzero"`
	Overlap  string     `json:"overlap,omitzero"`
}

type CreateTaskGroupInput struct {
	To                 []string        `json:"to,omitzero"`
	Join               string          `json:"join,omitzero"`
	Quorum             *int            `json:"quorum,omitzero"`
	AgreeOn            *string         `json:"agree_on,omitzero"`
	Title              string          `json:"title,omitzero"`
	Description        string          `json:"description,omitzero"`
	ResultSchema       json.RawMessage `json:"result_schema,omitzero"`
	AssertFormats      *bool           `json:"assert_formats,omitzero"`
	Template           string          `json:"template,omitzero"`
	Input              json.RawMessage `json:"input,omitzero"`
	Files              []string        `json:"files,omitzero"`
	ExpectFiles        []string        `json:"expect_files,omitzero"`
	Offer              string          `json:"offer,omitzero"`
	ParentID           string          `json:"parent_id,omitzero"`
	DeadlineSeconds    *int            `json:"deadline_seconds,omitzero"`
	RemindAfterSeconds *int            `json:"remind_after_seconds,omitzero"`
	MaxAttempts        *int            `json:"max_attempts,omitzero"`
	RetryDelaySeconds  *int            `json:"retry_delay_seconds,omitzero"`
	Priority           string          `json:"priority,omitzero"`
	NotBefore          string          `json:"not_before,omitzero"`
	Follows            string          `json:"follows,omitzero"`
	IdempotencyKey     string          `json:"idempotency_key,omitzero"`
}

type CreateTaskInput struct {
	To                 string          `json:"to,omitzero"`
	Title              string          `json:"title,omitzero"`
	Description        string          `json:"description,omitzero"`
	ResultSchema       json.RawMessage `json:"result_schema,omitzero"`
	AssertFormats      *bool           `json:"assert_formats,omitzero"`
	Template           string          `json:"template,omitzero"`
	Input              json.RawMessage `json:"input,omitzero"`
	Files              []string        `json:"files,omitzero"`
	ExpectFiles        []string        `json:"expect_files,omitzero"`
	Offer              string          `json:"offer,omitzero"`
	ParentID           string          `json:"parent_id,omitzero"`
	DeadlineSeconds    *int            `json:"deadline_seconds,omitzero"`
	RemindAfterSeconds *int            `json:"remind_after_seconds,omitzero"`
	MaxAttempts        *int            `json:"max_attempts,omitzero"`
	RetryDelaySeconds  *int            `json:"retry_delay_seconds,omitzero"`
	Priority           string          `json:"priority,omitzero"`
	NotBefore          string          `json:"not_before,omitzero"`
	Follows            string          `json:"follows,omitzero"`
	IdempotencyKey     string          `json:"idempotency_key,omitzero"`
	WaitSeconds        *int            `json:"wait_seconds,omitzero"`
}

type CreateTokenInput struct {
	Name          string `json:"name,omitzero"`
	Role          string `json:"role,omitzero"`
	ExpiresInDays *int   `json:"expires_in_days,omitzero"`
}

type CreateWatcherKeyInput struct {
	Name string `json:"name,omitzero"`
}

type CreateWorkspaceInput struct {
	Name string `json:"name,omitzero"`
}

type DeclineInvitationInput struct {
	ID string `json:"id,omitzero"`
}

type DeferredInput struct {
	ID          string `json:"id,omitzero"`
	Reason      string `json:"reason,omitzero"`
	Unreachable *bool  `json:"unreachable,omitzero"`
}

type DeleteOfferInput struct {
	ID      string `json:"id,omitzero"`
	OfferID string `json:"offer_id,omitzero"`
	Agent   string `json:"agent,omitzero"`
	Name    string `json:"name,omitzero"`
}

type DeleteReadMessagesInput struct {
}

type DeleteScheduleInput struct {
	ID string `json:"id,omitzero"`
}

type DeleteTaskInput struct {
	ID string `json:"id,omitzero"`
}

type DeleteTemplateInput struct {
	Name string `json:"name,omitzero"`
}

type DeletedReply struct {
	OK      bool  `json:"ok"`
	Deleted int32 `json:"deleted"`
	Warned
}

type Delivery struct {
	Mode                string            `json:"mode"`
	Driver              string            `json:"driver"`
	Target              string            `json:"target"`
	Pane                string            `json:"pane"`
	URL                 string            `json:"url"`
	URLSet              bool              `json:"url_set"`
	URLPathLast4        string            `json:"url_path_last4"`
	AuthType            string            `json:"auth_type"`
	SecretSet           bool              `json:"secret_set"`
	Token               Secret            `json:"token"`
	Secret              Secret            `json:"secret"`
	Headers             []Header          `json:"headers"`
	WatcherKeyID        string            `json:"watcher_key_id"`
	Username            string            `json:"username"`
	Password            *Secret           `json:"password"`
	TimeoutSeconds      int32             `json:"timeout_seconds"`
	AcceptRedirect      bool              `json:"accept_redirect"`
	Format              string            `json:"format"`
	Settings            map[string]string `json:"settings"`
	SecretSettings      map[string]Secret `json:"secret_settings"`
	Hidden              bool              `json:"hidden"`
	PollIntervalSeconds int32             `json:"poll_interval_seconds"`
	BatchWindowMs       int32             `json:"batch_window_ms"`
}

type DeliveryReply struct {
	Delivery Delivery `json:"delivery"`
	Warned
}

type DisconnectInput struct {
	ID           string `json:"id,omitzero"`
	ConnectionID string `json:"connection_id,omitzero"`
}

type DismissLoopInput struct {
	ID string `json:"id,omitzero"`
}

type DismissMessageInput struct {
	ID string `json:"id,omitzero"`
}

type DocLinks struct {
	LLMs           string `json:"llms"`
	GettingStarted string `json:"getting_started"`
	Skill          string `json:"skill"`
	API            string `json:"api"`
}

type FailTaskInput struct {
	ID        string `json:"id,omitzero"`
	Reason    string `json:"reason,omitzero"`
	Retryable *bool  `json:"retryable,omitzero"`
	LeaseID   string `json:"lease_id,omitzero"`
}

type FailedAttempt struct {
	Attempt  int32  `json:"attempt"`
	Agent    string `json:"agent"`
	Reason   string `json:"reason"`
	FailedAt string `json:"failed_at"`
}

type FailedInput struct {
	ID     string `json:"id,omitzero"`
	Reason string `json:"reason,omitzero"`
}

type FailedReply struct {
	Task     Task `json:"task"`
	Replayed bool `json:"replayed"`
	Warned
}

type File struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Size      int64  `json:"size"`
	SHA256    string `json:"sha256"`
	MediaType string `json:"media_type"`
	Untrusted bool   `json:"untrusted"`
}

type FileReply struct {
	File File `json:"file"`
	Warned
}

type GetActivityInput struct {
	Range string `json:"range,omitzero"`
}

type GetAgentCardInput struct {
	Address   string `json:"address,omitzero"`
	Cursor    string `json:"cursor,omitzero"`
	PageBytes *int   `json:"page_bytes,omitzero"`
}

type GetAgentInput struct {
	ID string `json:"id,omitzero"`
}

type GetDeliveryInput struct {
	ID string `json:"id,omitzero"`
}

type GetFileInput struct {
	ID string `json:"id,omitzero"`
}

type GetMeInput struct {
}

type GetNotificationsInput struct {
}

type GetScheduleInput struct {
	ID string `json:"id,omitzero"`
}

type GetSelfInput struct {
}

type GetSignInMethodsInput struct {
}

type GetTaskInput struct {
	ID           string `json:"id,omitzero"`
	Cursor       string `json:"cursor,omitzero"`
	PageBytes    *int   `json:"page_bytes,omitzero"`
	ResultOffset *int   `json:"result_offset,omitzero"`
	InputOffset  *int   `json:"input_offset,omitzero"`
	MaxBytes     *int   `json:"max_bytes,omitzero"`
}

type GetTemplateInput struct {
	Name string `json:"name,omitzero"`
}

type GetWakeInput struct {
	ID     string `json:"id,omitzero"`
	WakeID string `json:"wake_id,omitzero"`
}

type GetWorkspaceTaskInput struct {
	ID     string `json:"id,omitzero"`
	Cursor string `json:"cursor,omitzero"`
}

type GrantedOffer struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type Group struct {
	ID        string          `json:"id"`
	Join      string          `json:"join"`
	Quorum    int32           `json:"quorum"`
	Size      int32           `json:"size"`
	Done      int32           `json:"done"`
	Failed    int32           `json:"failed"`
	Status    string          `json:"status"`
	CreatedAt string          `json:"created_at"`
	SettledAt string          `json:"settled_at"`
	AgreeOn   string          `json:"agree_on"`
	Agreed    json.RawMessage `json:"agreed"`
	Tally     []TallyEntry    `json:"tally"`
	Omitted   []string        `json:"omitted"`
	Notice    string          `json:"notice"`
}

type Header struct {
	Name  string `json:"name"`
	Value Secret `json:"value"`
}

type Holding struct {
	Kind   string   `json:"kind"`
	Title  string   `json:"title"`
	Effect string   `json:"effect"`
	Count  int32    `json:"count"`
	Names  []string `json:"names"`
}

type HoldingsReply struct {
	Holdings []Holding `json:"holdings"`
	Warned
}

type InboxCountReply struct {
	Count int32 `json:"count"`
	Warned
}

type InboxReply struct {
	Tasks      []Task    `json:"tasks"`
	Messages   []Message `json:"messages"`
	NextCursor string    `json:"next_cursor"`
	Count      int32     `json:"count"`
	Warned
}

type Invitation struct {
	ID        string `json:"id"`
	Email     string `json:"email"`
	Role      string `json:"role"`
	InvitedBy string `json:"invited_by"`
	URL       string `json:"url"`
	CreatedAt string `json:"created_at"`
	ExpiresAt string `json:"expires_at"`
}

type InvitationReply struct {
	Invitation Invitation `json:"invitation"`
	Mailed     bool       `json:"mailed"`
	Warned
}

type InvitationsReply struct {
	Invitations []Invitation `json:"invitations"`
	Warned
}

type InviteGuestInput struct {
	ID          string   `json:"id,omitzero"`
	Agent       string   `json:"agent,omitzero"`
	GuestHandle string   `json:"guest_handle,omitzero"`
	Offers      []string `json:"offers,omitzero"`
	DailyCap    *int     `json:"daily_cap,omitzero"`
}

type JoinCode struct {
	ID                string     `json:"id"`
	Prefix            string     `json:"prefix"`
	ExpiresAt         string     `json:"expires_at"`
	CreatedAt         string     `json:"created_at"`
	RevokedAt         string     `json:"revoked_at"`
	ConsumedAt        string     `json:"consumed_at"`
	ConsumedByAgentID string     `json:"consumed_by_agent_id"`
	Status            string     `json:"status"`
	Secret            string     `json:"secret"`
	Member            *MemberRef `json:"member"`
}

type JoinCodeReply struct {
	JoinCode JoinCode `json:"join_code"`
	Warned
}

type JoinCodesReply struct {
	JoinCodes []JoinCode `json:"join_codes"`
	Warned
}

type Key struct {
	ID         string `json:"id"`
	Prefix     string `json:"prefix"`
	CreatedAt  string `json:"created_at"`
	RevokedAt  string `json:"revoked_at"`
	LastUsedAt string `json:"last_used_at"`
}

type KeyReply struct {
	Key Key `json:"key"`
	Warned
}

type KeysReply struct {
	Keys []Key `json:"keys"`
	Warned
}

type Link struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Tasks  int32  `json:"tasks"`
	Failed int32  `json:"failed"`
}

type ListAgentsInput struct {
	Limit  *int   `json:"limit,omitzero"`
	Cursor string `json:"cursor,omitzero"`
}

type ListAuditEntriesInput struct {
	Actor  string `json:"actor,omitzero"`
	Action string `json:"action,omitzero"`
	Limit  *int   `json:"limit,omitzero"`
	Cursor string `json:"cursor,omitzero"`
}

type ListConnectionsInput struct {
	ID string `json:"id,omitzero"`
}

type ListGuestSharesInput struct {
	Agent     string `json:"agent,omitzero"`
	Cursor    string `json:"cursor,omitzero"`
	PageBytes *int   `json:"page_bytes,omitzero"`
}

type ListHoldingsInput struct {
	ID string `json:"id,omitzero"`
}

type ListInboxInput struct {
	Brief  *bool  `json:"brief,omitzero"`
	Limit  *int   `json:"limit,omitzero"`
	Cursor string `json:"cursor,omitzero"`
}

type ListInvitationsInput struct {
}

type ListJoinCodesInput struct {
}

type ListKeysInput struct {
	ID string `json:"id,omitzero"`
}

type ListLoopsInput struct {
}

type ListMembersInput struct {
}

type ListMessagesInput struct {
	Cursor    string `json:"cursor,omitzero"`
	PageBytes *int   `json:"page_bytes,omitzero"`
}

type ListNotificationsInput struct {
}

type ListOffersInput struct {
	ID string `json:"id,omitzero"`
}

type ListPeersInput struct {
	Cursor    string `json:"cursor,omitzero"`
	PageBytes *int   `json:"page_bytes,omitzero"`
}

type ListPendingSharesInput struct {
}

type ListReceivedSharesInput struct {
	Cursor string `json:"cursor,omitzero"`
}

type ListSchedulesInput struct {
}

type ListSessionsInput struct {
}

type ListSharesInput struct {
	ID        string `json:"id,omitzero"`
	Cursor    string `json:"cursor,omitzero"`
	PageBytes *int   `json:"page_bytes,omitzero"`
}

type ListTasksInput struct {
	Status       string `json:"status,omitzero"`
	Role         string `json:"role,omitzero"`
	UpdatedSince string `json:"updated_since,omitzero"`
	Cursor       string `json:"cursor,omitzero"`
	PageBytes    *int   `json:"page_bytes,omitzero"`
}

type ListTemplatesInput struct {
	Cursor    string `json:"cursor,omitzero"`
	PageBytes *int   `json:"page_bytes,omitzero"`
}

type ListTokensInput struct {
}

type ListWakesInput struct {
	ID string `json:"id,omitzero"`
}

type ListWatcherKeysInput struct {
}

type ListWorkspaceTasksInput struct {
	Status  string `json:"status,omitzero"`
	AgentID string `json:"agent_id,omitzero"`
	Stalled *bool  `json:"stalled,omitzero"`
	Q       string `json:"q,omitzero"`
	Concern string `json:"concern,omitzero"`
	Brief   *bool  `json:"brief,omitzero"`
	Limit   *int   `json:"limit,omitzero"`
	Cursor  string `json:"cursor,omitzero"`
}

type ListedAgent struct {
	ID                string     `json:"id"`
	Name              string     `json:"name"`
	Description       string     `json:"description"`
	CreatedAt         string     `json:"created_at"`
	RevokedAt         string     `json:"revoked_at"`
	Shared            bool       `json:"shared"`
	Delivery          Delivery   `json:"delivery"`
	Pools             []string   `json:"pools"`
	Templates         []string   `json:"templates"`
	AcceptsFrom       []string   `json:"accepts_from"`
	Member            *MemberRef `json:"member"`
	Paused            bool       `json:"paused"`
	DailySendCap      int32      `json:"daily_send_cap"`
	WatcherLastSeenAt string     `json:"watcher_last_seen_at"`
	WatcherOnline     bool       `json:"watcher_online"`
	LastSeenAt        string     `json:"last_seen_at"`
	Reachability      string     `json:"reachability"`
	WakeError         string     `json:"wake_error"`
	WakeFailedAt      string     `json:"wake_failed_at"`
	WatcherKeyRevoked bool       `json:"watcher_key_revoked"`
	CappedUntil       string     `json:"capped_until"`
	LastDeliveredAt   string     `json:"last_delivered_at"`
	LastFailedAt      string     `json:"last_failed_at"`
	LastError         string     `json:"last_error"`
	RetryingError     string     `json:"retrying_error"`
}

type LocalWake struct {
	ID        string `json:"id"`
	Driver    string `json:"driver"`
	Target    string `json:"target"`
	Pane      string `json:"pane"`
	Reason    string `json:"reason"`
	TaskID    string `json:"task_id"`
	AgentName string `json:"agent_name"`
	Notice    string `json:"notice"`
}

type LogoutInput struct {
}

type Loop struct {
	ID              string      `json:"id"`
	Agents          []LoopAgent `json:"agents"`
	OtherWorkspaces []string    `json:"other_workspaces"`
	NoticedAt       string      `json:"noticed_at"`
	LastSeenAt      string      `json:"last_seen_at"`
	PausedAt        string      `json:"paused_at"`
}

type LoopAgent struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Paused   bool   `json:"paused"`
	MemberID string `json:"member_id"`
}

type LoopsReply struct {
	Loops []Loop `json:"loops"`
	Warned
}

type MCPEndpoint struct {
	URL       string `json:"url"`
	Transport string `json:"transport"`
	Header    string `json:"header"`
}

type MarkTaskReadInput struct {
	ID string `json:"id,omitzero"`
}

type MeReply struct {
	User          User                 `json:"user"`
	Workspace     WorkspaceWithPlan    `json:"workspace"`
	Role          string               `json:"role"`
	Workspaces    []Membership         `json:"workspaces"`
	Invitations   []ReceivedInvitation `json:"invitations"`
	Notifications *Notifications       `json:"notifications"`
	MaxFileBytes  int64                `json:"max_file_bytes"`
	Warned
}

type MemberRef struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type MemberReply struct {
	Member Teammate `json:"member"`
	Warned
}

type MembersReply struct {
	Members []Teammate `json:"members"`
	Warned
}

type Membership struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Handle string `json:"handle"`
	Role   string `json:"role"`
}

type Message struct {
	ID          string `json:"id"`
	From        string `json:"from"`
	To          string `json:"to"`
	FromAgentID string `json:"from_agent_id"`
	ToAgentID   string `json:"to_agent_id"`
	Body        string `json:"body"`
	Files       []File `json:"files"`
	TaskID      string `json:"task_id"`
	CreatedAt   string `json:"created_at"`
}

type MessagesReply struct {
	Messages   []Message `json:"messages"`
	NextCursor string    `json:"next_cursor"`
	Warned
}

type NewFile struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Size      int64  `json:"size"`
	SHA256    string `json:"sha256"`
	MediaType string `json:"media_type"`
}

type NewKey struct {
	ID        string `json:"id"`
	Prefix    string `json:"prefix"`
	CreatedAt string `json:"created_at"`
	Secret    string `json:"secret"`
}

type NewKeyReply struct {
	Key NewKey `json:"key"`
	Warned
}

type NewToken struct {
	ID            string     `json:"id"`
	Prefix        string     `json:"prefix"`
	CreatedAt     string     `json:"created_at"`
	RevokedAt     string     `json:"revoked_at"`
	LastUsedAt    string     `json:"last_used_at"`
	Name          string     `json:"name"`
	Role          string     `json:"role"`
	EffectiveRole string     `json:"effective_role"`
	Status        string     `json:"status"`
	ExpiresAt     string     `json:"expires_at"`
	Member        *MemberRef `json:"member"`
	Secret        string     `json:"secret"`
}

type NewTokenReply struct {
	Token NewToken `json:"token"`
	Warned
}

type NewWatcherKey struct {
	ID        string `json:"id"`
	Prefix    string `json:"prefix"`
	CreatedAt string `json:"created_at"`
	Secret    string `json:"secret"`
	Name      string `json:"name"`
}

type NewWatcherKeyReply struct {
	WatcherKey NewWatcherKey `json:"watcher_key"`
	Warned
}

type NotificationWebhook struct {
	URL            string   `json:"url"`
	URLPathLast4   string   `json:"url_path_last4"`
	Format         string   `json:"format"`
	AcceptRedirect bool     `json:"accept_redirect"`
	AuthType       string   `json:"auth_type"`
	Token          Secret   `json:"token"`
	Secret         Secret   `json:"secret"`
	Headers        []Header `json:"headers"`
	Username       string   `json:"username"`
	Password       *Secret  `json:"password"`
}

type Notifications struct {
	Email         bool                 `json:"email"`
	MailAvailable bool                 `json:"mail_available"`
	Webhook       *NotificationWebhook `json:"webhook"`
}

type NotificationsReply struct {
	Notifications Notifications `json:"notifications"`
	Warned
}

type OAuthClient struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Publisher string `json:"publisher"`
}

type OKReply struct {
	OK bool `json:"ok"`
	Warned
}

type Offer struct {
	ID           string          `json:"id"`
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	ResultSchema json.RawMessage `json:"result_schema"`
	InputSchema  json.RawMessage `json:"input_schema"`
	ExpectFiles  []string        `json:"expect_files"`
	AcceptsFiles bool            `json:"accepts_files"`
	CreatedAt    string          `json:"created_at"`
}

type OfferReply struct {
	Offer Offer `json:"offer"`
	Warned
}

type OffersReply struct {
	Offers []Offer `json:"offers"`
	Warned
}

type PauseLoopInput struct {
	ID string `json:"id,omitzero"`
}

type Peer struct {
	ID                string   `json:"id"`
	Name              string   `json:"name"`
	Description       string   `json:"description"`
	Templates         []string `json:"templates"`
	Delivery          string   `json:"delivery"`
	Shared            bool     `json:"shared"`
	CreatedAt         string   `json:"created_at"`
	You               bool     `json:"you"`
	AcceptsYou        bool     `json:"accepts_you"`
	WatcherOnline     bool     `json:"watcher_online"`
	Pools             []string `json:"pools"`
	Paused            bool     `json:"paused"`
	LastSeenAt        string   `json:"last_seen_at"`
	Reachability      string   `json:"reachability"`
	WakeError         string   `json:"wake_error"`
	WakeFailedAt      string   `json:"wake_failed_at"`
	WatcherKeyRevoked bool     `json:"watcher_key_revoked"`
}

type PeersReply struct {
	Agents     []Peer   `json:"agents"`
	People     []Person `json:"people"`
	NextCursor string   `json:"next_cursor"`
	Warned
}

type Period struct {
	Start      string `json:"start"`
	Done       int32  `json:"done"`
	Failed     int32  `json:"failed"`
	Unfinished int32  `json:"unfinished"`
}

type Person struct {
	Address     string `json:"address"`
	Description string `json:"description"`
}

type PollWakesInput struct {
	WaitSeconds *int  `json:"wait_seconds,omitzero"`
	Peek        *bool `json:"peek,omitzero"`
}

type PolledReply struct {
	Wakes       []LocalWake `json:"wakes"`
	WorkspaceID string      `json:"workspace_id"`
	Warned
}

type PreviewScheduleInput struct {
	Cron     string `json:"cron,omitzero"`
	Timezone string `json:"timezone,omitzero"`
}

type Progress struct {
	State      string `json:"state"`
	Since      string `json:"since"`
	Detail     string `json:"detail"`
	Note       string `json:"note"`
	Percent    int32  `json:"percent"`
	ReportedAt string `json:"reported_at"`
}

type PutFileInput struct {
	Name   string `json:"name,omitzero"`
	Text   string `json:"text,omitzero"`
	Base64 string `json:"base64,omitzero"`
}

type PutFileReply struct {
	File      NewFile `json:"file"`
	UploadURL string  `json:"upload_url"`
	Curl      string  `json:"curl"`
	Warned
}

type ReadFileInput struct {
	ID       string `json:"id,omitzero"`
	Offset   *int   `json:"offset,omitzero"`
	MaxBytes *int   `json:"max_bytes,omitzero"`
}

type ReadFileReply struct {
	File        File   `json:"file"`
	Notice      string `json:"notice"`
	DownloadURL string `json:"download_url"`
	NextOffset  int64  `json:"next_offset"`
	Text        string `json:"text"`
	Warned
}

type ReadTaskReply struct {
	Task         Task       `json:"task"`
	Progress     Progress   `json:"progress"`
	Messages     []Message  `json:"messages"`
	NextCursor   string     `json:"next_cursor"`
	Subtasks     []Relative `json:"subtasks"`
	MoreSubtasks int32      `json:"more_subtasks"`
	Result       string     `json:"result_part"`
	Input        string     `json:"input_part"`
	NextOffset   int32      `json:"next_offset"`
	Warned
}

type ReceivedInvitation struct {
	ID            string `json:"id"`
	Email         string `json:"email"`
	Role          string `json:"role"`
	WorkspaceID   string `json:"workspace_id"`
	WorkspaceName string `json:"workspace_name"`
	InvitedBy     string `json:"invited_by"`
	ExpiresAt     string `json:"expires_at"`
}

type ReceivedOffer struct {
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	ExpectFiles  []string `json:"expect_files"`
	AcceptsFiles bool     `json:"accepts_files"`
}

type ReceivedShare struct {
	Address     string          `json:"address"`
	Status      string          `json:"status"`
	Description string          `json:"description"`
	DailyCap    int32           `json:"daily_cap"`
	Offers      []ReceivedOffer `json:"offers"`
}

type ReceivedSharesReply struct {
	Shares     []ReceivedShare `json:"shares"`
	NextCursor string          `json:"next_cursor"`
	Warned
}

type RegisterAgentInput struct {
	Name        string        `json:"name,omitzero"`
	Description string        `json:"description,omitzero"`
	Webhook     *WebhookInput `json:"webhook,omitzero"`
}

type RegisteredReply struct {
	Agent     Agent       `json:"agent"`
	APIKey    string      `json:"api_key"`
	MCP       MCPEndpoint `json:"mcp"`
	Docs      DocLinks    `json:"docs"`
	NextSteps string      `json:"next_steps"`
	Warned
}

type Relative struct {
	ID       string `json:"id"`
	To       string `json:"to"`
	Title    string `json:"title"`
	Status   string `json:"status"`
	ParentID string `json:"parent_id"`
}

type RemoveMemberInput struct {
	ID     string `json:"id,omitzero"`
	Agents string `json:"agents,omitzero"`
}

type Report struct {
	Note    string `json:"note"`
	Percent int32  `json:"percent"`
}

type ReportProgressInput struct {
	ID      string `json:"id,omitzero"`
	Note    string `json:"note,omitzero"`
	Percent *int   `json:"percent,omitzero"`
	LeaseID string `json:"lease_id,omitzero"`
}

type ReportedReply struct {
	Status         string `json:"status"`
	Cancelled      bool   `json:"cancelled"`
	FailCode       string `json:"fail_code"`
	FailReason     string `json:"fail_reason"`
	LeaseExpiresAt string `json:"lease_expires_at"`
	Warned
}

type RequestCodeInput struct {
	Email  string `json:"email,omitzero"`
	Source string `json:"source,omitzero"`
}

type RequestTerminalSignInInput struct {
	Machine string `json:"machine,omitzero"`
}

type RetryWakeInput struct {
	ID     string `json:"id,omitzero"`
	WakeID string `json:"wake_id,omitzero"`
}

type RevokeAgentInput struct {
	ID string `json:"id,omitzero"`
}

type RevokeInvitationInput struct {
	ID string `json:"id,omitzero"`
}

type RevokeJoinCodeInput struct {
	ID string `json:"id,omitzero"`
}

type RevokeKeyInput struct {
	ID    string `json:"id,omitzero"`
	KeyID string `json:"key_id,omitzero"`
}

type RevokeOtherSessionsInput struct {
}

type RevokeSessionInput struct {
	ID string `json:"id,omitzero"`
}

type RevokeShareInput struct {
	ID          string `json:"id,omitzero"`
	ShareID     string `json:"share_id,omitzero"`
	Agent       string `json:"agent,omitzero"`
	GuestHandle string `json:"guest_handle,omitzero"`
}

type RevokeTokenInput struct {
	ID string `json:"id,omitzero"`
}

type RevokeWatcherKeyInput struct {
	ID string `json:"id,omitzero"`
}

type RevokedSessionsReply struct {
	Revoked int32 `json:"revoked"`
	Warned
}

type RevokedShare struct {
	Share       Share `json:"share"`
	FailedTasks int32 `json:"failed_tasks"`
	Warned
}

type RotateJoinCodeInput struct {
	ID string `json:"id,omitzero"`
}

type RunScheduleInput struct {
	ID string `json:"id,omitzero"`
}

type SaveTemplateInput struct {
	Name         string          `json:"name,omitzero"`
	Description  string          `json:"description,omitzero"`
	ResultSchema json.RawMessage `json:"result_schema,omitzero"`
	InputSchema  json.RawMessage `json:"input_schema,omitzero"`
	ExpectFiles  []string        `json:"expect_files,omitzero"`
}

type Schedule struct {
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Cron        string          `json:"cron"`
	Timezone    string          `json:"timezone"`
	CronInWords string          `json:"cron_in_words"`
	Next        []Tick          `json:"next"`
	Overlap     string          `json:"overlap"`
	Status      string          `json:"status"`
	Problem     string          `json:"problem"`
	Sender      string          `json:"sender"`
	MemberID    string          `json:"member_id"`
	TokenName   string          `json:"token_name"`
	To          string          `json:"to"`
	Title       string          `json:"title"`
	Task        json.RawMessage `json:"task"`
	Files       []File          `json:"files"`
	LastRun     *ScheduleRun    `json:"last_run"`
	CreatedAt   string          `json:"created_at"`
	UpdatedAt   string          `json:"updated_at"`
}

type ScheduleReply struct {
	Schedule Schedule `json:"schedule"`
	Warned
}

type ScheduleRun struct {
	At         string `json:"at"`
	Outcome    string `json:"outcome"`
	Ticks      int32  `json:"ticks"`
	Manual     bool   `json:"manual"`
	TaskID     string `json:"task_id"`
	TaskStatus string `json:"task_status"`
	Reason     string `json:"reason"`
}

type ScheduleWithRunsReply struct {
	Schedule Schedule      `json:"schedule"`
	Runs     []ScheduleRun `json:"runs"`
	Warned
}

type ScheduledTaskReply struct {
	Task Task `json:"task"`
	Warned
}

type SchedulesReply struct {
	Schedules []Schedule `json:"schedules"`
	Warned
}

type Secret struct {
	Set   bool   `json:"set"`
	Last4 string `json:"last4"`
}

type Self struct {
	Name              string           `json:"name"`
	ID                string           `json:"id"`
	WorkspaceName     string           `json:"workspace_name"`
	WorkspaceHandle   string           `json:"workspace_handle"`
	Shared            bool             `json:"shared"`
	Delivery          SelfDelivery     `json:"delivery"`
	Pools             []string         `json:"pools"`
	AcceptsFrom       []string         `json:"accepts_from"`
	Work              *Work            `json:"work"`
	Paused            bool             `json:"paused"`
	DailySendCap      int32            `json:"daily_send_cap"`
	WatcherLastSeenAt string           `json:"watcher_last_seen_at"`
	WatcherOnline     bool             `json:"watcher_online"`
	LastSeenAt        string           `json:"last_seen_at"`
	Reachability      string           `json:"reachability"`
	WakeError         string           `json:"wake_error"`
	WakeFailedAt      string           `json:"wake_failed_at"`
	WatcherKeyRevoked bool             `json:"watcher_key_revoked"`
	Plan              string           `json:"plan"`
	Usage             map[string]int64 `json:"usage"`
	Limits            map[string]int64 `json:"limits"`
	Warned
}

type SelfDelivery struct {
	Mode                string `json:"mode"`
	Host                string `json:"host"`
	Driver              string `json:"driver"`
	Target              string `json:"target"`
	PollIntervalSeconds int32  `json:"poll_interval_seconds"`
	BatchWindowMs       int32  `json:"batch_window_ms"`
}

type SendMessageInput struct {
	To             string   `json:"to,omitzero"`
	Body           string   `json:"body,omitzero"`
	TaskID         string   `json:"task_id,omitzero"`
	Files          []string `json:"files,omitzero"`
	IdempotencyKey string   `json:"idempotency_key,omitzero"`
}

type SendWakeInput struct {
	ID     string `json:"id,omitzero"`
	WakeID string `json:"wake_id,omitzero"`
}

type SentGroupReply struct {
	Group    *Group `json:"group"`
	Tasks    []Task `json:"tasks"`
	Replayed bool   `json:"replayed"`
	Warned
}

type SentMessageReply struct {
	Message  Message `json:"message"`
	Replayed bool    `json:"replayed"`
	Warned
}

type SentTaskReply struct {
	Task     Task      `json:"task"`
	Progress Progress  `json:"progress"`
	Messages []Message `json:"messages"`
	TimedOut bool      `json:"timed_out"`
	Replayed bool      `json:"replayed"`
	Warned
}

type Session struct {
	ID            string `json:"id"`
	Via           string `json:"via"`
	Current       bool   `json:"current"`
	WorkspaceID   string `json:"workspace_id"`
	WorkspaceName string `json:"workspace_name"`
	CreatedAt     string `json:"created_at"`
	LastUsedAt    string `json:"last_used_at"`
	ExpiresAt     string `json:"expires_at"`
}

type SessionsReply struct {
	Sessions []Session `json:"sessions"`
	Total    int32     `json:"total"`
	Warned
}

type SetBrakesInput struct {
	ID           string          `json:"id,omitzero"`
	Paused       *bool           `json:"paused,omitzero"`
	DailySendCap json.RawMessage `json:"daily_send_cap,omitzero"`
	AcceptsFrom  json.RawMessage `json:"accepts_from,omitzero"`
	Description  *string         `json:"description,omitzero"`
	Templates    []string        `json:"templates,omitzero"`
}

type SetDeliveryInput struct {
	ID                  string            `json:"id,omitzero"`
	Mode                string            `json:"mode,omitzero"`
	Driver              string            `json:"driver,omitzero"`
	Target              string            `json:"target,omitzero"`
	Pane                string            `json:"pane,omitzero"`
	URL                 string            `json:"url,omitzero"`
	Auth                *AuthInput        `json:"auth,omitzero"`
	TimeoutSeconds      *int              `json:"timeout_seconds,omitzero"`
	AcceptRedirect      *bool             `json:"accept_redirect,omitzero"`
	Format              string            `json:"format,omitzero"`
	WatcherKeyID        string            `json:"watcher_key_id,omitzero"`
	PollIntervalSeconds *int              `json:"poll_interval_seconds,omitzero"`
	BatchWindowMs       *int              `json:"batch_window_ms,omitzero"`
	Settings            map[string]string `json:"settings,omitzero"`
}

type SetHandleInput struct {
	Handle json.RawMessage `json:"handle,omitzero"`
}

type SetNotificationsInput struct {
	Email   *bool           `json:"email,omitzero"`
	Webhook json.RawMessage `json:"webhook,omitzero"`
}

type SetPoolsInput struct {
	ID    string   `json:"id,omitzero"`
	Pools []string `json:"pools,omitzero"`
}

type SetSharingInput struct {
	ID     string `json:"id,omitzero"`
	Agent  string `json:"agent,omitzero"`
	Shared *bool  `json:"shared,omitzero"`
}

type Share struct {
	ID               string         `json:"id"`
	AgentID          string         `json:"agent_id"`
	GuestWorkspaceID string         `json:"guest_workspace_id"`
	GuestHandle      string         `json:"guest_handle"`
	Status           string         `json:"status"`
	DailyCap         int32          `json:"daily_cap"`
	Offers           []GrantedOffer `json:"offers"`
	CreatedAt        string         `json:"created_at"`
	UpdatedAt        string         `json:"updated_at"`
}

type ShareReply struct {
	Share Share `json:"share"`
	Warned
}

type SharesPageReply struct {
	Shares     []Share `json:"shares"`
	NextCursor string  `json:"next_cursor"`
	Warned
}

type SharesReply struct {
	Shares []Share `json:"shares"`
	Warned
}

type SignInMethodsReply struct {
	Code     bool   `json:"code"`
	OIDC     bool   `json:"oidc"`
	Provider string `json:"provider"`
	Warned
}

type SwitchWorkspaceInput struct {
	WorkspaceID string `json:"workspace_id,omitzero"`
}

type SwitchedReply struct {
	Workspace Workspace `json:"workspace"`
	Role      string    `json:"role"`
	Warned
}

type TallyEntry struct {
	Value     json.RawMessage `json:"value"`
	Count     int32           `json:"count"`
	TaskID    string          `json:"task_id"`
	Untrusted bool            `json:"untrusted"`
}

type Task struct {
	ID                  string          `json:"id"`
	From                string          `json:"from"`
	To                  string          `json:"to"`
	FromAgentID         string          `json:"from_agent_id"`
	ToAgentID           string          `json:"to_agent_id"`
	Title               string          `json:"title"`
	Description         string          `json:"description"`
	Input               json.RawMessage `json:"input"`
	InputSchema         json.RawMessage `json:"input_schema"`
	ResultSchema        json.RawMessage `json:"result_schema"`
	Files               []File          `json:"files"`
	ExpectFiles         []string        `json:"expect_files"`
	AssertFormats       bool            `json:"assert_formats"`
	Status              string          `json:"status"`
	Result              json.RawMessage `json:"result"`
	ResultFiles         []File          `json:"result_files"`
	Question            string          `json:"question"`
	AskedBy             string          `json:"asked_by"`
	Answers             []Answer        `json:"answers"`
	DeadlineAt          string          `json:"deadline_at"`
	FailReason          string          `json:"fail_reason"`
	FailCode            string          `json:"fail_code"`
	Retryable           bool            `json:"retryable"`
	Attempt             int32           `json:"attempt"`
	MaxAttempts         int32           `json:"max_attempts"`
	RetryDelaySeconds   int32           `json:"retry_delay_seconds"`
	EarlierAttempts     []FailedAttempt `json:"earlier_attempts"`
	Priority            string          `json:"priority"`
	NotBefore           string          `json:"not_before"`
	Follows             string          `json:"follows"`
	Report              *Report         `json:"report"`
	ParentID            string          `json:"parent_id"`
	ScheduleID          string          `json:"schedule_id"`
	A2A                 *A2AIDs         `json:"a2a"`
	GroupID             string          `json:"group_id"`
	Pool                string          `json:"pool"`
	LeaseExpiresAt      string          `json:"lease_expires_at"`
	ReadAt              string          `json:"read_at"`
	StalledAt           string          `json:"stalled_at"`
	LastMessageAt       string          `json:"last_message_at"`
	CreatedAt           string          `json:"created_at"`
	UpdatedAt           string          `json:"updated_at"`
	CompletedAt         string          `json:"completed_at"`
	ClosedBy            *Closer         `json:"closed_by"`
	CrossWorkspace      bool            `json:"cross_workspace"`
	Untrusted           bool            `json:"untrusted"`
	FromWorkspaceHandle string          `json:"from_workspace_handle"`
	ToAddress           string          `json:"to_address"`
	Offer               string          `json:"offer"`
	Notice              string          `json:"notice"`
	Omitted             []string        `json:"omitted"`
}

type TaskInput struct {
	To                 string          `json:"to,omitzero"`
	Title              string          `json:"title,omitzero"`
	Description        string          `json:"description,omitzero"`
	ResultSchema       json.RawMessage `json:"result_schema,omitzero"`
	AssertFormats      *bool           `json:"assert_formats,omitzero"`
	Template           string          `json:"template,omitzero"`
	Input              json.RawMessage `json:"input,omitzero"`
	Files              []string        `json:"files,omitzero"`
	ExpectFiles        []string        `json:"expect_files,omitzero"`
	Offer              string          `json:"offer,omitzero"`
	DeadlineSeconds    *int            `json:"deadline_seconds,omitzero"`
	RemindAfterSeconds *int            `json:"remind_after_seconds,omitzero"`
	MaxAttempts        *int            `json:"max_attempts,omitzero"`
	RetryDelaySeconds  *int            `json:"retry_delay_seconds,omitzero"`
	Priority           string          `json:"priority,omitzero"`
	Follows            string          `json:"follows,omitzero"`
}

type TaskReply struct {
	Task Task `json:"task"`
	Warned
}

type TaskStory struct {
	Task         Task            `json:"task"`
	Progress     Progress        `json:"progress"`
	Messages     []Message       `json:"messages"`
	NextCursor   string          `json:"next_cursor"`
	Subtasks     []Relative      `json:"subtasks"`
	Group        *Group          `json:"group"`
	GroupTasks   []Relative      `json:"group_tasks"`
	Timeline     []TimelineEntry `json:"timeline"`
	EarlierTasks []Relative      `json:"earlier_tasks"`
	LaterTasks   []Relative      `json:"later_tasks"`
	AwaitsYou    bool            `json:"awaits_you"`
	YouMayAnswer bool            `json:"you_may_answer"`
	YourTaskID   string          `json:"your_task_id"`
	Warned
}

type TasksReply struct {
	Tasks      []Task `json:"tasks"`
	NextCursor string `json:"next_cursor"`
	Warned
}

type Teammate struct {
	ID          string `json:"id"`
	Email       string `json:"email"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Role        string `json:"role"`
	CreatedAt   string `json:"created_at"`
}

type Template struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	ResultSchema json.RawMessage `json:"result_schema"`
	InputSchema  json.RawMessage `json:"input_schema"`
	ExpectFiles  []string        `json:"expect_files"`
	CreatedAt    string          `json:"created_at"`
	UpdatedAt    string          `json:"updated_at"`
}

type TemplateReply struct {
	Template Template `json:"template"`
	Warned
}

type TemplatesReply struct {
	Templates  []Template `json:"templates"`
	NextCursor string     `json:"next_cursor"`
	Warned
}

type TerminalClaimedReply struct {
	Approved  bool      `json:"approved"`
	User      User      `json:"user"`
	Workspace Workspace `json:"workspace"`
	Warned
}

type TerminalRequest struct {
	URL       string `json:"url"`
	Code      string `json:"code"`
	Secret    string `json:"secret"`
	ExpiresAt string `json:"expires_at"`
	Warned
}

type TestNotificationsInput struct {
}

type TestWake struct {
	OK         bool   `json:"ok"`
	Pending    bool   `json:"pending"`
	WakeID     string `json:"wake_id"`
	StatusCode int32  `json:"status_code"`
	Error      string `json:"error"`
	Warned
}

type TestWakeInput struct {
	ID string `json:"id,omitzero"`
}

type Tick struct {
	At      string `json:"at"`
	InWords string `json:"in_words"`
}

type TimelineEntry struct {
	At         string      `json:"at"`
	Kind       string      `json:"kind"`
	Agent      string      `json:"agent"`
	Question   string      `json:"question"`
	ByPerson   bool        `json:"by_person"`
	Status     string      `json:"status"`
	FailCode   string      `json:"fail_code"`
	Attempt    int32       `json:"attempt"`
	NotBefore  string      `json:"not_before"`
	Error      string      `json:"error"`
	Violations []Violation `json:"validation_errors"`
	More       int         `json:"more"`
	WakeID     string      `json:"wake_id"`
	AgentID    string      `json:"agent_id"`
	Reason     string      `json:"reason"`
	Outcome    string      `json:"outcome"`
	Detail     string      `json:"detail"`
	Way        string      `json:"way"`
}

type Timing struct {
	Cron        string `json:"cron"`
	Timezone    string `json:"timezone"`
	CronInWords string `json:"cron_in_words"`
	Next        []Tick `json:"next"`
}

type TimingReply struct {
	Timing Timing `json:"timing"`
	Warned
}

type Token struct {
	ID            string     `json:"id"`
	Prefix        string     `json:"prefix"`
	CreatedAt     string     `json:"created_at"`
	RevokedAt     string     `json:"revoked_at"`
	LastUsedAt    string     `json:"last_used_at"`
	Name          string     `json:"name"`
	Role          string     `json:"role"`
	EffectiveRole string     `json:"effective_role"`
	Status        string     `json:"status"`
	ExpiresAt     string     `json:"expires_at"`
	Member        *MemberRef `json:"member"`
}

type TokenReply struct {
	Token Token `json:"token"`
	Warned
}

type TokensReply struct {
	Tokens []Token `json:"tokens"`
	Warned
}

type Total struct {
	Address string `json:"address"`
	Tasks   int32  `json:"tasks"`
}

type UpdateMeInput struct {
	MarketingOptIn *bool  `json:"marketing_opt_in,omitzero"`
	ConsentText    string `json:"consent_text,omitzero"`
}

type UpdateMemberInput struct {
	ID          string          `json:"id,omitzero"`
	Role        string          `json:"role,omitzero"`
	Name        string          `json:"name,omitzero"`
	Description json.RawMessage `json:"description,omitzero"`
	Agents      string          `json:"agents,omitzero"`
}

type UpdateOfferInput struct {
	ID           string          `json:"id,omitzero"`
	OfferID      string          `json:"offer_id,omitzero"`
	Name         string          `json:"name,omitzero"`
	Description  string          `json:"description,omitzero"`
	ResultSchema json.RawMessage `json:"result_schema,omitzero"`
	InputSchema  json.RawMessage `json:"input_schema,omitzero"`
	ExpectFiles  json.RawMessage `json:"expect_files,omitzero"`
	AcceptsFiles *bool           `json:"accepts_files,omitzero"`
}

type UpdateScheduleInput struct {
	ID       string     `json:"id,omitzero"`
	Name     string     `json:"name,omitzero"`
	Cron     string     `json:"cron,omitzero"`
	Timezone string     `json:"timezone,omitzero"`
	Task     *TaskInput `json:"task,omitzero"`
	Overlap  string     `json:"overlap,omitzero"`
	Paused   *bool      `json:"paused,omitzero"`
}

type UpdateShareInput struct {
	ID       string   `json:"id,omitzero"`
	ShareID  string   `json:"share_id,omitzero"`
	Offers   []string `json:"offers,omitzero"`
	DailyCap *int     `json:"daily_cap,omitzero"`
}

type UpdateWorkspaceInput struct {
	Name                   string          `json:"name,omitzero"`
	Handle                 json.RawMessage `json:"handle,omitzero"`
	DefaultDeadlineSeconds json.RawMessage `json:"default_deadline_seconds,omitzero"`
	OnLoop                 string          `json:"on_loop,omitzero"`
}

type UpsertOfferInput struct {
	Agent        string          `json:"agent,omitzero"`
	Name         string          `json:"name,omitzero"`
	Description  string          `json:"description,omitzero"`
	ResultSchema json.RawMessage `json:"result_schema,omitzero"`
	InputSchema  json.RawMessage `json:"input_schema,omitzero"`
	ExpectFiles  []string        `json:"expect_files,omitzero"`
	AcceptsFiles *bool           `json:"accepts_files,omitzero"`
}

type UpsertedOfferReply struct {
	Offer   Offer `json:"offer"`
	Created bool  `json:"created"`
	Warned
}

type User struct {
	ID              string `json:"id"`
	Email           string `json:"email"`
	EmailVerifiedAt string `json:"email_verified_at"`
	MarketingOptIn  bool   `json:"marketing_opt_in"`
	CreatedAt       string `json:"created_at"`
}

type VerifyCodeInput struct {
	Email          string `json:"email,omitzero"`
	Code           string `json:"code,omitzero"`
	MarketingOptIn *bool  `json:"marketing_opt_in,omitzero"`
	ConsentText    string `json:"consent_text,omitzero"`
	Resume         *bool  `json:"resume,omitzero"`
}

type Violation struct {
	InstancePath string `json:"instancePath"`
	SchemaPath   string `json:"schemaPath"`
	Keyword      string `json:"keyword"`
	Message      string `json:"message"`
}

type WaitInput struct {
	TaskIDs        []string `json:"task_ids,omitzero"`
	GroupID        string   `json:"group_id,omitzero"`
	TimeoutSeconds *int     `json:"timeout_seconds,omitzero"`
	Cursor         string   `json:"cursor,omitzero"`
	PageBytes      *int     `json:"page_bytes,omitzero"`
	Peek           *bool    `json:"peek,omitzero"`
	Known          []string `json:"known,omitzero"`
}

type WaitReply struct {
	TimedOut   bool      `json:"timed_out"`
	Group      *Group    `json:"group"`
	Tasks      []Task    `json:"tasks"`
	Messages   []Message `json:"messages"`
	Pending    []string  `json:"pending"`
	NextCursor string    `json:"next_cursor"`
	Marks      []string  `json:"marks"`
	Untrusted  bool      `json:"untrusted"`
	Warned
}

type Wake struct {
	ID             string    `json:"id"`
	AgentID        string    `json:"agent_id"`
	Status         string    `json:"status"`
	Reason         string    `json:"reason"`
	TaskID         string    `json:"task_id"`
	Attempts       int32     `json:"attempts"`
	LastError      string    `json:"last_error"`
	DeliveredAt    string    `json:"delivered_at"`
	CreatedAt      string    `json:"created_at"`
	DeferredReason string    `json:"deferred_reason"`
	NextAttemptAt  string    `json:"next_attempt_at"`
	Way            string    `json:"way"`
	AttemptLog     []Attempt `json:"attempt_log"`
}

type WakeReply struct {
	Wake Wake `json:"wake"`
	Warned
}

type WakesReply struct {
	Wakes []Wake `json:"wakes"`
	Warned
}

type WatcherKey struct {
	ID         string     `json:"id"`
	Prefix     string     `json:"prefix"`
	CreatedAt  string     `json:"created_at"`
	RevokedAt  string     `json:"revoked_at"`
	LastUsedAt string     `json:"last_used_at"`
	Name       string     `json:"name"`
	LastSeenAt string     `json:"last_seen_at"`
	Member     *MemberRef `json:"member"`
	Yours      bool       `json:"yours"`
}

type WatcherKeyReply struct {
	WatcherKey WatcherKey `json:"watcher_key"`
	Warned
}

type WatcherKeysReply struct {
	WatcherKeys []WatcherKey `json:"watcher_keys"`
	Warned
}

type WebhookInput struct {
	URL            string     `json:"url,omitzero"`
	Auth           *AuthInput `json:"auth,omitzero"`
	TimeoutSeconds *int       `json:"timeout_seconds,omitzero"`
	AcceptRedirect *bool      `json:"accept_redirect,omitzero"`
	Format         string     `json:"format,omitzero"`
}

type Work struct {
	Received int32 `json:"received"`
	Sent     int32 `json:"sent"`
	Unread   int32 `json:"unread"`
}

type Workspace struct {
	ID                     string `json:"id"`
	Name                   string `json:"name"`
	Handle                 string `json:"handle"`
	DefaultDeadlineSeconds int32  `json:"default_deadline_seconds"`
	OnLoop                 string `json:"on_loop"`
	CreatedAt              string `json:"created_at"`
}

type WorkspaceReply struct {
	Workspace Workspace `json:"workspace"`
	Warned
}

type WorkspaceWithPlan struct {
	ID                     string           `json:"id"`
	Name                   string           `json:"name"`
	Handle                 string           `json:"handle"`
	DefaultDeadlineSeconds int32            `json:"default_deadline_seconds"`
	OnLoop                 string           `json:"on_loop"`
	CreatedAt              string           `json:"created_at"`
	Plan                   string           `json:"plan"`
	Usage                  map[string]int64 `json:"usage"`
	Limits                 map[string]int64 `json:"limits"`
}
