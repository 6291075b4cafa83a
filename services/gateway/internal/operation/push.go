package operation

import (
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

// These operations keep a task's push settings. They have neither tool nor route, since only A2A has such settings.
var pushOperations = list(CheckPushTarget, SetPushSetting, ListPushSettings, DeletePushSetting)

var CheckPushTarget = forward[*authv1.CheckPushTargetRequest](Operation{
	Method: authv1.PushTargetService_CheckPushTarget_FullMethodName,
}, showOK[*authv1.CheckPushTargetResponse])

var SetPushSetting = forward[*tasksv1.SetPushSettingRequest](Operation{
	Method: tasksv1.PushService_SetPushSetting_FullMethodName,
}, (*tasksv1.SetPushSettingResponse).GetSetting)

var ListPushSettings = forward[*tasksv1.ListPushSettingsRequest](Operation{
	Method: tasksv1.PushService_ListPushSettings_FullMethodName,
}, (*tasksv1.ListPushSettingsResponse).GetSettings)

var DeletePushSetting = forward[*tasksv1.DeletePushSettingRequest](Operation{
	Method: tasksv1.PushService_DeletePushSetting_FullMethodName,
}, showOK[*tasksv1.DeletePushSettingResponse])
