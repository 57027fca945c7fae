package desktop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// treePatience is how long after its first window an app may take to show a tree.
const treePatience = 3 * time.Second

// app is one life of the app.
type app struct {
	// group and process are set if we started it. Otherwise pid and surface are those of the window that was picked.
	group        *process.Group
	process      *process.Process
	pid, surface int
	started      time.Time
	// used is set once an action has been sent to it, and stopping once we have asked it to end.
	used     bool
	stopping atomic.Bool
	// lines counts what it has printed, and watched closes once its end has been told of.
	lines   atomic.Int64
	watched chan struct{}
}

func (a *app) owns(pid int) bool {
	return pid > 0 && (pid == a.pid || a.group != nil && a.group.Has(pid))
}

func (a *app) stop() {
	if a != nil && a.group != nil {
		a.stopping.Store(true)
		a.group.Close()
	}
}

func (o Options) picks(s surface) bool {
	has := func(text, part string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(part)) }
	return !s.popup && has(s.title, o.Title) && has(s.class, o.Class)
}

// start launches the app, or finds it, and waits for its window and its tree.
func (d *Desktop) start(ctx context.Context) (err error) {
	a := &app{started: time.Now()}
	if d.options.Launch != "" {
		err = d.launch(a)
	} else {
		err = d.attach(a)
	}
	if err != nil {
		return err
	}
	d.mu.Lock()
	if d.app, d.tree, d.windows = a, nil, nil; d.closed {
		a.stop()
	}
	d.mu.Unlock()
	var own []surface
	shown, err := until(ctx, startLimit, func() (bool, error) {
		if a.process != nil && a.process.Ended() && !a.process.ProcessState.Success() {
			return false, d.explainStart(a.process.Failure("the app"))
		}
		own, err = d.ownSurfaces()
		return slices.ContainsFunc(own, d.options.picks), err
	})
	if !shown && a.process == nil {
		return cmp.Or(err, errExited)
	} else if !shown {
		return cmp.Or(err, fmt.Errorf("the app showed no window within %s%s; it said: %s", startLimit, titlesOf(own), a.process.LastWords()))
	}
	if a.process != nil {
		a.watched = make(chan struct{})
		go func() {
			defer close(a.watched)
			a.process.Watch(d.options.Sink, a.stopping.Load)
		}()
	}
	_, err = until(ctx, treePatience, func() (bool, error) {
		d.tree, d.windows, d.numbers = nil, nil, map[string]int{}
		tree, err := d.Tree(ctx)
		return err == nil && tree.Blind == "", err
	})
	d.options.Sink(adapters.Loaded{Type: "script", URL: d.options.Address, Digest: d.digest(own[0].pid)})
	return err
}

func titlesOf(all []surface) string {
	var titles []string
	for _, s := range all {
		if !s.popup {
			titles = append(titles, fmt.Sprintf("%s (%s)", textfmt.Quote(textfmt.Clip(s.title, 60)), textfmt.Line(s.class)))
		}
	}
	if titles == nil {
		return ""
	}
	return "; the windows are: " + strings.Join(titles[:min(len(titles), 12)], ", ")
}

func (d *Desktop) launch(a *app) (err error) {
	if a.group, err = process.NewGroup(""); err != nil {
		return err
	}
	cmd, output := process.Shell(d.options.Launch), &process.Output{Sink: d.options.Sink}
	if exists(d.options.Dir) {
		cmd.Dir = d.options.Dir
	}
	a.process, err = a.group.Start(d.place.Command(cmd), func(line string) {
		a.lines.Add(1)
		output.Line(line)
	})
	if err != nil {
		a.stop()
		return d.explainStart(err)
	}
	return nil
}

func (d *Desktop) explainStart(err error) error {
	if d.options.Wayland && d.options.Display == "" && os.Geteuid() == 0 && strings.Contains(strings.ToLower(err.Error()), "permission denied") {
		return fmt.Errorf("%w; as root, a Wayland app runs as the user nobody, who must be able to read it and the project's folder", err)
	}
	return fmt.Errorf("%w; check `launch`", err)
}

func (d *Desktop) attach(a *app) error {
	all, err := d.display.surfaces()
	picked := slices.DeleteFunc(slices.Clone(all), func(s surface) bool { return !d.options.picks(s) })
	switch {
	case err != nil:
		return err
	case len(picked) == 0:
		return fmt.Errorf("no window on %s has that title and class%s", d.options.Display, titlesOf(all))
	case slices.ContainsFunc(picked, func(s surface) bool { return s.pid != picked[0].pid }):
		return fmt.Errorf("several apps have such a window, so narrow `window`%s", titlesOf(picked))
	}
	a.pid, a.surface = picked[0].pid, picked[0].id
	return nil
}

// restart is what `open /` does: an app that we started begins again, with an empty home.
func (d *Desktop) restart(ctx context.Context) error {
	if a := d.running(); a.group == nil || !a.used && !a.process.Ended() {
		return nil
	}
	d.running().stop()
	if _, err := until(ctx, time.Second, func() (bool, error) { own, err := d.ownSurfaces(); return len(own) == 0, err }); err != nil {
		return err
	}
	if err := d.place.freshHome(); err != nil {
		return err
	}
	return d.start(ctx)
}

// errExited is every read and action on an app that has no window left.
var errExited = errors.New("the app has no window, or has exited; `open /` starts it again")

var sourceFile = regexp.MustCompile(`\.(py|js|mjs|rb|lua|tcl|ui|glade|qml|css|so|jar|dll|gresource)$`)

// digest changes when the app's program, or a script or a resource in its project, does.
func (d *Desktop) digest(pid int) string {
	sum := sha256.New()
	add := func(path string) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			_, _ = fmt.Fprintln(sum, info.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	add(fmt.Sprintf("/proc/%d/exe", pid))
	for _, word := range strings.Fields(d.options.Launch) {
		add(strings.Trim(word, `"'`))
	}
	left := 5000
	_ = filepath.WalkDir(d.options.Dir, func(path string, e fs.DirEntry, err error) error {
		switch left--; {
		case err != nil || left < 0:
			return fs.SkipAll
		case e.IsDir() && path != d.options.Dir && (e.Name()[0] == '.' || e.Name() == "node_modules" || e.Name() == "tmp"):
			return fs.SkipDir
		case sourceFile.MatchString(path):
			add(path)
		}
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil)[:4])
}

// counter returns a number from one of a process's files in /proc: the field after a label, or else the second.
func counter(pid int, file, label string) int {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	fields := strings.Fields(string(data))
	if i := max(0, slices.Index(fields, label)) + 1; i < len(fields) {
		return adapters.Number(fields[i])
	}
	return 0
}
