// Package setup gets a project and a machine ready for runs.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/appserver"
	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/textfile"
)

const starter = `{
  "workspace": "` + config.DefaultWorkspace + `",
  "targets": {
    "web": { "adapter": "browser", %s }
  }
}
`

// Init gives the project in dir what it lacks of a config, a workspace and a line in .gitignore. It changes nothing else,
// and adds the skill for coding agents only if asked.
func Init(ctx context.Context, dir string, skill bool, out io.Writer) error {
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }
	settings, err := config.Load(dir)
	if err != nil {
		return err
	}
	if settings.File != "" {
		say("kept     %s", settings.File)
	} else {
		path := filepath.Join(dir, config.RootFile)
		if info, err := os.Stat(filepath.Join(dir, ".dz")); err == nil && info.IsDir() {
			path = filepath.Join(dir, config.PreferredFile)
		}
		keys, note := whereabouts(ctx, dir)
		if err := atomicfile.Write(path, fmt.Appendf(nil, starter, keys), 0o644); err != nil {
			return fmt.Errorf("cannot write the config: %w", err)
		}
		say("created  %s (%s)", path, note)
	}
	workspace := settings.WorkspaceDir(dir)
	if _, err := os.Stat(workspace); err == nil {
		say("kept     %s", workspace)
	} else if err := evidence.Claim(workspace); err != nil {
		return fmt.Errorf("cannot create the workspace: %w", err)
	} else {
		say("created  %s", workspace)
	}
	if inside, err := filepath.Rel(dir, workspace); err == nil && filepath.IsLocal(inside) && inside != "." {
		added, err := ignore(filepath.Join(dir, ".gitignore"), filepath.ToSlash(inside))
		if err != nil {
			return fmt.Errorf("cannot update .gitignore: %w", err)
		}
		line := "kept     .gitignore, which covers %s/"
		if added {
			line = "added    %s/ to .gitignore"
		}
		say(line, filepath.ToSlash(inside))
	}
	if !skill {
		say("\n`uidebug init --skill` adds a skill that tells coding agents when to audit, act and verify.")
	} else if err := addSkill(dir, say); err != nil {
		return fmt.Errorf("cannot add the skill: %w", err)
	}
	_, err = io.WriteString(out, clientEntries(settings))
	return err
}

// whereabouts returns the keys that say where the project's app is, and what its user should know of them. A command
// whose server is not running gets no url, since the run finds that.
func whereabouts(ctx context.Context, dir string) (keys, note string) {
	running, script := appserver.Running(ctx, dir), appserver.Script(dir)
	start := fmt.Sprintf(`"start": %q`, script)
	switch {
	case len(running) > 0:
		keys, note = fmt.Sprintf(`"url": %q`, running[0]), "this project's server is at "+strings.Join(running, " or ")
		if script != "" {
			keys += ", " + start
		}
		return keys, note
	case script != "":
		return start, "no dev server is running, so each run starts `" + script + "`; add a url to use one that is"
	}
	port := 3000
	if manifest, _ := os.ReadFile(filepath.Join(dir, "package.json")); strings.Contains(string(manifest), `"vite"`) {
		port = 5173
	}
	return fmt.Sprintf(`"url": "http://localhost:%d"`, port), "check its url"
}

// ignore adds a folder to a .gitignore, unless it or a folder above it is there.
func ignore(path, folder string) (added bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	text, end := string(data), "\n"
	covers := func(line string) bool {
		return strings.HasPrefix(folder+"/", strings.Trim(strings.TrimSpace(line), "/")+"/")
	}
	if slices.ContainsFunc(strings.Split(textfile.UTF8(data), "\n"), covers) {
		return false, nil
	}
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	line := folder + "/" + end
	if text != "" && !strings.HasSuffix(text, "\n") {
		line = end + line
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return false, err
	}
	_, err = file.WriteString(line)
	return true, errors.Join(err, file.Close())
}
