// Command generate writes the files that follow from the list of operations. Run it at the top of the checkout.
package main

import (
	"fmt"
	"os"
)

// outputs returns each file's text, by its path from the top of the checkout.
func outputs() (map[string][]byte, error) {
	types, err := clientTypes()
	if err != nil {
		return nil, err
	}
	publicTypes, err := publicClientTypes()
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		"proto/http.yaml":                       httpRules(),
		"cmd/replyslip/internal/api/api.gen.go": types,
		"client/types.gen.go":                   publicTypes,
	}, nil
}

func main() {
	if err := writeOutputs(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func writeOutputs() error {
	texts, err := outputs()
	if err != nil {
		return err
	}
	for path, text := range texts {
		if err := os.WriteFile(path, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
