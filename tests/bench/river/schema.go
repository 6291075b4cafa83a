package main

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// schemas holds each compiled schema by its text.
var schemas sync.Map

func compile(text []byte) (*jsonschema.Schema, error) {
	if known, ok := schemas.Load(string(text)); ok {
		return known.(*jsonschema.Schema), nil
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("read the schema: %w", err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("task.json", document); err != nil {
		return nil, fmt.Errorf("add the schema: %w", err)
	}
	schema, err := compiler.Compile("task.json")
	if err != nil {
		return nil, fmt.Errorf("compile the schema: %w", err)
	}
	schemas.Store(string(text), schema)
	return schema, nil
}

func validate(schemaText, result []byte) error {
	schema, err := compile(schemaText)
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(result))
	if err != nil {
		return fmt.Errorf("read the result: %w", err)
	}
	if err := schema.Validate(value); err != nil {
		return fmt.Errorf("check the result: %w", err)
	}
	return nil
}
