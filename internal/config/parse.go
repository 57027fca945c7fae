package config

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/uidebug/uidebug/internal/textfmt"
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
	k := &checker{file: file, text: text, env: env, unset: map[string]error{}}
	if _, err := k.check(&root, schema(), "", ""); err != nil {
		return nil, err
	}
	c := Defaults()
	if root.Minimize(); json.Unmarshal(root.Pack(), c) != nil {
		return nil, &Error{File: file, Line: 1, Problem: "not valid JSON"}
	}
	c.File = file
	for i := range c.Targets {
		t, key := &c.Targets[i].Value, "targets."+c.Targets[i].Name
		t.Name, t.Unset = c.Targets[i].Name, k.unset[key]
		k.mark(t.Secrets, key+".secrets.")
		for _, persona := range t.Auth {
			k.mark(persona.Value.Fields, key+".auth."+persona.Name+".fields.")
		}
	}
	return c, k.unset[""]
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
