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

	"github.com/uidebug/uidebug/internal/textfmt"
)

// field is one property of a tool's input or output. Schemas are written from these and not inferred from Go types,
// since inference makes forms that some clients refuse, such as a type that is a list.
type field struct {
	name, kind, about string
	required          bool
	choices           []string
	// item is the type of an array's items, and parts the properties of an object or of an array's objects.
	item  string
	parts fields
}

type fields []field

func text(name, about string) field    { return field{name: name, kind: "string", about: about} }
func number(name, about string) field  { return field{name: name, kind: "number", about: about} }
func boolean(name, about string) field { return field{name: name, kind: "boolean", about: about} }
func texts(name, about string) field {
	return field{name: name, kind: "array", item: "string", about: about}
}
func object(name string, parts ...field) field {
	return field{name: name, kind: "object", parts: parts}
}
func objects(name string, parts ...field) field {
	return field{name: name, kind: "array", item: "object", parts: parts}
}

func (f field) needed() field {
	f.required = true
	return f
}

func (f field) oneOf(choices ...string) field {
	f.choices = choices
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

func (all fields) schema() map[string]any {
	properties := map[string]any{}
	var required []string
	for _, f := range all {
		if properties[f.name] = f.schema(); f.required {
			required = append(required, f.name)
		}
	}
	schema := map[string]any{"type": "object", "properties": properties}
	if required != nil {
		schema["required"] = required
	}
	return schema
}

func (f field) schema() map[string]any {
	schema := map[string]any{"type": f.kind}
	switch f.kind {
	case "object":
		schema = f.parts.schema()
	case "array":
		schema["items"] = field{kind: f.item, parts: f.parts}.schema()
	}
	if f.about != "" {
		schema["description"] = f.about
	}
	if f.choices != nil {
		schema["enum"] = f.choices
	}
	return schema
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
		value, ok := all[i].coerce(given[name])
		if !ok {
			return nil, fmt.Errorf("%s must be %s", name, cmp.Or(strings.Join(all[i].choices, " or "), map[string]string{
				"string": "text", "number": "a number from 0 up", "boolean": "true or false", "array": "a list of names",
			}[all[i].kind]))
		}
		given[name] = value
	}
	for _, f := range all {
		if f.required && given[f.name] == nil {
			return nil, fmt.Errorf("%s is required", f.name)
		}
	}
	return given, nil
}

func (f field) coerce(value any) (any, bool) {
	written := fmt.Sprint(value)
	list, isList := value.([]any)
	if _, isObject := value.(map[string]any); isObject {
		return nil, false
	}
	if !isList && strings.HasPrefix(written, `["`) {
		isList = json.Unmarshal([]byte(written), &list) == nil
	}
	var items []string
	for _, item := range list {
		line, ok := item.(string)
		if !ok {
			return nil, false
		}
		items = append(items, line)
	}
	switch f.kind {
	case "number":
		n, err := strconv.ParseFloat(strings.TrimSpace(written), 64)
		return math.Min(n, 1e9), err == nil && n >= 0
	case "boolean":
		b, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(written)))
		return b, err == nil
	case "array":
		if !isList {
			items = strings.FieldsFunc(written, func(r rune) bool { return strings.ContainsRune(", []", r) })
		}
		return items, true
	}
	if isList {
		written = strings.Join(items, "\n")
	}
	if f.choices != nil {
		written = strings.ToLower(strings.TrimSpace(written))
	}
	return written, f.choices == nil || slices.Contains(f.choices, written)
}
