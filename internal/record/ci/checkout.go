package ci

import (
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/uidebug/uidebug/internal/record/report"
)

// checkout is the project as a job of GitHub's has it.
type checkout struct {
	dir string
	// prefix is the project's folder in its repository, or "" if it is in none that we know.
	prefix string
}

func checkoutOf(project string) (c checkout) {
	c.dir, _ = filepath.Abs(project)
	if prefix, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), c.dir); err == nil && filepath.IsLocal(prefix) {
		c.prefix = filepath.ToSlash(prefix)
	}
	return c
}

// venue says where a summary can link to.
func (c checkout) venue() (at report.Venue) {
	server, repository, run := os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GITHUB_REPOSITORY"), os.Getenv("GITHUB_RUN_ID")
	if server == "" || repository == "" || run == "" {
		return at
	}
	at.Job = server + "/" + repository + "/actions/runs/" + run
	// The lines are those of what was checked out, which may be the pull request's merge commit or its head.
	head, err := exec.Command("git", "-C", os.Getenv("GITHUB_WORKSPACE"), "rev-parse", "--verify", "HEAD").Output()
	if err != nil || c.prefix == "" {
		return at
	}
	at.File = func(name string) string {
		if _, err := os.Stat(filepath.Join(c.dir, name)); err != nil || uriOf(c.prefix, name) == "" {
			return ""
		}
		return server + "/" + repository + "/blob/" + strings.TrimSpace(string(head)) + "/" + uriOf(c.prefix, name)
	}
	return at
}

// uriOf returns a file of the project as a URI from the repository's root, or "" if it lies outside.
func uriOf(prefix, file string) string {
	if path.IsAbs(file) || !filepath.IsLocal(path.Join(prefix, file)) || file == "" {
		return ""
	}
	// A colon would make the start of it a scheme.
	return strings.ReplaceAll((&url.URL{Path: path.Join(prefix, file)}).EscapedPath(), ":", "%3A")
}
