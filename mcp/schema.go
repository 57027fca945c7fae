package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/uidebug/uidebug/internal/schemas"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// field is one property of a tool's input or output. Schemas are written from these and not inferred from Go types,
// since inference makes forms that some clients refuse, such as a type that is a list.
type field struct {
	name     string
	required bool
	*jsonschema.Schema
}

type fields []field

func typed(kind, name, about string) field {
	return field{name: name, Schema: &jsonschema.Schema{Type: kind, Description: about}}
}

func text(name, about string) field    { return typed("string", name, about) }
func number(name, about string) field  { return typed("number", name, about) }
func boolean(name, about string) field { return typed("boolean", name, about) }

func texts(name, about string) field {
	return field{name: name, Schema: &jsonschema.Schema{Type: "array", Description: about, Items: &jsonschema.Schema{Type: "string"}}}
}

func object(name string, parts ...field) field {
	return field{name: name, Schema: fields(parts).schema()}
}

func objects(name string, parts ...field) field {
	return field{name: name, Schema: &jsonschema.Schema{Type: "array", Items: fields(parts).schema()}}
}

func (f field) needed() field {
	f.required = true
	return f
}

func (f field) oneOf(choices ...string) field {
	for _, choice := range choices {
		f.Enum = append(f.Enum, choice)
	}
	return f
}

// names makes undescribed string fields.
func names(list string) fields {
	var all fields
	for _, name := range strings.Fields(list) {
		all = append(all, text(name, ""))
	}
	return all
}

func (all fields) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, f := range all {
		if s.Properties[f.name] = f.Schema; f.required {
			s.Required = append(s.Required, f.name)
		}
	}
	return s
}

// arguments is a tool's input, each value of its field's type.
type arguments map[string]any

func (a arguments) text(name string) string {
	value, _ := a[name].(string)
	return value
}

func (a arguments) number(name string) float64 {
	value, _ := a[name].(float64)
	return value
}

func (a arguments) flag(name string) bool { return a[name] == true }

func (a arguments) seconds(name string) time.Duration {
	return time.Duration(a.number(name) * float64(time.Second))
}

// read checks a call's arguments. Some clients send every value as a string, so it first makes each its field's type.
func (all fields) read(raw json.RawMessage) (arguments, error) {
	var given arguments
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	var known []string
	for _, f := range all {
		known = append(known, f.name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no argument %s; the nearest is %s", textfmt.Quote(textfmt.Clip(name, 40)), textfmt.Nearest(name, known))
		}
		if given[name] == nil || given[name] == "" {
			delete(given, name)
			continue
		}
		given[name] = all[i].coerce(given[name])
		if n, _ := given[name].(float64); n < 0 || !schemas.Allows(all[i].Schema, given[name]) {
			return nil, fmt.Errorf("%s must be %s", name, cmp.Or(schemas.Choices(all[i].Schema, " or "), map[string]string{
				"string": "text", "number": "a number from 0 up", "boolean": "true or false", "array": "a list of names",
			}[all[i].Type]))
		}
	}
	for _, f := range all {
		if f.required && given[f.name] == nil {
			return nil, fmt.Errorf("%s is required", f.name)
		}
	}
	return given, nil
}

// coerce returns a value as its field's type, or as it is if it cannot be read as one.
func (f field) coerce(value any) any {
	written := strings.TrimSpace(fmt.Sprint(value))
	var items []string
	encoded, _ := json.Marshal(value)
	isList := json.Unmarshal(encoded, &items) == nil || strings.HasPrefix(written, `["`) && json.Unmarshal([]byte(written), &items) == nil
	if !isList && (encoded[0] == '{' || encoded[0] == '[') {
		return value
	}
	n, noNumber := strconv.ParseFloat(written, 64)
	b, noFlag := strconv.ParseBool(strings.ToLower(written))
	switch {
	case f.Type == "number" && noNumber == nil && !math.IsNaN(n):
		return math.Min(n, 1e9)
	case f.Type == "boolean" && noFlag == nil:
		return b
	case f.Type == "array" && isList:
		return items
	case f.Type == "array":
		return strings.FieldsFunc(written, func(r rune) bool { return strings.ContainsRune(", []", r) })
	case isList:
		return strings.Join(items, "\n")
	case f.Enum != nil:
		return strings.ToLower(written)
	}
	return fmt.Sprint(value)
}
