package changed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/uidebug/uidebug/internal/textfile"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const maxFileSize = 1 << 20

// repository is a git checkout. Its files are named from its root, and prefix is the project's folder in it.
type repository struct {
	ctx          context.Context
	root, prefix string
	notes        []string
}

// edit is a file that differs. lines are in order.
type edit struct {
	name                    string
	lines                   []int
	untracked, deleted, cut bool
}

func open(ctx context.Context, dir string) (*repository, error) {
	r := &repository{ctx: ctx, root: dir}
	out, err := r.git("rev-parse", "--show-toplevel", "--show-prefix")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not installed")
	case err != nil:
		return nil, fmt.Errorf("the project's folder is not in a git repository that can be used (%w); run from the checkout, or name it with --dir", err)
	}
	r.root, r.prefix, _ = strings.Cut(out, "\n")
	return r, nil
}

func (r *repository) git(args ...string) (string, error) {
	command := exec.CommandContext(r.ctx, "git", args...)
	command.Dir = r.root
	out, err := command.Output()
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) {
		first, _, _ := bytes.Cut(failed.Stderr, []byte("\n"))
		err = errors.New(textfmt.Clip(textfmt.Line(string(first)), 200))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

func (r *repository) list(args ...string) []string {
	out, _ := r.git(append([]string{"ls-files", "-z", "--exclude-standard"}, args...)...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}

// text returns a file's content, or "" if it is gone, a link or too large to be a source.
func (r *repository) text(name string) string {
	file := filepath.Join(r.root, name)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return ""
	}
	data, _ := os.ReadFile(file)
	return textfile.UTF8(data)
}

// fork returns the commit at which HEAD parted from a ref, so that what the ref has gained since is no change.
func (r *repository) fork(ref string) (string, error) {
	commit := func(name string) string {
		id, _ := r.git("rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
		return id
	}
	// A CI job's checkout has only the remote's branches.
	tip := cmp.Or(commit(ref), commit("origin/"+ref))
	shallow, _ := r.git("rev-parse", "--is-shallow-repository")
	const deepen = "`git fetch --unshallow` gets the rest, as does fetch-depth: 0 in actions/checkout"
	switch {
	case tip == "" && shallow == "true":
		return "", fmt.Errorf("this shallow clone does not have %s; %s", textfmt.Quote(ref), deepen)
	case tip == "":
		return "", fmt.Errorf("git knows no commit %s; name a branch, a tag or a commit, such as main or HEAD", textfmt.Quote(ref))
	}
	if fork, err := r.git("merge-base", tip, "HEAD"); err == nil {
		return fork, nil
	}
	note := "There is no commit that HEAD and " + ref + " share, so all that differs between them counts as changed"
	if shallow == "true" {
		note += "; this clone is shallow, and " + deepen
	}
	r.notes = append(r.notes, note)
	return tip, nil
}

func (r *repository) edits(ref string) (all []edit, err error) {
	fork, err := r.fork(ref)
	if err != nil {
		return nil, err
	}
	// Each option undoes what a user's git config could do to the patch.
	patch, err := r.git("diff", "--unified=0", "--inter-hunk-context=0", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative",
		"--submodule=short", "--src-prefix=a/", "--dst-prefix=b/", fork, "--")
	if err != nil {
		return nil, err
	}
	files, _, err := gitdiff.Parse(strings.NewReader(patch + "\n"))
	for _, f := range files {
		e := edit{name: cmp.Or(f.NewName, f.OldName), deleted: f.IsDelete}
		for _, hunk := range f.TextFragments {
			e.cut = e.cut || hunk.NewLines == 0
			for i := range hunk.NewLines {
				e.lines = append(e.lines, int(hunk.NewPosition+i))
			}
		}
		all = append(all, e)
	}
	// Of the files that git has not been told of, only sources count, and not the report of an earlier --out.
	others := r.list("--others")
	for _, name := range others {
		if (script.MatchString(name) || style.MatchString(name)) && !slices.Contains(others, path.Join(path.Dir(name), "findings.json")) {
			all = append(all, edit{name: name, untracked: true})
		}
	}
	return all, err
}
