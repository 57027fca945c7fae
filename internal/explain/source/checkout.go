package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfile"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	maxVisited  = 30000
	maxFileSize = 2 << 20
	// listingAge is how long a list of the project's files is trusted.
	listingAge = 5 * time.Second
)

var (
	sourceFile = regexp.MustCompile(`\.([cm]?[jt]sx?|vue|svelte|astro|css|scss|sass|less|html?|php|erb|ejs|hbs|njk|jinja2?|twig|tmpl|gohtml|templ|heex|cshtml|razor|mdx|pug|liquid)$`)
	notSources = []string{"node_modules", "dist", "build", "out", "coverage", "target", "vendor", "venv", "site-packages"}
)

// checkout is the project's own files. Nothing outside its folder is read, not even through a link.
type checkout struct {
	names  []string
	listed time.Time
}

func (c *checkout) list(project, workspace string) []string {
	if project == "" || time.Since(c.listed) < listingAge {
		return c.names
	}
	c.names, c.listed = nil, time.Now()
	visited := 0
	_ = fs.WalkDir(os.DirFS(project), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch visited++; {
		case visited > maxVisited:
			return fs.SkipAll
		case entry == nil || name == ".":
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(notSources, entry.Name()) || filepath.Join(project, name) == workspace):
			return fs.SkipDir
		case entry.Type().IsRegular() && sourceFile.MatchString(name):
			c.names = append(c.names, name)
		}
		return nil
	})
	return c.names
}

// read takes a name that is relative to the project, or absolute.
func (*checkout) read(project, name string) (string, bool) {
	root, err := os.OpenRoot(project)
	if err != nil {
		return "", false
	}
	defer root.Close()
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(project, name)
	}
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return "", false
	}
	data, err := root.ReadFile(name)
	return textfile.UTF8(data), err == nil
}

// local returns the project's copy of a file, if there is no doubt which that is.
func (r *Resolver) local(f file) (file, bool) {
	if name, err := filepath.Rel(r.Project, "/"+f.name); err == nil && isUsers(name) {
		if text, ok := r.files.read(r.Project, name); ok {
			return file{filepath.ToSlash(name), text}, true
		}
	}
	var alike, same []file
	for _, name := range r.files.list(r.Project, r.Workspace) {
		named := sharedEnd(name, f.name) != ""
		// A server may serve a file under a path that is not its own.
		if !named && (f.text == "" || path.Base(name) != path.Base(f.name) && name != f.name+".html") || len(alike) > 20 {
			continue
		}
		text, ok := r.files.read(r.Project, name)
		if ok && text == f.text {
			same = append(same, file{name, text})
		} else if ok && named {
			alike = append(alike, file{name, text})
		}
	}
	if len(same) > 0 {
		alike = same
	}
	if i := slices.IndexFunc(alike, func(c file) bool { return c.name == f.name }); i >= 0 {
		return alike[i], true
	}
	return append(alike, file{})[0], len(alike) == 1
}

// localFiles returns the project's files whose names match.
func (r *Resolver) localFiles(kind *regexp.Regexp) (all []file) {
	for _, name := range r.files.list(r.Project, r.Workspace) {
		if !kind.MatchString(name) || len(all) >= 2000 {
			continue
		}
		if text, ok := r.files.read(r.Project, name); ok && !isBuilt(file{name, text}) {
			all = append(all, file{name, text})
		}
	}
	return all
}

// Digest changes when one of the project's files does. It is "" for a file that the project does not have.
func Digest(project, name string) string {
	text, ok := new(checkout).read(project, name)
	if !ok {
		return ""
	}
	return textfmt.Digest(text)
}

// InProject returns the innermost frame of a native app's stack that is in one of the project's files, or nil.
func InProject(project string, stack []adapters.Location) *finding.Source {
	for _, at := range stack {
		name := at.URL
		if filepath.IsAbs(name) {
			name, _ = filepath.Rel(project, name)
		} else if inModule, _ := fs.Glob(os.DirFS(project), "*/src/*/*/"+name); len(inModule) == 1 {
			name = inModule[0] // A JVM's frame gives the file by its package, below a Gradle module's source set.
		}
		if name = filepath.ToSlash(filepath.Clean(name)); filepath.IsLocal(name) && !strings.Contains(name, "-packages/") && !strings.Contains(name, "node_modules/") && Digest(project, name) != "" {
			return &finding.Source{File: name, Line: at.Line, Column: at.Column, Certainty: finding.Exact}
		}
	}
	return nil
}
