// Package config reads a project's config file, which is a superset of ui-debugger-mcp's.
package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfile"
	"github.com/uidebug/uidebug/internal/urls"
)

// The two places for the file, relative to the project. The first wins.
const (
	PreferredFile = ".dz/ui-debugger/ui-debugger-mcp.json"
	RootFile      = ".ui-debugger-mcp.json"
)

// Defaults.
const (
	DefaultWorkspace = "./tmp/ui-debugger-mcp"
	DefaultViewport  = "1280x720"
)

// BareTarget names the target of a URL that belongs to none in the config.
const BareTarget = "url"

// Config is a project's settings, with defaults filled in. config.schema.json says what each key may be.
type Config struct {
	Schema    string        `json:"$schema"`
	Models    Models        `json:"models"`
	Workspace string        `json:"workspace"`
	Targets   Named[Target] `json:"targets"`
	KeepRuns  int           `json:"keepRuns"`
	MaxSteps  int           `json:"maxSteps"`
	MaxTokens int           `json:"maxTokens"`
	FailOn    string        `json:"failOn"`

	// File is the path that was read, or "" if the project has none.
	File string
	// Notice tells of a second file that was ignored.
	Notice string
}

// Models are the model ids by role. Without a Driver or a Vision, the endpoint's default is asked.
type Models struct {
	Driver   string `json:"driver"`
	Vision   string `json:"vision"`
	Summary  string `json:"summary"`
	Fallback string `json:"fallback"`
	// Plain has the driver write steps as text from its first turn, and not call tools.
	Plain bool `json:"plain"`
}

// Target is one app to debug.
type Target struct {
	Adapter string        `json:"adapter"`
	Notes   string        `json:"notes"`
	Secrets Named[Secret] `json:"secrets"`
	Ignore  []Ignore      `json:"ignore"`
	Allow   []string      `json:"allow"`
	Host    string        `json:"host"`

	URL               string         `json:"url"`
	Browser           string         `json:"browser"`
	Headless          *bool          `json:"headless"`
	ExecutablePath    string         `json:"executablePath"`
	CDPURL            string         `json:"cdpUrl"`
	Profile           string         `json:"profile"`
	DebugLogin        *DebugLogin    `json:"debugLogin"`
	Auth              Named[Persona] `json:"auth"`
	Viewport          string         `json:"viewport"`
	AllowedOrigins    []string       `json:"allowedOrigins"`
	IgnoreHTTPSErrors bool           `json:"ignoreHTTPSErrors"`
	Audit             Audit          `json:"audit"`

	Start        string        `json:"start"`
	Headers      Named[string] `json:"headers"`
	BasicAuth    BasicAuth     `json:"basicAuth"`
	StorageState string        `json:"storageState"`
	Device       string        `json:"device"`
	Locale       string        `json:"locale"`
	Timezone     string        `json:"timezone"`
	ColorScheme  string        `json:"colorScheme"`
	Mask         []string      `json:"mask"`

	Launch       string   `json:"launch"`
	Window       Window   `json:"window"`
	Display      string   `json:"display"`
	Server       string   `json:"server"`
	AVD          string   `json:"avd"`
	EmulatorPath string   `json:"emulatorPath"`
	EmulatorArgs []string `json:"emulatorArgs"`
	ADBSerial    string   `json:"adbSerial"`
	App          string   `json:"app"`
	APK          string   `json:"apk"`
	InspectMain  bool     `json:"inspectMain"`
	Control      bool     `json:"control"`
	Port         int      `json:"port"`
	Session      string   `json:"session"`

	// Name is the target's key in the file.
	Name string
	// Unset is a variable that the target needs and the environment lacks. It fails only runs of this target.
	Unset error
	// Partial marks a target as a team's server reads it, without variables that only its workers have.
	Partial bool
}

// Secret is a value that is never shown. A variable that it lacks fails only the step that uses it.
type Secret struct {
	Value string
	Unset error
}

// UnmarshalJSON reads a secret's text.
func (s *Secret) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &s.Value) }

// Persona says how to sign in as one user.
type Persona struct {
	Path   string        `json:"path"`
	Fields Named[Secret] `json:"fields"`
	Submit string        `json:"submit"`
	Expect string        `json:"expect"`
}

// DebugLogin names the query parameter that tells an app to skip its captcha.
type DebugLogin struct {
	Param string `json:"param"`
}

// Ignore silences a known finding, by its id or by its rule.
type Ignore struct {
	ID       string `json:"id"`
	Rule     string `json:"rule"`
	Selector string `json:"selector"`
	URL      string `json:"url"`
}

// Audit holds the explorer's settings.
type Audit struct {
	Writes     bool     `json:"writes"`
	Reads      []string `json:"reads"`
	Reset      string   `json:"reset"`
	Look       bool     `json:"look"`
	Faults     bool     `json:"faults"`
	Avoid      []string `json:"avoid"`
	MaxPages   int      `json:"maxPages"`
	MaxActions int      `json:"maxActions"`
}

// Window picks one of an app's windows.
type Window struct {
	Title string `json:"title"`
	Class string `json:"class"`
}

// Named is a JSON object that keeps the order of its keys.
type Named[T any] []Entry[T]

// Entry is one key of a Named and its value.
type Entry[T any] struct {
	Name  string
	Value T
}

