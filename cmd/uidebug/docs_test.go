package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"mvdan.cc/sh/v3/shell"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

var (
	example = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	command = regexp.MustCompile(`(?m)^uidebug ([^#|>\n]*)`)
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([\w-]+))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
)

func TestTheManualsExamplesAndLinksHold(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md", "../../CONTRIBUTING.md", "../../CHANGELOG.md", "../../skills/uidebug/SKILL.md") {
		text, _ := os.ReadFile(page)
		for _, m := range example.FindAllStringSubmatch(string(text), -1) {
			if err := tryExample(t, m[1], m[2]); err != nil {
				t.Errorf("%s: %v in\n%s", page, err, m[2])
			}
		}
		for _, m := range link.FindAllStringSubmatch(string(text), -1) {
			to := map[bool]string{true: page, false: filepath.Join(filepath.Dir(page), m[1])}[m[1] == ""]
			linked, err := os.ReadFile(to)
			found := m[2] == ""
			for _, h := range heading.FindAllStringSubmatch(string(linked), -1) {
				found = found || strings.NewReplacer(" ", "-", "`", "", "'", "", ".", "").Replace(strings.ToLower(h[1])) == m[2]
			}
			if err != nil || !found {
				t.Errorf("%s: the link %s is broken", page, m[0])
			}
		}
	}
}

func tryExample(t *testing.T, language, text string) (err error) {
	switch {
	case language == "steps":
		_, err = steps.Parse(text, steps.MaxFileLines)
	case strings.HasPrefix(language, "json") && strings.Contains(text, `"targets"`):
		_, err = config.Load(fixture.Project(t, text))
	case language == "json" && text[0] == '"':
		err = json.Unmarshal([]byte("{"+text+"}"), new(any))
	case language == "json":
		err = json.Unmarshal([]byte(text), new(any))
	case language == "mcp":
		for line := range strings.Lines(text) {
			err = errors.Join(err, tryCall(line))
		}
	case language == "sh":
		for _, m := range command.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", ""), -1) {
			words, _ := shell.Fields(m[1], nil)
			found, rest, unknown := newRoot().Find(words)
			if unknown != nil {
				return unknown
			}
			if err := found.ParseFlags(rest); err != nil {
				return err
			}
		}
	}
	return err
}

// tryCall holds a tool's name and its arguments against the tool's golden schema.
func tryCall(line string) error {
	name, text, _ := strings.Cut(line, " ")
	var tool struct{ InputSchema jsonschema.Schema }
	var arguments map[string]any
	golden, err := os.ReadFile("testdata/tools/" + name + ".json")
	if err = errors.Join(err, json.Unmarshal(golden, &tool), json.Unmarshal([]byte(text), &arguments)); err != nil {
		return err
	}
	for key := range arguments {
		if tool.InputSchema.Properties[key] == nil {
			return fmt.Errorf("%s has no input %s", name, key)
		}
	}
	if lines, has := arguments["steps"].(string); has {
		if _, err := steps.Parse(lines, steps.MaxFileLines); err != nil {
			return err
		}
	}
	schema, err := tool.InputSchema.Resolve(nil)
	if err != nil {
		return err
	}
	return schema.Validate(arguments)
}
