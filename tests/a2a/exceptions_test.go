package a2a_test

// exception is a test of the kit that does not pass.
type exception struct {
	// says is a part of its message, so that it cannot begin to fail for another cause unseen.
	says    string
	because string
}

var (
	hasPush      = exception{"Agent supports push notifications", "it is for a server without push notifications"}
	hasStreaming = exception{"Agent supports streaming", "it is for a server without streaming"}
	noExtension  = exception{"required-extension", "it is for a server that requires the kit's own extension"}
	oneCard      = exception{"['agent-card']", "it is for an extended card, and the one card needs a credential"}
	noShould     = exception{"No requirements at this level", "it stands for an empty list, and tests nothing"}
	alwaysATask  = exception{"Expected a Message response",
		"the protocol lets a server answer with a task or a message, and on a relay every message becomes a task"}
	stringResult = exception{"Expected part type 'data', got 'text'",
		"the kit names no schema, so the relay takes only a string; the test with the SDK gets data"}
)

// exceptions lists those tests by pytest's names.
var exceptions = map[string]exception{
	// These two MUSTs fail.
	"test_returns_message_with_text_part[jsonrpc]":   alwaysATask,
	"test_returns_message_with_text_part[http_json]": alwaysATask,
	"test_task_has_data_artifact[jsonrpc]":           stringResult,
	"test_task_has_data_artifact[http_json]":         stringResult,

	// This MAY fails.
	"test_last_modified_present": {"CARD-CACHE-003", "a card is made for each caller, and has an ETag but no date"},

	// The kit skips the rest.
	"test_push_not_supported_jsonrpc":                         hasPush,
	"test_push_not_supported_rest":                            hasPush,
	"test_push_not_supported_returns_400":                     hasPush,
	"test_push_not_supported_returns_unimplemented":           hasPush,
	"test_push_notification_not_supported_error":              hasPush,
	"test_streaming_not_supported_jsonrpc":                    hasStreaming,
	"test_unsupported_operation_error":                        hasStreaming,
	"test_unsupported_operation_returns_400":                  hasStreaming,
	"test_unsupported_operation_returns_unimplemented":        hasStreaming,
	"test_missing_required_extension_returns_error_jsonrpc":   noExtension,
	"test_missing_required_extension_returns_error_http_json": noExtension,
	"test_must_requirement[CARD-EXT-001-jsonrpc]":             oneCard,
	"test_must_requirement[CARD-EXT-001-http_json]":           oneCard,
	"test_must_requirement[CARD-EXT-002-jsonrpc]":             oneCard,
	"test_must_requirement[CARD-EXT-002-http_json]":           oneCard,
	"test_should_requirement[no-requirements-jsonrpc]":        noShould,
	"test_should_requirement[no-requirements-http_json]":      noShould,
}
