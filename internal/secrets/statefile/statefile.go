// Package statefile reads and writes a browser's login in Playwright's storageState format.
package statefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfile"
	"github.com/uidebug/uidebug/internal/urls"
)

const (
	maxBytes = 32 << 20
	private  = 0o600
)

// errNoState quotes nothing of the file, which may hold secrets.
var errNoState = errors.New(`it is not a storageState file, which is JSON with the lists "cookies" and "origins"`)

// Read returns the state in a file.
func Read(path string) (*adapters.State, error) {
	state, _, err := read(path)
	return state, err
}

// read also reports whether the file has the two lists and nothing else.
func read(path string) (state *adapters.State, only bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes))
	if err != nil {
		return nil, false, err
	}
	var keys map[string]json.RawMessage
	data = []byte(textfile.UTF8(data))
	if json.Unmarshal(data, &keys) != nil || json.Unmarshal(data, &state) != nil || state == nil || state.Cookies == nil && state.Origins == nil {
		return nil, false, errNoState
	}
	for _, c := range state.Cookies {
		if c.Domain == "" {
			return nil, false, fmt.Errorf("its cookie %q has no domain", c.Name)
		}
	}
	for i, o := range state.Origins {
		if state.Origins[i].Origin = urls.Origin(o.Origin); !strings.HasPrefix(state.Origins[i].Origin, "http") {
			return nil, false, errors.New("one of its origins is not such as https://app.example.test")
		}
	}
	return state, len(keys) == 2 && state.Cookies != nil && state.Origins != nil, nil
}

// Write stores a state for its user alone, in a project's folder, and over nothing but another state.
func Write(project, name string, state *adapters.State) error {
	path, err := inside(project, name)
	if err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil {
		only := false
		if info.Mode().IsRegular() {
			_, only, _ = read(path)
		}
		if !only {
			return fmt.Errorf("%s is there already, and is no saved state; name another file", name)
		}
		// The file that replaces it takes its mode.
		if err := os.Chmod(path, private); err != nil {
			return err
		}
	}
	data, _ := json.MarshalIndent(state, "", "  ") // Plain data always encodes.
	return atomicfile.Write(path, append(data, '\n'), private)
}

// inside returns the path of a file, with its folder made, unless that or a link on the way leads out of the project.
func inside(project, name string) (string, error) {
	local := filepath.Clean(name)
	if filepath.IsAbs(local) {
		local, _ = filepath.Rel(project, local)
	}
	if !filepath.IsLocal(local) {
		return "", fmt.Errorf("%s is outside the project's folder; name a file in it, such as tmp/state.json", name)
	}
	root, err := os.OpenRoot(project)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err = root.MkdirAll(filepath.Dir(local), 0o700); err == nil || errors.Is(err, fs.ErrExist) {
		_, err = root.Stat(filepath.Dir(local))
	}
	if err != nil {
		return "", fmt.Errorf("%s is not in a folder of the project: %w", name, err)
	}
	return filepath.Join(project, local), nil
}

// Conceal makes a state's values known as secrets. A setting such as "dark" or a user's name is none, and stays readable.
func Conceal(state *adapters.State, secrets *redact.Redactor) {
	conceal := func(name, value string, guarded bool) {
		if guarded || redact.NamesSecret(name) || redact.HintsAtSecret(name) && !strings.ContainsAny(value, "{[") {
			secrets.Add(value)
		}
		secrets.Learn(value)
	}
	for _, c := range state.Cookies {
		conceal(c.Name, c.Value, c.HTTPOnly)
	}
	for _, o := range state.Origins {
		for _, e := range o.LocalStorage {
			conceal(e.Name, e.Value, false)
		}
	}
}
