package permission

import (
	auditv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/audit/v1"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	exportv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/export/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
)

// table says who may call each gRPC method. What it does not list is refused.
//
// Where a member may touch only what is her own, the handler also calls RequireOwnOrAdmin.
var table = map[string]Rule{
	// Signing in, and the account.
	authv1.AccountService_RequestCode_FullMethodName:     {Visitor, NoRole},
	authv1.AccountService_VerifyCode_FullMethodName:      {Visitor, NoRole},
	authv1.AccountService_Logout_FullMethodName:          {Visitor, NoRole},
	authv1.AccountService_Unsubscribe_FullMethodName:     {Visitor, NoRole},
	authv1.AccountService_GetMe_FullMethodName:           {Person, Viewer},
	authv1.AccountService_UpdateMe_FullMethodName:        {Session, Viewer},
	authv1.AccountService_SwitchWorkspace_FullMethodName: {Session, Viewer},
	authv1.AccountService_CreateWorkspace_FullMethodName: {Session, Viewer},
	authv1.AccountService_UpdateWorkspace_FullMethodName: {Person, Admin},
	authv1.AccountService_SetHandle_FullMethodName:       {Agent, Admin},

	// A person's own sessions.
	authv1.SessionService_ListSessions_FullMethodName:        {Session, Viewer},
	authv1.SessionService_RevokeSession_FullMethodName:       {Session, Viewer},
	authv1.SessionService_RevokeOtherSessions_FullMethodName: {Session, Viewer},

	// A member's own notifications. An agent that can read a terminal's session must not silence or redirect them.
	authv1.NotificationService_GetNotifications_FullMethodName: {Session, Viewer},
	authv1.NotificationService_SetNotifications_FullMethodName: {Browser, Viewer},
	authv1.NotificationService_LookUpWays_FullMethodName:       {Service, NoRole},
	authv1.NotificationService_MailMember_FullMethodName:       {Service, NoRole},
	wakesv1.WakeService_ListNotifications_FullMethodName:       {Session, Viewer},
	wakesv1.WakeService_TestNotifications_FullMethodName:       {Session, Viewer},
	wakesv1.WakeService_HurryNotifications_FullMethodName:      {Browser, Viewer},

	// API tokens.
	authv1.TokenService_CreateToken_FullMethodName: {Session, Member},
	authv1.TokenService_ListTokens_FullMethodName:  {Person, Member},
	authv1.TokenService_RevokeToken_FullMethodName: {Person, Member},

	// Members. Anyone may leave, and may change her own name and description. All else needs an admin.
	authv1.MemberService_CreateInvitation_FullMethodName:  {Browser, Admin},
	authv1.MemberService_ListInvitations_FullMethodName:   {Person, Admin},
	authv1.MemberService_RevokeInvitation_FullMethodName:  {Browser, Admin},
	authv1.MemberService_AcceptInvitation_FullMethodName:  {Session, Viewer},
	authv1.MemberService_DeclineInvitation_FullMethodName: {Session, Viewer},
	authv1.MemberService_ListMembers_FullMethodName:       {Person, Viewer},
	authv1.MemberService_ListHoldings_FullMethodName:      {Person, Viewer},
	authv1.MemberService_UpdateMember_FullMethodName:      {Browser, Viewer},
	authv1.MemberService_RemoveMember_FullMethodName:      {Browser, Viewer},

	// Single sign-on, and terminals that a browser approves.
	authv1.SignInService_GetSignInMethods_FullMethodName:      {Visitor, NoRole},
	authv1.SignInService_StartOIDC_FullMethodName:             {Visitor, NoRole},
	authv1.SignInService_FinishOIDC_FullMethodName:            {Visitor, NoRole},
	authv1.SignInService_UntieAccount_FullMethodName:          {Operator, NoRole},
	authv1.SignInService_RequestTerminalSignIn_FullMethodName: {Visitor, NoRole},
	authv1.SignInService_FindTerminalSignIn_FullMethodName:    {Browser, Viewer},
	authv1.SignInService_DecideTerminalSignIn_FullMethodName:  {Browser, Viewer},
	authv1.SignInService_ClaimTerminalSignIn_FullMethodName:   {Visitor, NoRole},

	// Agents and their credentials.
	authv1.AgentService_CreateJoinCode_FullMethodName: {Person, Member},
	authv1.AgentService_ListJoinCodes_FullMethodName:  {Person, Member},
	authv1.AgentService_RevokeJoinCode_FullMethodName: {Person, Member},
	authv1.AgentService_RotateJoinCode_FullMethodName: {Person, Member},
	authv1.AgentService_RegisterAgent_FullMethodName:  {Visitor, NoRole},
	authv1.AgentService_CreateAgent_FullMethodName:    {Person, Member},
	authv1.AgentService_ListAgents_FullMethodName:     {Person, Viewer},
	authv1.AgentService_GetAgent_FullMethodName:       {Person, Viewer},
	authv1.AgentService_RevokeAgent_FullMethodName:    {Person, Member},
	authv1.AgentService_CreateKey_FullMethodName:      {Person, Member},
	authv1.AgentService_ListKeys_FullMethodName:       {Person, Member},
	authv1.AgentService_RevokeKey_FullMethodName:      {Person, Member},
	authv1.AgentService_GetDelivery_FullMethodName:    {Person, Member},
	authv1.AgentService_SetDelivery_FullMethodName:    {Person, Member},
	authv1.AgentService_SetPools_FullMethodName:       {Person, Admin},
	authv1.AgentService_SetBrakes_FullMethodName:      {Person, Member},
	authv1.AgentService_SetSharing_FullMethodName:     {Person | Agent, Admin},
	authv1.AgentService_GetSelf_FullMethodName:        {Agent, Member},
	authv1.AgentService_ListPeers_FullMethodName:      {Agent, Member},
	authv1.AgentService_SetWaiting_FullMethodName:     {Agent, Member},

	// OAuth. Only a person in a browser consents. The protocol's endpoints judge the code or token that they are shown.
	authv1.OAuthService_RegisterClient_FullMethodName:       {Visitor, NoRole},
	authv1.OAuthService_CheckAuthorization_FullMethodName:   {Browser, Viewer},
	authv1.OAuthService_ApproveAuthorization_FullMethodName: {Browser, Member},
	authv1.OAuthService_IssueTokens_FullMethodName:          {Visitor, NoRole},
	authv1.OAuthService_RevokeGrant_FullMethodName:          {Visitor, NoRole},
	authv1.OAuthService_ListConnections_FullMethodName:      {Person, Member},
	authv1.OAuthService_Disconnect_FullMethodName:           {Person, Member},

	// Loops between agents.
	authv1.LoopService_ReportLoop_FullMethodName:  {Service, NoRole},
	authv1.LoopService_ListLoops_FullMethodName:   {Person, Viewer},
	authv1.LoopService_PauseLoop_FullMethodName:   {Person, Member},
	authv1.LoopService_DismissLoop_FullMethodName: {Person, Member},

	// Tasks and messages. A person answers only in a browser, since agents may be able to read her other credentials.
	tasksv1.TaskService_CreateTask_FullMethodName:         {Person | Agent, Member},
	tasksv1.TaskService_CreateTaskGroup_FullMethodName:    {Agent, Member},
	tasksv1.TaskService_ReportProgress_FullMethodName:     {Agent, Member},
	tasksv1.TaskService_ClaimTask_FullMethodName:          {Agent, Member},
	tasksv1.TaskService_Wait_FullMethodName:               {Agent, Member},
	tasksv1.TaskService_MarkRead_FullMethodName:           {Agent, Member},
	tasksv1.TaskService_CancelCall_FullMethodName:         {Agent, Member},
	tasksv1.TaskService_GetTask_FullMethodName:            {Agent, Member},
	tasksv1.TaskService_ListTasks_FullMethodName:          {Agent, Member},
	tasksv1.TaskService_GetAddressedTask_FullMethodName:   {Agent, Member},
	tasksv1.TaskService_AwaitAddressedTask_FullMethodName: {Agent, Member},
	tasksv1.TaskService_ListAddressedTasks_FullMethodName: {Agent, Member},
	tasksv1.TaskService_CompleteTask_FullMethodName:       {Browser | Agent, Member},
	tasksv1.TaskService_Ask_FullMethodName:                {Browser | Agent, Member},
	tasksv1.TaskService_FailTask_FullMethodName:           {Browser | Agent, Member},
	tasksv1.TaskService_AnswerTask_FullMethodName:         {Person | Agent, Member},
	tasksv1.TaskService_CancelTask_FullMethodName:         {Person | Agent, Member},
	tasksv1.TaskService_SendMessage_FullMethodName:        {Person | Agent, Member},
	tasksv1.TaskService_ListMessages_FullMethodName:       {Agent, Member},
	tasksv1.TaskService_ListWorkspaceTasks_FullMethodName: {Person, Viewer},
	tasksv1.TaskService_GetWorkspaceTask_FullMethodName:   {Person, Viewer},
	tasksv1.TaskService_CountMemberTasks_FullMethodName:   {Person, Viewer},
	tasksv1.TaskService_DeleteTask_FullMethodName:         {Person, Admin},
	tasksv1.TaskService_DeleteReadMessages_FullMethodName: {Person, Admin},

	// A person's inbox. A viewer's is empty.
	tasksv1.TaskService_ListInbox_FullMethodName:      {Person, Viewer},
	tasksv1.TaskService_CountInbox_FullMethodName:     {Person, Viewer},
	tasksv1.TaskService_MarkTaskRead_FullMethodName:   {Browser, Member},
	tasksv1.TaskService_DismissMessage_FullMethodName: {Person, Member},

	// Files. The handlers decide who may read which.
	tasksv1.FileService_UploadFile_FullMethodName:   {Person | Agent, Member},
	tasksv1.FileService_DownloadFile_FullMethodName: {Person | Agent, Viewer},
	tasksv1.FileService_GetFile_FullMethodName:      {Person | Agent, Viewer},

	// A2A pushes. The handlers admit only a task's sender.
	tasksv1.PushService_SetPushSetting_FullMethodName:       {Agent, Member},
	tasksv1.PushService_ListPushSettings_FullMethodName:     {Agent, Member},
	tasksv1.PushService_DeletePushSetting_FullMethodName:    {Agent, Member},
	authv1.PushTargetService_CheckPushTarget_FullMethodName: {Agent, Member},
	authv1.PushTargetService_SealPushTarget_FullMethodName:  {Service, NoRole},
	authv1.PushTargetService_OpenPushTarget_FullMethodName:  {Service, NoRole},

	// Templates.
	tasksv1.TemplateService_SaveTemplate_FullMethodName:      {Person | Agent, Member},
	tasksv1.TemplateService_ListTemplates_FullMethodName:     {Person | Agent, Viewer},
	tasksv1.TemplateService_ListTemplateNames_FullMethodName: {Person | Agent, Viewer},
	tasksv1.TemplateService_GetTemplate_FullMethodName:       {Person, Viewer},
	tasksv1.TemplateService_DeleteTemplate_FullMethodName:    {Person, Member},

	// Schedules. Any member may change any, since that makes her its sender.
	tasksv1.ScheduleService_CreateSchedule_FullMethodName:  {Person, Member},
	tasksv1.ScheduleService_ListSchedules_FullMethodName:   {Person, Viewer},
	tasksv1.ScheduleService_GetSchedule_FullMethodName:     {Person, Viewer},
	tasksv1.ScheduleService_UpdateSchedule_FullMethodName:  {Person, Member},
	tasksv1.ScheduleService_DeleteSchedule_FullMethodName:  {Person, Member},
	tasksv1.ScheduleService_RunSchedule_FullMethodName:     {Person, Member},
	tasksv1.ScheduleService_PreviewSchedule_FullMethodName: {Person, Viewer},

	// Sharing. Only a person with a session approves a share.
	tasksv1.SharingService_ListOffers_FullMethodName:         {Person, Admin},
	tasksv1.SharingService_CreateOffer_FullMethodName:        {Person, Admin},
	tasksv1.SharingService_UpdateOffer_FullMethodName:        {Person, Admin},
	tasksv1.SharingService_UpsertOffer_FullMethodName:        {Agent, Admin},
	tasksv1.SharingService_DeleteOffer_FullMethodName:        {Person | Agent, Admin},
	tasksv1.SharingService_ListShares_FullMethodName:         {Person | Agent, Admin},
	tasksv1.SharingService_ListPendingShares_FullMethodName:  {Person, Admin},
	tasksv1.SharingService_ListReceivedShares_FullMethodName: {Person, Admin},
	tasksv1.SharingService_InviteGuest_FullMethodName:        {Person | Agent, Admin},
	tasksv1.SharingService_UpdateShare_FullMethodName:        {Person, Admin},
	tasksv1.SharingService_ApproveShare_FullMethodName:       {Session, Admin},
	tasksv1.SharingService_RevokeShare_FullMethodName:        {Person | Agent, Admin},
	tasksv1.SharingService_GetAgentCard_FullMethodName:       {Agent, Member},

	// Usage and activity.
	tasksv1.LedgerService_GetUsage_FullMethodName:         {Person | Agent, Viewer},
	tasksv1.LedgerService_FindCappedAgents_FullMethodName: {Person, Viewer},
	tasksv1.LedgerService_GetActivity_FullMethodName:      {Person, Viewer},
	tasksv1.LedgerService_AwaitChange_FullMethodName:      {Person, Viewer},
	tasksv1.LedgerService_CountActivity_FullMethodName:    {Operator, NoRole},
	tasksv1.LedgerService_CatchUp_FullMethodName:          {Service, NoRole},

	// Wakes.
	wakesv1.WakeService_TestWake_FullMethodName:          {Person, Member},
	wakesv1.WakeService_GetWake_FullMethodName:           {Person, Member},
	wakesv1.WakeService_ListWakes_FullMethodName:         {Person, Member},
	wakesv1.WakeService_RetryWake_FullMethodName:         {Person, Member},
	wakesv1.WakeService_SendWake_FullMethodName:          {Person, Member},
	wakesv1.WakeService_ListFailingAgents_FullMethodName: {Person | Agent, Viewer},
	wakesv1.WakeService_ListTaskWakes_FullMethodName:     {Person | Agent, Viewer},
	wakesv1.WakeService_SummarizeWakes_FullMethodName:    {Person, Viewer},
	wakesv1.WakeService_RerouteWakes_FullMethodName:      {Person, Member},
	wakesv1.WakeService_AttemptDueWakes_FullMethodName:   {Service, NoRole},
	wakesv1.WakeService_ForgetWorkspace_FullMethodName:   {Operator, NoRole},

	// Watchers.
	authv1.WatcherService_CreateWatcherKey_FullMethodName: {Person, Member},
	authv1.WatcherService_ListWatcherKeys_FullMethodName:  {Person, Member},
	authv1.WatcherService_RevokeWatcherKey_FullMethodName: {Person, Member},
	authv1.WatcherService_CheckIn_FullMethodName:          {Watcher, NoRole},
	wakesv1.LocalWakeService_PollWakes_FullMethodName:     {Watcher, NoRole},
	wakesv1.LocalWakeService_AckWakes_FullMethodName:      {Watcher, NoRole},

	// The audit log.
	auditv1.AuditService_ListAuditEntries_FullMethodName: {Person, Admin},

	// Running the relay.
	authv1.OperatorService_ListWorkspaces_FullMethodName:  {Operator, NoRole},
	authv1.OperatorService_SetPlan_FullMethodName:         {Operator, NoRole},
	authv1.OperatorService_MintJoinCode_FullMethodName:    {Operator, NoRole},
	authv1.OperatorService_DeleteWorkspace_FullMethodName: {Operator, NoRole},
	authv1.OperatorService_ListSubscribers_FullMethodName: {Operator, NoRole},
	authv1.OperatorService_CountSignups_FullMethodName:    {Operator, NoRole},
	authv1.OperatorService_Reseal_FullMethodName:          {Operator, NoRole},
	exportv1.ExportService_ExportPage_FullMethodName:      {Operator, NoRole},

	// What the other services ask of auth.
	authv1.DirectoryService_Authenticate_FullMethodName:    {Service, NoRole},
	authv1.DirectoryService_Resolve_FullMethodName:         {Service, NoRole},
	authv1.DirectoryService_FindAgent_FullMethodName:       {Service, NoRole},
	authv1.DirectoryService_LookUpAgent_FullMethodName:     {Service, NoRole},
	authv1.DirectoryService_FindSharedAgent_FullMethodName: {Service, NoRole},
	authv1.DirectoryService_FindPool_FullMethodName:        {Service, NoRole},
	authv1.DirectoryService_FindPerson_FullMethodName:      {Service, NoRole},
	authv1.DirectoryService_LookUpPerson_FullMethodName:    {Service, NoRole},
	authv1.DirectoryService_LookUpSender_FullMethodName:    {Service, NoRole},
	authv1.DirectoryService_ListPeople_FullMethodName:      {Service, NoRole},
	authv1.DirectoryService_FindHandles_FullMethodName:     {Service, NoRole},
	authv1.DirectoryService_FindHandleOwner_FullMethodName: {Service, NoRole},
	authv1.DirectoryService_ListEvents_FullMethodName:      {Service, NoRole},
	authv1.DirectoryService_FinishEvent_FullMethodName:     {Service, NoRole},
}
