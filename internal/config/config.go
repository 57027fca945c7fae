// Package config reads a project's config file, which is a superset of ui-debugger-mcp's.
package config

import (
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
	DefaultDriver    = "deepseek/deepseek-v4-flash"
	DefaultVision    = "qwen/qwen3-vl-32b-instruct"
	DefaultWorkspace = "./tmp/ui-debugger-mcp"
	DefaultViewport  = "1280x720"
)

// BareTarget names the target of a URL that belongs to none in the config.
const BareTarget = "url"

// Config is a project's settings, with defaults filled in.
type Config struct {
	Schema    string        `json:"$schema"`
	Models    Models        `json:"models"`
	Workspace string        `json:"workspace"`
	Targets   Named[Target] `json:"targets"`
	KeepRuns  int           `json:"keepRuns" range:"1,10000"`
	MaxSteps  int           `json:"maxSteps" range:"2,1000"`
	MaxTokens int           `json:"maxTokens" range:"1,1000000000"`
	FailOn    string        `json:"failOn" oneof:"low,medium,high"`

	// File is the path that was read, or "" if the project has none.
	File string
	// Notice tells of a second file that was ignored.
	Notice string
}

// Models are the model ids by role. Summary and Fallback are optional.
type Models struct {
	Driver   string `json:"driver"`
	Vision   string `json:"vision"`
	Summary  string `json:"summary"`
	Fallback string `json:"fallback"`
	// Plain has the driver write steps as text from its first turn, and not call tools.
	Plain bool `json:"plain"`
}

// Target is one app to debug. A key's "for" tag lists the adapters that take it.
type Target struct {
	Adapter string        `json:"adapter" oneof:"browser,desktop,android,electron,tab,bridge" required:"true"`
	Notes   string        `json:"notes" max:"1000"`
	Secrets Named[Secret] `json:"secrets"`
	Ignore  []Ignore      `json:"ignore"`
	Allow   []string      `json:"allow" oneof:"eval,cdp,upload"`
	Host    string        `json:"host"`

	URL               string         `json:"url" for:"browser,bridge" check:"url"`
	Headless          *bool          `json:"headless" for:"browser,android"`
	ExecutablePath    string         `json:"executablePath" for:"browser,electron"`
	CDPURL            string         `json:"cdpUrl" for:"browser,electron"`
	Profile           string         `json:"profile" for:"browser"`
	DebugLogin        *DebugLogin    `json:"debugLogin" for:"browser"`
	Auth              Named[Persona] `json:"auth" for:"browser"`
	Viewport          string         `json:"viewport" for:"browser,desktop" check:"viewport"`
	AllowedOrigins    []string       `json:"allowedOrigins" for:"browser" check:"origin"`
	IgnoreHTTPSErrors bool           `json:"ignoreHTTPSErrors" for:"browser"`
	Audit             Audit          `json:"audit"`

	Launch       string   `json:"launch" for:"desktop,electron"`
	Window       Window   `json:"window" for:"desktop,electron"`
	Display      string   `json:"display" for:"desktop"`
	Server       string   `json:"server" for:"desktop" oneof:"x11,wayland"`
	AVD          string   `json:"avd" for:"android"`
	EmulatorPath string   `json:"emulatorPath" for:"android"`
	EmulatorArgs []string `json:"emulatorArgs" for:"android"`
	ADBSerial    string   `json:"adbSerial" for:"android"`
	App          string   `json:"app" for:"android,electron"`
	APK          string   `json:"apk" for:"android"`
	InspectMain  bool     `json:"inspectMain" for:"electron"`
	Control      bool     `json:"control" for:"tab"`
	Port         int      `json:"port" for:"tab,bridge" range:"1,65535"`
	Session      string   `json:"session" for:"bridge"`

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

// Persona says how to sign in as one user.
type Persona struct {
	Path   string        `json:"path" required:"true"`
	Fields Named[Secret] `json:"fields" required:"true"`
	Submit string        `json:"submit" required:"true"`
	Expect string        `json:"expect"`
}

// DebugLogin names the query parameter that tells an app to skip its captcha.
type DebugLogin struct {
	Param string `json:"param" required:"true"`
}

// Ignore silences a known finding, by its id or by its rule.
type Ignore struct {
	ID       string `json:"id"`
	Rule     string `json:"rule" check:"rule"`
	Selector string `json:"selector"`
	URL      string `json:"url"`
}

// Audit holds the explorer's settings.
type Audit struct {
	Writes     bool     `json:"writes"`
	Reads      []string `json:"reads" check:"request"`
	Reset      string   `json:"reset"`
	Look       bool     `json:"look"`
	Avoid      []string `json:"avoid"`
	MaxPages   int      `json:"maxPages" range:"1,10000"`
	MaxActions int      `json:"maxActions" range:"1,100000"`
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

func (Named[T]) ordered() {}

// Defaults returns the config of a project that has no file.
func Defaults() *Config {
	return &Config{
		Models:    Models{Driver: DefaultDriver, Vision: DefaultVision},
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
	case name == BareTarget && url != "":
		return Target{Name: BareTarget, Adapter: "browser"}, nil
	case name != "" && len(c.Targets) > 0:
		return Target{}, fmt.Errorf("there is no target %q in %s; the targets are: %s", name, c.File, names)
	case url != "":
		t := c.targetFor(url)
		return t, t.Unset
	case len(c.Targets) == 0:
		return Target{}, errors.New("nothing to debug: give a url, or run `uidebug init` and set a target in " + RootFile)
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

// SecretValues returns the values of the target's secrets, and those of its personas' fields that prove who they are.
func (t Target) SecretValues() []string {
	var values []string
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
