package tools

import (
	"bytes"
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
	"github.com/replyslip-go/replyslip/pkg/jsonsyntax"
)

const (
	// maxBatch bounds the batches of the older protocols. Their calls all run at once, and all their replies are held.
	maxBatch = 8
	// maxNesting is above any limit of a tool, and below the one at which the SDK refuses in plain text.
	maxNesting = 512
	// maxEnvelopeBytes bounds all but the tools' arguments. The SDK decodes it into maps of up to 80 times its size.
	maxEnvelopeBytes = 64 << 10
)

const callMethod = "tools/call"

// Repeated keys and broken text are for a tool to refuse, in words of its own.
var asSent = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// envelope is a request's JSON-RPC messages, with the tools' arguments set apart.
//
// The SDK would parse and copy the arguments several times. So it gets the body with a small stand-in for each call's
// arguments, and the operation decodes the real ones, once.
type envelope struct {
	messages []message
	forSDK   []byte
	// isOneMessage says that the body is valid JSON, and no batch.
	isOneMessage bool
}

// message is what the gateway must know of a JSON-RPC message before the SDK sees it.
type message struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
		// RequestID is the id of the call that a cancellation is for.
		RequestID jsontext.Value `json:"requestId"`
		Meta      jsontext.Value `json:"_meta"`
		// Only the SDK reads these two, and Error.
		InputResponses jsontext.Value `json:"inputResponses"`
		RequestState   jsontext.Value `json:"requestState"`
	} `json:"params"`
	Error jsontext.Value `json:"error"`
}

// readEnvelope checks a body's limits and returns its messages. It leaves the syntax errors of a small body to the SDK.
func readEnvelope(body []byte) (envelope, error) {
	brackets := bytes.Count(body, []byte("[")) + bytes.Count(body, []byte("{"))
	if brackets > maxNesting && jsonlimit.DeeperThan(body, maxNesting) {
		return envelope{}, tooLarge("The JSON is nested too deeply; the limit is 128 levels. Nothing was stored.")
	}
	messages, err := readMessages(body)
	if len(messages) > maxBatch {
		return envelope{}, tooLarge("A batch can hold %d messages. Send the calls one by one.", maxBatch)
	}
	if err != nil && len(body) > maxEnvelopeBytes {
		cause := cmp.Or(jsonsyntax.Check(body), err)
		return envelope{}, fault.Invalid.New("invalid_json", "The body is not a JSON-RPC message: %.200s.", cause)
	}
	if err != nil {
		return envelope{messages: messages, forSDK: body}, nil //nolint:nilerr // the SDK words this error
	}

	read := envelope{messages: messages, forSDK: setArgumentsApart(body, messages)}
	if len(read.forSDK) > maxEnvelopeBytes {
		return envelope{}, tooLarge("Apart from a tool's arguments, a request can have 64 KiB. Nothing was stored.")
	}
	shown := jsontext.Value(read.forSDK)
	read.isOneMessage = shown.Kind() == '{' && shown.IsValid()
	return read, nil
}

// readMessages reads one message, or a batch as far as one message past its limit.
func readMessages(body []byte) ([]message, error) {
	// Unmarshal reuses its decoder, which costs more to make than a small message does to read.
	lone := make([]message, 1)
	if json.Unmarshal(body, &lone[0], asSent) == nil {
		return lone, nil
	}

	reader := jsontext.NewDecoder(bytes.NewBuffer(body), asSent)
	isBatch := reader.PeekKind() == '['
	if isBatch {
		_, _ = reader.ReadToken() // it is the bracket
	}
	var messages []message
	for len(messages) <= maxBatch && reader.PeekKind() != ']' {
		var next message
		err := json.UnmarshalDecode(reader, &next)
		messages = append(messages, next)
		if err != nil {
			return messages, err //nolint:wrapcheck // the caller is shown this text
		}
		if !isBatch {
			break
		}
	}
	return messages, nil
}

// setArgumentsApart gives each call the text of its arguments, and returns the body with stand-ins in their place.
func setArgumentsApart(body []byte, messages []message) []byte {
	const usualBytes = 256
	rest := make([]byte, 0, usualBytes)
	copied := 0
	for i := range messages {
		given := &messages[i].Params.Arguments
		if messages[i].Method != callMethod || given.end == 0 {
			continue
		}
		given.text = body[given.start:given.end]
		given.standIn = `{"call":` + strconv.Itoa(i) + `}`
		rest = append(rest, body[copied:given.start]...)
		rest = append(rest, given.standIn...)
		copied = given.end
	}
	return append(rest, body[copied:]...)
}

// callOf returns the message for which the SDK is calling a tool. The SDK tells only the arguments that it was shown.
func (e envelope) callOf(tool string, shown []byte) message {
	for _, sent := range e.messages {
		if sent.Params.Name == tool && sent.Params.Arguments.standIn == string(shown) {
			return sent
		}
	}
	// The SDK has accepted a body that readMessages did not, and so has seen the real arguments.
	var sent message
	sent.Params.Arguments.text = shown
	return sent
}

// countCalls returns how many of the messages need room. A body without any still needs room for the SDK to refuse it.
func (e envelope) countCalls() int64 {
	if len(e.messages) == 0 {
		return 1
	}
	var calls int64
	for _, sent := range e.messages {
		if sent.Method != cancelMethod {
			calls++
		}
	}
	return calls
}

// recipient returns the name that the request's only call sends to, or "".
func (e envelope) recipient() string {
	if len(e.messages) != 1 {
		return ""
	}
	return e.messages[0].Params.Arguments.recipient
}

func tooLarge(format string, args ...any) error {
	return fault.TooLarge.New("too_large", format, args...)
}
