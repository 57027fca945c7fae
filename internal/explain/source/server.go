package source

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// installed is where a language keeps what it did not get from the user.
var installed = regexp.MustCompile(`(site|dist)-packages/|/lib/(python|ruby)|/gems/|/pkg/mod/|/go/src/|(^|/)vendor/|^node:|^internal/(modules|process)/`)

var serverFile = regexp.MustCompile(`\.(py|rb|go|exs?|rs|java|kt|c|cc|cpp)$`)

// maxMount is how many folders deep a container may have the project.
const maxMount = 3

// OnServer returns the innermost frame of a server's stack that is in the user's code.
func (r *Resolver) OnServer(ctx context.Context, stack []adapters.Location) (*finding.Source, error) {
	for _, at := range stack {
		if found, err := r.serverFrame(ctx, at); !errors.Is(err, errThirdParty) {
			return found, err
		}
	}
	return nil, errThirdParty
}

func (r *Resolver) serverFrame(ctx context.Context, at adapters.Location) (*finding.Source, error) {
	if adapters.OnReactServer(at.URL) != "" {
		found, _, err := r.frame(ctx, at)
		return found, err
	}
	name := nameOf(at.URL)
	if thirdParty.MatchString(name) || installed.MatchString(at.URL) {
		return nil, errThirdParty
	}
	absolute := strings.HasPrefix(at.URL, "/") || strings.HasPrefix(at.URL, "file:")
	f, certainty := r.mounted(name, absolute)
	switch {
	case f.name == "" && output.MatchString(name):
		return nil, fmt.Errorf("%s is the output of a build that is not in this project", path.Base(name))
	case f.name == "" && absolute:
		return &finding.Source{File: "/" + name, Line: at.Line, Column: at.Column, Certainty: finding.Heuristic}, nil
	case f.name == "", at.Line > strings.Count(f.text, "\n")+1:
		return nil, errThirdParty
	case mapReference(f.text) != "" || output.MatchString(f.name):
		at.URL = (&url.URL{Scheme: "file", Path: filepath.Join(r.Project, f.name)}).String()
		found, _, err := r.mapped(ctx, at)
		return found, err
	}
	return &finding.Source{File: f.name, Line: at.Line, Column: at.Column, Certainty: certainty}, nil
}

// mounted finds a server's file in the project. The server may have the project under another path, or run in a part of it.
func (r *Resolver) mounted(name string, absolute bool) (file, finding.Certainty) {
	own := name
	if absolute {
		own, _ = filepath.Rel(r.Project, "/"+name)
	}
	if text, ok := r.files.read(r.Project, own); ok {
		return file{filepath.ToSlash(own), text}, finding.Exact
	}
	for parts := strings.Split(name, "/"); absolute && len(parts) > 1 && strings.Count(name, "/")-len(parts)+1 < maxMount; {
		parts = parts[1:]
		if text, ok := r.files.read(r.Project, path.Join(parts...)); ok {
			return file{path.Join(parts...), text}, finding.Heuristic
		}
	}
	if f, known := r.local(file{name: name}); known && !absolute {
		return f, finding.Heuristic
	}
	return file{}, ""
}
