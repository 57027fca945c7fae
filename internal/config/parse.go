package config

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// Error is a fault at one place in a config file.
type Error struct {
	File    string
	Line    int
	Key     string
	Problem string
}

func (e *Error) Error() string {
	if e.Key == "" {
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Problem)
	}
	return fmt.Sprintf("%s:%d: %s: %s", e.File, e.Line, textfmt.Line(e.Key), e.Problem)
}

var syntaxError = regexp.MustCompile(`(?s)^hujson: line (\d+), column \d+: (.*)`)

// Parse reads the text of a config file. env looks up the variables that it names. If only one of those is at
// fault, the rest of the config comes with the error.
func Parse(file, text string, env func(string) (string, bool)) (*Config, error) {
	// The parser recurses once for each open bracket.
	if strings.Count(text, "[")+strings.Count(text, "{") > 20000 {
		return nil, &Error{File: file, Line: 1, Problem: "too many brackets for a config file"}
	}
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return nil, explainSyntax(file, text, err)
	}
	c := Defaults()
	d := &decoder{file: file, text: text, env: env}
	if err := d.decode(root, reflect.ValueOf(c).Elem(), "", ""); err != nil {
		return nil, err
	}
	c.File = file
	for i := range c.Targets {
		c.Targets[i].Value.Name = c.Targets[i].Name
	}
	return c, d.unset
}

func explainSyntax(file, text string, err error) error {
	e := &Error{File: file, Line: 1, Problem: err.Error()}
	if m := syntaxError.FindStringSubmatch(err.Error()); m != nil {
		e.Line, _ = strconv.Atoi(m[1])
		e.Problem = m[2]
	}
	// The parser quotes a literal that it cannot read, and that may be a password.
	if strings.HasPrefix(e.Problem, "invalid literal") {
		e.Problem = `a value is not valid JSON; text goes in double quotes, with \\ for a backslash`
	}
	if lines := strings.Split(text, "\n"); e.Line <= len(lines) && strings.ContainsAny(lines[e.Line-1], "“”„\u00a0") {
		e.Problem = `this line has typographic quotes or a non-breaking space; use plain " and spaces`
	}
	e.Problem = "not valid JSON: " + textfmt.Clip(textfmt.Line(e.Problem), 200)
	return e
}

// decoder fills structs from a syntax tree, which unlike encoding/json knows the line of every key.
type decoder struct {
	file, text string
	env        func(string) (string, bool)
	// unset is the first missing variable since the enclosing target or secret began.
	unset error
}

func (d *decoder) errorAt(v hujson.Value, key, format string, args ...any) error {
	line := 1 + strings.Count(d.text[:min(v.StartOffset, len(d.text))], "\n")
	return &Error{File: d.file, Line: line, Key: key, Problem: fmt.Sprintf(format, args...)}
}

func (d *decoder) decode(v hujson.Value, into reflect.Value, key string, tag reflect.StructTag) error {
	kind := v.Value.Kind()
	if kind == 'n' && key != "" {
		return nil
	}
	wrong := func(want string) error { return d.errorAt(v, key, "must be %s", want) }
	switch target := into.Addr().Interface().(type) {
	case *Secret:
		return d.scoped(&target.Unset, func() error { return d.decode(v, reflect.ValueOf(&target.Value).Elem(), key, "") })
	case *Target:
		return d.scoped(&target.Unset, func() error { return d.object(v, into, key) })
	case *Ignore:
		err := d.object(v, into, key)
		if err == nil && (target.ID == "") == (target.Rule == "") {
			return wrong(`either {"id": …} or {"rule": …, "selector": …, "url": …}`)
		}
		return err
	case interface{ ordered() }:
		return d.named(v, into, key)
	case *string:
		if kind != '"' {
			return wrong("text in double quotes")
		}
		return d.string(v, target, key, tag)
	case *bool:
		if kind != 't' && kind != 'f' {
			return wrong("true or false")
		}
		*target = kind == 't'
		return nil
	case *int:
		var least, most int
		_, _ = fmt.Sscanf(tag.Get("range"), "%d,%d", &least, &most)
		literal, _ := v.Value.(hujson.Literal)
		n, err := strconv.Atoi(string(literal))
		if err != nil || n < least || n > most {
			return wrong(fmt.Sprintf("a whole number from %d to %d", least, most))
		}
		*target = n
		return nil
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.decode(v, into.Elem(), key, tag)
	case reflect.Slice:
		list, ok := v.Value.(*hujson.Array)
		if !ok {
			return wrong("a list in [ ]")
		}
		into.Set(reflect.MakeSlice(into.Type(), len(list.Elements), len(list.Elements)))
		for i, element := range list.Elements {
			if err := d.decode(element, into.Index(i), fmt.Sprintf("%s[%d]", key, i), tag); err != nil {
				return err
			}
		}
		return nil
	}
	return d.object(v, into, key)
}