// Get returns the value of a key.
func (n Named[T]) Get(name string) (value T, ok bool) {
	for _, e := range n {
		if e.Name == name {
			return e.Value, true
		}
	}
	return value, false
}

// Names returns the keys in the file's order.
func (n Named[T]) Names() []string {
	var names []string
	for _, e := range n {
		names = append(names, e.Name)
	}
	return names
}

// UnmarshalJSON reads an object in order.
func (n *Named[T]) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		name, _ := decoder.Token()
		*n = append(*n, Entry[T]{Name: fmt.Sprint(name)})
		err = decoder.Decode(&(*n)[len(*n)-1].Value)
	}
	return err
}

// Defaults returns the config of a project that has no file.
func Defaults() *Config {
	return &Config{
		Workspace: DefaultWorkspace, KeepRuns: 5, MaxSteps: 60, FailOn: "high",
	}
}

// Load reads the config of the project in dir.
func Load(dir string) (*Config, error) {
	for _, name := range []string{PreferredFile, RootFile} {
		c, err := LoadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(filepath.Join(dir, RootFile)); err == nil && name != RootFile {
			c.Notice = fmt.Sprintf("using %s; %s is ignored", PreferredFile, RootFile)
		}
		return c, nil
	}
	return Defaults(), nil
}

// LoadFile reads one config file.
func LoadFile(path string) (*Config, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	defer f.Close()
	text, err := textfile.Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return Parse(path, text, os.LookupEnv)
}

// WorkspaceDir returns the absolute path of the workspace of the project in dir.
func (c *Config) WorkspaceDir(dir string) string {
	if filepath.IsAbs(c.Workspace) {
		return filepath.Clean(c.Workspace)
	}
	return filepath.Join(dir, c.Workspace)
}

// HasUsualWorkspace reports whether the workspace is the default one, which nothing else has a use for.
func (c *Config) HasUsualWorkspace() bool {
	return filepath.Clean(c.Workspace) == filepath.Clean(DefaultWorkspace)
}

// ProjectDir returns the project's own folder in the workspace, which holds its runs and its browser profiles.
func (c *Config) ProjectDir(dir string) string {
	return filepath.Join(c.WorkspaceDir(dir), filepath.Base(dir))
}

// ErrNothing is the answer to a run with no url, in a project with no target.
var ErrNothing = errors.New("nothing to debug: give a url, or run `uidebug init` and set a target in " + RootFile)

// Target picks the target of a run. With no name, that is the only one, or the one that a URL belongs to. A URL needs
// no target at all.
func (c *Config) Target(name, url string) (Target, error) {
	names := strings.Join(c.Targets.Names(), ", ")
	if t, ok := c.Targets.Get(name); ok {
		return t, t.Unset
	}
	if t, ok := discovered(name); ok {
		return t, nil
	}
	switch {
	case name == BareTarget:
		return Target{Name: BareTarget, Adapter: "browser"}, nil
	case name != "" && len(c.Targets) > 0:
		return Target{}, fmt.Errorf("there is no target %q in %s; the targets are: %s", name, c.File, names)
	case url != "":
		t := c.targetFor(url)
		return t, t.Unset
	case len(c.Targets) == 0:
		return Target{}, ErrNothing
	case len(c.Targets) > 1:
		return Target{}, fmt.Errorf("name a target; the targets are: %s", names)
	}
	return c.Targets[0].Value, c.Targets[0].Value.Unset
}

func (c *Config) targetFor(url string) Target {
	var browsers []Target
	for _, e := range c.Targets {
		if t := e.Value; t.Adapter == "browser" {
			if t.URL != "" && urls.Origin(t.URL) == urls.Origin(url) {
				return t
			}
			browsers = append(browsers, t)
		}
	}
	if i := slices.IndexFunc(browsers, func(t Target) bool { return t.Origins().Allows(url) }); i >= 0 {
		return browsers[i]
	}
	if len(browsers) == 1 {
		return browsers[0]
	}
	return Target{Name: BareTarget, Adapter: "browser"}
}

// SecretValues returns the values of the target's secrets and credentials, and those of its personas' fields that prove who
// they are.
func (t Target) SecretValues() []string {
	values := t.credentialValues()
	for _, secret := range t.Secrets {
		values = append(values, secret.Value.Value)
	}
	for _, persona := range t.Auth {
		for _, field := range persona.Value.Fields {
			if redact.NamesSecret(field.Name) || !slices.Contains(persona.Value.Names(), field.Value.Value) {
				values = append(values, field.Value.Value)
			}
		}
	}
	return values
}

// Names returns the values that only say who the persona is: an email address, and what the first of several fields takes.
func (p Persona) Names() (names []string) {
	for i, field := range p.Fields {
		if value := field.Value.Value; value != "" && !redact.NamesSecret(field.Name) && (redact.IsEmail(value) || i == 0 && len(p.Fields) > 1) {
			names = append(names, value)
		}
	}
	return names
}

// Persona returns the persona called name.
func (t Target) Persona(name string) (Persona, error) {
	p, ok := t.Auth.Get(name)
	if ok {
		return p, nil
	}
	if len(t.Auth) == 0 {
		return p, fmt.Errorf("target %q has no personas; add auth.%s to it in the config", t.Name, name)
	}
	return p, fmt.Errorf("target %q has no persona %q; the personas are: %s", t.Name, name, strings.Join(t.Auth.Names(), ", "))
}
