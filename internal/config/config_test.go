package config_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/fixture"
)

// sample has every key that ui-debugger-mcp's own file can.
const sample = `{
  // comments and trailing commas are fine
  "models": {"driver": "d", "vision": "v", "summary": null},
  "workspace": "./tmp/ui-debugger-mcp",
  "targets": {
    "web": {
      "adapter": "browser", "url": "localhost:${PORT:-3000}", "headless": false, "executablePath": null, "cdpUrl": null, "profile": "chrome",
      "debugLogin": {"param": "debug-ai"}, "notes": "one\ntwo",
      "auth": {"admin": {"path": "/login", "fields": {"z": "${USER_NAME}", "a": "${ABSENT}"}, "submit": "Sign in", "expect": "text=Hi"}},
    },
    "desktop": {"adapter": "desktop", "launch": "app", "window": {"title": "App"}, "display": ":1"},
    "phone": {"adapter": "android", "avd": "Pixel", "emulatorPath": null, "adbSerial": "${ABSENT}"},
  },
}`

func env(name string) (string, bool) {
	value, ok := map[string]string{"USER_NAME": "ada"}[name]
	return value, ok
}

func TestReadsTheOlderToolsFile(t *testing.T) {
	c, err := config.Parse("f", sample, env)
	if err != nil {
		t.Fatal(err)
	}
	web, err := c.Target("", "http://localhost:3000/a")
	fields := web.Auth[0].Value.Fields
	if err != nil || web.URL != "http://localhost:3000" || *web.Headless || !slices.Equal(fields.Names(), []string{"z", "a"}) || fields[0].Value.Value != "ada" || c.KeepRuns != 5 {
		t.Errorf("got %+v, %v", web, err)
	}
	// A missing variable fails only what needs it.
	_, err = c.Target("phone", "")
	fixture.Match(t, errors.Join(err, fields[1].Value.Unset).Error(), "f:12: targets.phone.adbSerial: the variable ABSENT", "f:9: targets.web.auth.admin.fields.a")
}

func TestABadFileNamesTheLineAndTheKey(t *testing.T) {
	web := func(keys string) string { return "{\"targets\": {\"web\": {\"adapter\": \"browser\",\n" + keys + "}}}" }
	for text, want := range map[string]string{
		web(`"hedless": true`):                   `targets.web.hedless: unknown key; the nearest is "headless"`,
		web(`"headless": "yes"`):                 "targets.web.headless: must be true or false",
		web(`"avd": "Pixel"`):                    "targets.web.avd: a browser target does not take this key",
		web(`"device": "iPhon 15"`):              `targets.web.device: .*nearest is "iPhone 15"`,
		web(`"timezone": "Mars/Base"`):           "not a time zone",
		web(`"headers": {"Host": "a"}`):          "sets this header itself",
		web(`"headers": {"A": "hunter2\nB: c"}`): "headers.A: .*one line",
		web(`"basicAuth": {"user": "a"}`):        `the key "password" is missing`,
		web(`"viewport": "wide"`):                "targets.web.viewport: .*390x844",
		web(`"ignore": [{"rule": "x"}]`):         `targets.web.ignore\[0\].rule: unknown rule`,
		web(`"allowedOrigins": ["a/b"]`):         "is not an origin",
		web(`"auth": {"a": {"path": "/"}}`):      `targets.web.auth.a: the key "fields" is missing`,
		web(`"url": "a.b", "url": "c.d"`):        "given twice",
		web(`"url": “a”`):                        "typographic quotes",
		web(`"secrets": {"a": hunter2}`):         "not valid JSON",
		"{\n\"keepRuns\": 0}":                    "keepRuns: must be a whole number from 1",
	} {
		_, err := config.Parse("f", text, env)
		if err == nil {
			t.Fatalf("%s was accepted", text)
		}
		fixture.Match(t, err.Error(), "^f:2: ", want, "!hunter2")
	}
}

func TestThePreferredFileWinsEvenWhenBroken(t *testing.T) {
	dir := fixture.Project(t, `{"keepRuns": 7}`)
	preferred := filepath.Join(dir, config.PreferredFile)
	if err := atomicfile.Write(preferred, []byte("\ufeff{\r\n\"keepRuns\": 9}\r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if c, err := config.Load(dir); err != nil || c.KeepRuns != 9 || c.Notice == "" {
		t.Errorf("got %+v, %v", c, err)
	}
	if err := os.WriteFile(preferred, []byte("{"), 0o644); err != nil {
		t.Fatal(err)
	}
	if c, err := config.Load(dir); err == nil {
		t.Errorf("it fell back to %s", c.File)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(`{"targets": {"a": {"adapter": "browser", "ignore": [null], "auth": {"b": null}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var placed *config.Error
		if c, err := config.Parse("f", text, env); err == nil && c.KeepRuns < 1 || err != nil && (!errors.As(err, &placed) || placed.Line < 1) {
			t.Errorf("got %+v, %v", c, err)
		}
	})
}

func TestTheSchemaHasEachKeyOfTheConfigAndNoOther(t *testing.T) {
	var s *jsonschema.Schema
	text, _ := os.ReadFile("config.schema.json")
	if err := json.Unmarshal(text, &s); err != nil {
		t.Fatal(err)
	}
	var compare func(*jsonschema.Schema, reflect.Type)
	compare = func(s *jsonschema.Schema, of reflect.Type) {
		switch {
		case of.Kind() == reflect.Pointer:
			compare(s, of.Elem())
		case s.Type == "array":
			compare(s.Items, of.Elem())
		case s.Type == "object" && s.Properties == nil:
			compare(s.AdditionalProperties, of.Elem().Field(1).Type)
		case s.Type == "object":
			left := maps.Clone(s.Properties)
			for _, f := range reflect.VisibleFields(of) {
				if key := f.Tag.Get("json"); left[key] != nil {
					compare(left[key], f.Type)
					delete(left, key)
				} else if key != "" {
					t.Errorf("the schema lacks %s", key)
				}
			}
			for key := range left {
				t.Errorf("%s lacks %s", of, key)
			}
		}
	}
	compare(s, reflect.TypeFor[config.Config]())
}
