package rest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
)

// readBody stands in for a body that has been read. A marshaler gets no context, so this is how it finds the request.
type readBody struct {
	io.ReadCloser
	ctx     context.Context
	request *request
}

// marshaler stands in for protojson, which rounds big numbers, sorts keys and drops nulls.
type marshaler struct{ runtime.JSONBuiltin }

func (*marshaler) Marshal(reply any) ([]byte, error) {
	text, err := exactjson.Marshal(reply)
	if err != nil {
		return nil, fmt.Errorf("encode the reply: %w", err)
	}
	return text, nil
}

func (*marshaler) NewDecoder(body io.Reader) runtime.Decoder {
	read := body.(readBody)
	req := read.request
	return runtime.DecoderFunc(func(message any) error {
		req.failure = req.decodeBody(read.ctx, message.(proto.Message))
		return req.failure
	})
}

var errNotJSON = fault.UnsupportedMedia.New("unsupported_media_type",
	"Send a JSON body with the header Content-Type: application/json.")

func sendsJSON(r *http.Request) bool {
	return strings.Contains(strings.ToLower(r.Header.Get("Content-Type")), "application/json")
}

func (req *request) decodeBody(ctx context.Context, message proto.Message) error {
	if req.op.Route.BodyOptional && len(bytes.TrimSpace(req.body)) == 0 {
		return nil
	}
	if !sendsJSON(req.r) {
		return errNotJSON
	}
	if err := field.Decode(ctx, message, req.body, req.op.Inputs); err != nil {
		return fmt.Errorf("decode the body: %w", err)
	}
	return req.decodeQuery(message)
}

// decodeQuery reads the inputs that a route with a body takes in its query. Its generated handler reads none.
func (req *request) decodeQuery(message proto.Message) error {
	for _, in := range req.op.RouteInputs().Query {
		values, isGiven := req.r.URL.Query()[in.Name]
		if !isGiven {
			continue
		}
		err := runtime.PopulateQueryParameters(message, url.Values{in.Name: values}, utilities.NewDoubleArray(nil))
		if err != nil {
			return input.Refuse(in.Name, "must be given once, with a value of its type")
		}
	}
	return nil
}
