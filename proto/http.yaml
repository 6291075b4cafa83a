# Generated from the gateway's operations by make generate. Do not edit.
# grpc-gateway makes a handler for each of these routes.
type: google.api.Service
config_version: 3

http:
  rules:
    - selector: replyslip.auth.v1.AccountService.RequestCode
      post: /api/v1/auth/request-code
      body: "*"
    - selector: replyslip.auth.v1.AccountService.VerifyCode
      post: /api/v1/auth/verify-code
      body: "*"
    - selector: replyslip.auth.v1.AccountService.Logout
      post: /api/v1/auth/logout
    - selector: replyslip.auth.v1.AccountService.GetMe
      get: /api/v1/auth/me
    - selector: replyslip.auth.v1.AccountService.UpdateMe
      patch: /api/v1/auth/me
      body: "*"
    - selector: replyslip.auth.v1.AccountService.SwitchWorkspace
      post: /api/v1/auth/switch
      body: "*"
    - selector: replyslip.auth.v1.AccountService.CreateWorkspace
      post: /api/v1/workspaces
      body: "*"
    - selector: replyslip.auth.v1.AccountService.UpdateWorkspace
      patch: /api/v1/workspaces/current
      body: "*"
    - selector: replyslip.auth.v1.SignInService.GetSignInMethods
      get: /api/v1/auth/methods
    - selector: replyslip.auth.v1.SignInService.RequestTerminalSignIn
      post: /api/v1/auth/terminal
      body: "*"
    - selector: replyslip.auth.v1.SignInService.ClaimTerminalSignIn
      post: /api/v1/auth/terminal/claim
      body: "*"
    - selector: replyslip.auth.v1.SessionService.ListSessions
      get: /api/v1/sessions
    - selector: replyslip.auth.v1.SessionService.RevokeSession
      post: /api/v1/sessions/{id}/revoke
    - selector: replyslip.auth.v1.SessionService.RevokeOtherSessions
      post: /api/v1/sessions/revoke-others
    - selector: replyslip.auth.v1.NotificationService.GetNotifications
      get: /api/v1/auth/me/notifications
    - selector: replyslip.auth.v1.NotificationService.SetNotifications
      put: /api/v1/auth/me/notifications
      body: "*"
    - selector: replyslip.wakes.v1.WakeService.TestNotifications
      post: /api/v1/auth/me/notifications/test
    - selector: replyslip.wakes.v1.WakeService.ListNotifications
      get: /api/v1/auth/me/notifications/recent
    - selector: replyslip.auth.v1.TokenService.CreateToken
      post: /api/v1/tokens
      body: "*"
    - selector: replyslip.auth.v1.TokenService.ListTokens
      get: /api/v1/tokens
    - selector: replyslip.auth.v1.TokenService.RevokeToken
      post: /api/v1/tokens/{id}/revoke
    - selector: replyslip.auth.v1.MemberService.ListMembers
      get: /api/v1/members
    - selector: replyslip.auth.v1.MemberService.ListHoldings
      get: /api/v1/members/{id}/holdings
    - selector: replyslip.auth.v1.MemberService.UpdateMember
      patch: /api/v1/members/{id}
      body: "*"
    - selector: replyslip.auth.v1.MemberService.RemoveMember
      delete: /api/v1/members/{id}
    - selector: replyslip.auth.v1.MemberService.CreateInvitation
      post: /api/v1/invitations
      body: "*"
    - selector: replyslip.auth.v1.MemberService.ListInvitations
      get: /api/v1/invitations
    - selector: replyslip.auth.v1.MemberService.RevokeInvitation
      delete: /api/v1/invitations/{id}
    - selector: replyslip.auth.v1.MemberService.AcceptInvitation
      post: /api/v1/invitations/{id}/accept
    - selector: replyslip.auth.v1.MemberService.DeclineInvitation
      post: /api/v1/invitations/{id}/decline
    - selector: replyslip.auth.v1.AgentService.CreateJoinCode
      post: /api/v1/join-codes
      body: "*"
    - selector: replyslip.auth.v1.AgentService.ListJoinCodes
      get: /api/v1/join-codes
    - selector: replyslip.auth.v1.AgentService.RevokeJoinCode
      post: /api/v1/join-codes/{id}/revoke
    - selector: replyslip.auth.v1.AgentService.RotateJoinCode
      post: /api/v1/join-codes/{id}/rotate
    - selector: replyslip.auth.v1.AgentService.RegisterAgent
      post: /api/v1/agents/register
      body: "*"
    - selector: replyslip.auth.v1.AgentService.CreateAgent
      post: /api/v1/agents
      body: "*"
    - selector: replyslip.auth.v1.AgentService.ListAgents
      get: /api/v1/agents
    - selector: replyslip.auth.v1.AgentService.GetAgent
      get: /api/v1/agents/{id}
    - selector: replyslip.auth.v1.AgentService.SetBrakes
      patch: /api/v1/agents/{id}
      body: "*"
    - selector: replyslip.auth.v1.AgentService.SetPools
      put: /api/v1/agents/{id}/pools
      body: "*"
    - selector: replyslip.auth.v1.AgentService.RevokeAgent
      post: /api/v1/agents/{id}/revoke
    - selector: replyslip.auth.v1.AgentService.CreateKey
      post: /api/v1/agents/{id}/keys
    - selector: replyslip.auth.v1.AgentService.ListKeys
      get: /api/v1/agents/{id}/keys
    - selector: replyslip.auth.v1.AgentService.RevokeKey
      post: /api/v1/agents/{id}/keys/{key_id}/revoke
    - selector: replyslip.auth.v1.OAuthService.ListConnections
      get: /api/v1/agents/{id}/connections
    - selector: replyslip.auth.v1.OAuthService.Disconnect
      delete: /api/v1/agents/{id}/connections/{connection_id}
    - selector: replyslip.auth.v1.AgentService.GetDelivery
      get: /api/v1/agents/{id}/delivery
    - selector: replyslip.auth.v1.AgentService.SetDelivery
      put: /api/v1/agents/{id}/delivery
      body: "*"
    - selector: replyslip.wakes.v1.WakeService.TestWake
      post: /api/v1/agents/{id}/test-wake
    - selector: replyslip.wakes.v1.WakeService.ListWakes
      get: /api/v1/agents/{id}/wakes
    - selector: replyslip.wakes.v1.WakeService.GetWake
      get: /api/v1/agents/{id}/wakes/{wake_id}
    - selector: replyslip.wakes.v1.WakeService.RetryWake
      post: /api/v1/agents/{id}/wakes/{wake_id}/retry
    - selector: replyslip.wakes.v1.WakeService.SendWake
      post: /api/v1/agents/{id}/wakes/{wake_id}/send
    - selector: replyslip.tasks.v1.TaskService.CreateTask
      post: /api/v1/tasks
      body: "*"
    - selector: replyslip.tasks.v1.TaskService.CompleteTask
      post: /api/v1/tasks/{id}/complete
      body: "*"
    - selector: replyslip.tasks.v1.TaskService.Ask
      post: /api/v1/tasks/{id}/ask
      body: "*"
    - selector: replyslip.tasks.v1.TaskService.FailTask
      post: /api/v1/tasks/{id}/fail
      body: "*"
    - selector: replyslip.tasks.v1.TaskService.AnswerTask
      post: /api/v1/tasks/{id}/answer
      body: "*"
    - selector: replyslip.tasks.v1.TaskService.CancelTask
      post: /api/v1/tasks/{id}/cancel
      body: "*"
    - selector: replyslip.tasks.v1.TaskService.SendMessage
      post: /api/v1/tasks/{task_id}/messages
      body: "*"
    - selector: replyslip.tasks.v1.TaskService.DeleteReadMessages
      delete: /api/v1/messages
    - selector: replyslip.tasks.v1.FileService.GetFile
      get: /api/v1/files/{id}
    - selector: replyslip.tasks.v1.TaskService.ListInbox
      get: /api/v1/inbox
    - selector: replyslip.tasks.v1.TaskService.CountInbox
      get: /api/v1/inbox/count
    - selector: replyslip.tasks.v1.TaskService.MarkTaskRead
      post: /api/v1/tasks/{id}/read
    - selector: replyslip.tasks.v1.TaskService.DismissMessage
      post: /api/v1/inbox/messages/{id}/dismiss
    - selector: replyslip.tasks.v1.TaskService.ListWorkspaceTasks
      get: /api/v1/tasks
    - selector: replyslip.tasks.v1.TaskService.GetWorkspaceTask
      get: /api/v1/tasks/{id}
    - selector: replyslip.tasks.v1.TaskService.DeleteTask
      delete: /api/v1/tasks/{id}
    - selector: replyslip.tasks.v1.LedgerService.GetActivity
      get: /api/v1/activity
    - selector: replyslip.auth.v1.LoopService.ListLoops
      get: /api/v1/loops
    - selector: replyslip.auth.v1.LoopService.PauseLoop
      post: /api/v1/loops/{id}/pause
    - selector: replyslip.auth.v1.LoopService.DismissLoop
      post: /api/v1/loops/{id}/dismiss
    - selector: replyslip.tasks.v1.TemplateService.SaveTemplate
      post: /api/v1/templates
      body: "*"
    - selector: replyslip.tasks.v1.TemplateService.ListTemplates
      get: /api/v1/templates
    - selector: replyslip.tasks.v1.TemplateService.GetTemplate
      get: /api/v1/templates/{name}
    - selector: replyslip.tasks.v1.TemplateService.DeleteTemplate
      delete: /api/v1/templates/{name}
    - selector: replyslip.tasks.v1.ScheduleService.CreateSchedule
      post: /api/v1/schedules
      body: "*"
    - selector: replyslip.tasks.v1.ScheduleService.ListSchedules
      get: /api/v1/schedules
    - selector: replyslip.tasks.v1.ScheduleService.GetSchedule
      get: /api/v1/schedules/{id}
    - selector: replyslip.tasks.v1.ScheduleService.UpdateSchedule
      patch: /api/v1/schedules/{id}
      body: "*"
    - selector: replyslip.tasks.v1.ScheduleService.DeleteSchedule
      delete: /api/v1/schedules/{id}
    - selector: replyslip.tasks.v1.ScheduleService.RunSchedule
      post: /api/v1/schedules/{id}/run
    - selector: replyslip.tasks.v1.ScheduleService.PreviewSchedule
      get: /api/v1/schedule-preview
    - selector: replyslip.auth.v1.AgentService.SetSharing
      put: /api/v1/agents/{id}/sharing
      body: "*"
    - selector: replyslip.tasks.v1.SharingService.ListOffers
      get: /api/v1/agents/{id}/offers
    - selector: replyslip.tasks.v1.SharingService.CreateOffer
      post: /api/v1/agents/{id}/offers
      body: "*"
    - selector: replyslip.tasks.v1.SharingService.UpdateOffer
      patch: /api/v1/agents/{id}/offers/{offer_id}
      body: "*"
    - selector: replyslip.tasks.v1.SharingService.DeleteOffer
      delete: /api/v1/agents/{id}/offers/{offer_id}
    - selector: replyslip.tasks.v1.SharingService.ListPendingShares
      get: /api/v1/shares/pending
    - selector: replyslip.tasks.v1.SharingService.ListShares
      get: /api/v1/agents/{id}/shares
    - selector: replyslip.tasks.v1.SharingService.InviteGuest
      post: /api/v1/agents/{id}/shares
      body: "*"
    - selector: replyslip.tasks.v1.SharingService.UpdateShare
      patch: /api/v1/agents/{id}/shares/{share_id}
      body: "*"
    - selector: replyslip.tasks.v1.SharingService.ApproveShare
      post: /api/v1/agents/{id}/shares/{share_id}/approve
      body: "*"
    - selector: replyslip.tasks.v1.SharingService.RevokeShare
      post: /api/v1/agents/{id}/shares/{share_id}/revoke
    - selector: replyslip.tasks.v1.SharingService.ListReceivedShares
      get: /api/v1/shares/received
    - selector: replyslip.auth.v1.WatcherService.CreateWatcherKey
      post: /api/v1/watcher-keys
      body: "*"
    - selector: replyslip.auth.v1.WatcherService.ListWatcherKeys
      get: /api/v1/watcher-keys
    - selector: replyslip.auth.v1.WatcherService.RevokeWatcherKey
      post: /api/v1/watcher-keys/{id}/revoke
    - selector: replyslip.wakes.v1.LocalWakeService.PollWakes
      post: /api/v1/watcher/poll
    - selector: replyslip.wakes.v1.LocalWakeService.AckWakes
      post: /api/v1/watcher/ack
      body: "*"
    - selector: replyslip.audit.v1.AuditService.ListAuditEntries
      get: /api/v1/audit
