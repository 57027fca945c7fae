package config

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tailscale/hujson"

	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/schemas"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

//go:embed config.schema.json
var schemaText []byte

var schema = sync.OnceValue(func() (s *jsonschema.Schema) {
	_ = json.Unmarshal(schemaText, &s)
	return s
})

// checker holds a syntax tree against the schema, since only that knows the line of each key. It fills in variables, and
// drops what is null or empty.
type checker struct {
	file, text string
	env        func(string) (string, bool)
	// unset holds the first variable that is missing from each secret and each target, by its key, and from the rest under "".
	unset map[string]error
}

func (k *checker) errorAt(v hujson.Value, key, format string, args ...any) error {
	line := 1 + strings.Count(k.text[:min(v.StartOffset, len(k.text))], "\n")
	return &Error{File: k.file, Line: line, Key: textfmt.Clip(key, 200), Problem: fmt.Sprintf(format, args...)}
}

func (k *checker) mark(secrets Named[Secret], prefix string) {
	for i := range secrets {
		secrets[i].Value.Unset = k.unset[prefix+secrets[i].Name]
	}
}

// check reports whether a value is to be kept. owner is the key of what fails if it lacks a variable.
func (k *checker) check(v *hujson.Value, s *jsonschema.Schema, key, owner string) (keep bool, err error) {
	if s.WriteOnly || s.Properties["adapter"] != nil {
		owner = key
	}
	var value any
	switch given := v.Value.(type) {
	case *hujson.Object:
		if s.Type == "object" {
			return true, k.object(v, given, s, key, owner)
		}
	case *hujson.Array:
		if all := given.Elements; s.Type == "array" {
			given.Elements = nil
			for i := 0; i < len(all) && err == nil; i++ {
				if keep, err = k.check(&all[i], s.Items, fmt.Sprintf("%s[%d]", key, i), owner); keep {
					given.Elements = append(given.Elements, all[i])
				}
			}
			return true, err
		}
	case hujson.Literal:
		if _ = json.Unmarshal(given, &value); given.Kind() == 'n' && key != "" {
			return false, nil
		}
		if given.Kind() == '"' && s.Type == "string" {
			return k.string(v, given.String(), s, key, owner)
		}
		if n, ok := value.(float64); ok {
			v.Value = hujson.Int(int64(n))
		}
	}
	if !schemas.Allows(s, value) {
		want := map[string]string{"string": "text in double quotes", "boolean": "true or false", "array": "a list in [ ]", "object": "an object in { }"}[s.Type]
		if s.Type == "integer" {
			want = fmt.Sprintf("a whole number from %.0f to %.0f", *s.Minimum, *s.Maximum)
		}
		return false, k.errorAt(*v, key, "must be %s", want)
	}
	return true, nil
}

func (k *checker) object(v *hujson.Value, given *hujson.Object, s *jsonschema.Schema, key, owner string) error {
	// names are the keys that this kind of target takes.
	names, adapter := slices.Sorted(maps.Keys(s.Properties)), ""
	if found := v.Find("/adapter"); found != nil && found.Value.Kind() == '"' && s.Properties["adapter"] != nil {
		if adapter = found.Value.(hujson.Literal).String(); schemas.Allows(s.Properties["adapter"], adapter) {
			names = slices.DeleteFunc(names, func(name string) bool {
				only, limited := s.Properties[name].Extra["x-adapters"].([]any)
				return limited && !slices.Contains(only, any(adapter))
			})
		}
	}
	all, seen, kept := given.Members, map[string]bool{}, map[string]any{}
	given.Members = nil
	for _, m := range all {
		name := m.Name.Value.(hujson.Literal).String()
		path, part := strings.TrimPrefix(key+"."+name, "."), s.Properties[name]
		switch {
		case seen[name]:
			return k.errorAt(m.Name, path, "this key is given twice")
		case s.PropertyNames != nil && s.PropertyNames.Format == "header-name" && checkHeaderName(name) != nil:
			return k.errorAt(m.Name, path, "%s", checkHeaderName(name))
		case s.Properties == nil:
			part = s.AdditionalProperties
		case part == nil:
			return k.errorAt(m.Name, path, "unknown key; the nearest is %q", textfmt.Nearest(name, names))
		case !slices.Contains(names, name):
			return k.errorAt(m.Name, path, "a %s target does not take this key; it is for: %s", adapter, schemas.Choices(&jsonschema.Schema{Enum: part.Extra["x-adapters"].([]any)}, ", "))
		}
		seen[name] = true
		keep, err := k.check(&m.Value, part, path, owner)
		if err != nil {
			return err
		}
		if inner, isObject := m.Value.Value.(*hujson.Object); keep {
			if given.Members = append(given.Members, m); !isObject || len(inner.Members) > 0 {
				kept[name] = true
			}
		}
	}
	for _, name := range s.Required {
		if kept[name] == nil && k.unset[owner] == nil {
			return k.errorAt(*v, key, "the key %q is missing or empty", name)
		}
	}
	if s.OneOf != nil && !schemas.Allows(&jsonschema.Schema{OneOf: s.OneOf}, kept) {
		return k.errorAt(*v, key, "must be %s", s.Description)
	}
	return nil
}

var variable = regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

// Variables names the environment variables that the config's file refers to.
func (c *Config) Variables() (names []string) {
	text, _ := os.ReadFile(c.File)
	for _, m := range variable.FindAllStringSubmatch(string(text), -1) {
		if !strings.HasPrefix(m[0], "$$") {
			names = append(names, m[1])
		}
	}
	return names
}

func (k *checker) string(v *hujson.Value, text string, s *jsonschema.Schema, key, owner string) (keep bool, err error) {
	complete := true
	text = variable.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		m := variable.FindStringSubmatch(match)
		value, set := k.env(m[1])
		if value == "" && m[2] != "" {
			return m[2][2:]
		}
		if complete = complete && set; !set && k.unset[owner] == nil {
			k.unset[owner] = k.errorAt(*v, key, "the variable %s is not set; set it, or write ${%s:-default}", m[1], m[1])
		}
		return value
	})
	switch {
	case !complete:
		text = ""
	case schemas.Allows(s, text):
		text, err = usualForm(text, s.Format)
	case s.Enum != nil:
		err = errors.New("must be one of: " + schemas.Choices(s, ", "))
	default:
		err = fmt.Errorf("has %d characters; the limit is %d", utf8.RuneCountInString(text), *s.MaxLength)
	}
	if err != nil {
		return false, k.errorAt(*v, key, "%s", err)
	}
	v.Value = hujson.String(text)
	return text != "" || s.WriteOnly, nil
}

// usualForm checks a text that has one of our own formats.
func usualForm(text, format string) (_ string, err error) {
	switch {
	case text == "":
	case format == "url":
		return urls.Clean(text)
	case format == "origin":
		return urls.CleanOrigin(text)
	case format == "viewport":
		width, height, err := steps.ParseViewport(text)
		return fmt.Sprintf("%dx%d", width, height), err
	case format == steps.Device || format == steps.Locale || format == steps.Timezone:
		step, err := steps.Emulation(format, text)
		return step.Value.Text(), err
	case format == "header-value":
		return checkHeaderValue(text)
	case format == "request":
		_, err = writes.ParsePattern(text)
	case format == "rule" && !slices.Contains(rules.Names(), text):
		err = fmt.Errorf("unknown rule; the nearest is %q", textfmt.Nearest(text, rules.Names()))
	}
	return text, err
}
