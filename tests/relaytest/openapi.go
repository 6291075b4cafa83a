package relaytest

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/replyslip-go/replyslip/services/gateway"
)

const apiPrefix = "/api/v1"

// Exchange is a request and its response.
type Exchange struct {
	// Route is such as "GET /api/v1/tasks?limit=1".
	Route string
	// Sent is the request's body. Lenient leaves it and the query unchecked.
	Sent    []byte
	Lenient bool

	Status            int
	ContentType, Body string
}

// CheckAgainstOpenAPI says how an exchange under /api/v1 differs from the OpenAPI document. A field that the document
// does not describe is a difference, though clients must allow one. Only a successful call's request is checked.
func (e Exchange) CheckAgainstOpenAPI() error {
	method, target, _ := strings.Cut(e.Route, " ")
	address, err := url.Parse(target)
	if err != nil {
		return fmt.Errorf("read the route: %w", err)
	}
	if !strings.HasPrefix(address.Path+"/", apiPrefix+"/") {
		return nil
	}

	api := openAPI()
	operation, described := api.operationOf(method, *address)
	if !described {
		if e.Status < http.StatusBadRequest {
			return errors.New("the route is not described")
		}
		return api.checkBody(api.root.at("components", "responses", "Refused"), e.ContentType, []byte(e.Body))
	}
	if method == http.MethodHead || e.Status == http.StatusNotModified {
		return nil
	}
	if err := api.checkBody(api.responseOf(operation, e.Status), e.ContentType, []byte(e.Body)); err != nil {
		return fmt.Errorf("the response with status %d: %w", e.Status, err)
	}
	if e.Lenient || e.Status >= http.StatusMultipleChoices {
		return nil
	}
	return api.checkRequest(operation, address.Query(), e.Sent)
}

// description is the OpenAPI document, ready for checks.
type description struct {
	root node
	// routes only matches a path to its pattern, which is the key of operations.
	routes     *http.ServeMux
	operations map[string]node

	compiling sync.Mutex
	// compiler keeps what it has compiled.
	compiler *jsonschema.Compiler
}

var openAPI = sync.OnceValue(loadOpenAPI)

// loadOpenAPI panics if the gateway's document is broken, since then no test can check anything.
func loadOpenAPI() *description {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(gateway.OpenAPI()))
	if err != nil {
		panic(err)
	}
	closeObjects(document)
	api := &description{
		root:       node{url: "urn:openapi#", value: document},
		routes:     http.NewServeMux(),
		operations: map[string]node{},
		compiler:   jsonschema.NewCompiler(),
	}
	api.compiler.AssertFormat()
	if err := api.compiler.AddResource("urn:openapi", document); err != nil {
		panic(err)
	}
	for path, item := range api.root.at("paths").value.(JSON) {
		for method := range item.(JSON) {
			pattern := strings.ToUpper(method) + " " + apiPrefix + path
			api.routes.Handle(pattern, http.NotFoundHandler())
			api.operations[pattern] = api.root.at("paths", path, method)
		}
	}
	return api
}

// operationOf finds the operation that serves a request. Like the relay, it ignores a trailing slash.
func (d *description) operationOf(method string, address url.URL) (operation node, described bool) {
	address.Path = strings.TrimSuffix(address.Path, "/")
	_, pattern := d.routes.Handler(&http.Request{Method: method, URL: &address})
	operation, described = d.operations[pattern]
	return operation, described
}

// responseOf finds an operation's response with this status, or else the one for its class, such as 4XX.
func (d *description) responseOf(operation node, status int) node {
	response := operation.at("responses", strconv.Itoa(status))
	if response.value == nil {
		response = operation.at("responses", strconv.Itoa(status/100)+"XX")
	}
	return d.resolve(response)
}

// closeObjects forbids the properties that a schema does not name.
func closeObjects(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			closeObjects(item)
		}
	case JSON:
		for _, member := range value {
			closeObjects(member)
		}
		if value["properties"] != nil {
			value["additionalProperties"] = false
		}
	}
}

func (d *description) checkRequest(operation node, query url.Values, sent []byte) error {
	for name := range query {
		// The document has a URL's signature among the credentials.
		if !takesQueryParameter(operation, name) && name != "signature" {
			return fmt.Errorf("the query parameter %s is not described", name)
		}
	}
	body := operation.at("requestBody")
	if len(sent) == 0 && body.at("required").value != true {
		return nil
	}
	if err := d.checkBody(body, "application/json", sent); err != nil {
		return fmt.Errorf("the request's body (if that is on purpose, use Lenient): %w", err)
	}
	return nil
}

func takesQueryParameter(operation node, name string) bool {
	parameters, _ := operation.at("parameters").value.([]any)
	return slices.ContainsFunc(parameters, func(item any) bool {
		parameter := item.(JSON)
		return parameter["name"] == name && parameter["in"] == "query"
	})
}

// checkBody checks a body against described, which is one of the document's responses or request bodies.
func (d *description) checkBody(described node, contentType string, body []byte) error {
	if described.at("content", "*/*").value != nil {
		return nil
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	location := described.at("content", mediaType, "schema")
	if location.value == nil {
		return fmt.Errorf("%q is not described", contentType)
	}
	if mediaType != "application/json" {
		return nil
	}
	d.compiling.Lock()
	schema, err := d.compiler.Compile(location.url)
	d.compiling.Unlock()
	if err != nil {
		return fmt.Errorf("compile its schema: %w", err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	if err := schema.Validate(value); err != nil {
		return fmt.Errorf("it does not fit its schema: %w", err)
	}
	return nil
}

// resolve follows a node's $ref, if it has one.
func (d *description) resolve(n node) node {
	if target, ok := n.at("$ref").value.(string); ok {
		return d.root.at(strings.Split(target, "/")[1:]...)
	}
	return n
}

// node is a place in the document. Its value is nil if nothing is there.
type node struct {
	url   string
	value any
}

// at goes down through the members with these names.
func (n node) at(names ...string) node {
	for _, name := range names {
		members, _ := n.value.(JSON)
		// A JSON pointer writes a slash within a name as ~1.
		token := url.PathEscape(strings.ReplaceAll(name, "/", "~1"))
		n = node{url: n.url + "/" + token, value: members[name]}
	}
	return n
}