// scoped keeps a missing variable met during decode from failing anything but its owner.
func (d *decoder) scoped(owner *error, decode func() error) error {
	outer := d.unset
	d.unset = nil
	err := decode()
	*owner, d.unset = d.unset, outer
	return err
}

// members calls each for every key of an object, in order.
func (d *decoder) members(v hujson.Value, key string, each func(name, path string, m hujson.ObjectMember) error) error {
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return d.errorAt(v, key, "must be an object in { }")
	}
	seen := map[string]bool{}
	for _, m := range object.Members {
		name := m.Name.Value.(hujson.Literal).String()
		path := strings.TrimPrefix(key+"."+textfmt.Clip(name, 60), ".")
		if seen[name] {
			return d.errorAt(m.Name, path, "this key is given twice")
		}
		seen[name] = true
		if err := each(name, path, m); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) named(v hujson.Value, into reflect.Value, key string) error {
	return d.members(v, key, func(name, path string, m hujson.ObjectMember) error {
		if m.Value.Value.Kind() == 'n' {
			return nil
		}
		entry := reflect.New(into.Type().Elem()).Elem()
		entry.Field(0).SetString(name)
		err := d.decode(m.Value, entry.Field(1), path, "")
		into.Set(reflect.Append(into, entry))
		return err
	})
}

func (d *decoder) object(v hujson.Value, into reflect.Value, key string) error {
	var adapter string
	if found := v.Find("/adapter"); found != nil && found.Value.Kind() == '"' {
		adapter = found.Value.(hujson.Literal).String()
	}
	known := reflect.TypeFor[Target]().Field(0).Tag.Get("oneof")
	fields, names := map[string]reflect.StructField{}, []string{}
	for _, f := range reflect.VisibleFields(into.Type()) {
		if name := f.Tag.Get("json"); name != "" {
			fields[name] = f
			if only := f.Tag.Get("for"); only == "" || !listed(known, adapter) || listed(only, adapter) {
				names = append(names, name)
			}
		}
	}
	err := d.members(v, key, func(name, path string, m hujson.ObjectMember) error {
		f, exists := fields[name]
		switch {
		case !exists:
			return d.errorAt(m.Name, path, "unknown key; the nearest is %q", textfmt.Nearest(name, names))
		case !slices.Contains(names, name):
			return d.errorAt(m.Name, path, "a %s target does not take this key; it is for: %s", adapter, f.Tag.Get("for"))
		}
		return d.decode(m.Value, into.FieldByIndex(f.Index), path, f.Tag)
	})
	for _, name := range names {
		if f := fields[name]; err == nil && d.unset == nil && f.Tag.Get("required") != "" && into.FieldByIndex(f.Index).IsZero() {
			err = d.errorAt(v, key, "the key %q is missing or empty", name)
		}
	}
	return err
}

func listed(list, item string) bool { return slices.Contains(strings.Split(list, ","), item) }

var variable = regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

func (d *decoder) string(v hujson.Value, into *string, key string, tag reflect.StructTag) error {
	complete := true
	s := variable.ReplaceAllStringFunc(v.Value.(hujson.Literal).String(), func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		m := variable.FindStringSubmatch(match)
		value, set := d.env(m[1])
		if value == "" && m[2] != "" {
			return m[2][2:]
		}
		if !set && d.unset == nil {
			d.unset = d.errorAt(v, key, "the variable %s is not set; set it, or write ${%s:-default}", m[1], m[1])
		}
		complete = complete && set
		return value
	})
	if !complete {
		return nil
	}
	s, err := checked(s, tag)
	if err != nil {
		return d.errorAt(v, key, "%s", err)
	}
	if s != "" {
		*into = s
	}
	return nil
}

// checked applies a key's tags to its text, and returns the text in its usual form.
func checked(s string, tag reflect.StructTag) (string, error) {
	if choices := tag.Get("oneof"); choices != "" && !listed(choices, s) {
		return "", errors.New("must be one of: " + strings.ReplaceAll(choices, ",", ", "))
	}
	if most, err := strconv.Atoi(tag.Get("max")); err == nil && utf8.RuneCountInString(s) > most {
		return "", fmt.Errorf("has %d characters; the limit is %d", utf8.RuneCountInString(s), most)
	}
	if s == "" {
		return s, nil
	}
	switch tag.Get("check") {
	case "url":
		return urls.Clean(s)
	case "origin":
		return urls.CleanOrigin(s)
	case "viewport":
		width, height, err := steps.ParseViewport(s)
		return fmt.Sprintf("%dx%d", width, height), err
	case "request":
		_, err := writes.ParsePattern(s)
		return s, err
	case "rule":
		if !slices.Contains(rules.Names(), s) {
			return "", fmt.Errorf("unknown rule; the nearest is %q", textfmt.Nearest(s, rules.Names()))
		}
	}
	return s, nil
}
