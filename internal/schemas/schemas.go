// Package schemas checks one value at a time against a JSON Schema, so that an error can name the key and the way out.
package schemas

import (
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Allows reports whether a value is valid.
func Allows(s *jsonschema.Schema, value any) bool {
	resolved, err := s.CloneSchemas().Resolve(nil)
	return err == nil && resolved.Validate(value) == nil
}

// Choices lists a schema's enum, or returns "".
func Choices(s *jsonschema.Schema, between string) string {
	var choices []string
	for _, choice := range s.Enum {
		choices = append(choices, fmt.Sprint(choice))
	}
	return strings.Join(choices, between)
}
