package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	temporal "go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/store"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Backend is a connection to Temporal, and the worker that serves the runs that are started through it.
type Backend interface {
	Temporal() temporal.Client
	Queue() string
	// Owner tells this user and machine from all others who share the Temporal.
	Owner() string
	// Read answers a call that only reads, on a run that this worker has open. It reports whether it could.
	Read(context.Context, run.Call) (run.Reply, bool)
	Close()
}

// Laptop is one process's access to a project on this machine, whose runs are kept on its disk.
type Laptop struct {
	*Client
	// Dir is the project's folder, with links resolved.
	Dir string
	// Ahead, if set, readies a run's target while the engine starts, and returns what undoes that.
	Ahead func(run.Spec, *config.Config) (drop func())
	// key tells the project from any other, even one in a folder of the same name.
	key     string
	connect func(context.Context) (Backend, error)

	connecting sync.Mutex
	backend    Backend

	mu sync.Mutex
	// own holds the runs that this process started and that are still open.
	own map[string]*ownRun
	// last is the run that this process started last.
	last string
}

// New returns a client of the project in dir. It calls connect when it first needs Temporal.
func New(dir string, connect func(context.Context) (Backend, error)) (*Laptop, error) {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if info, _ := os.Stat(resolved); err != nil || info == nil || !info.IsDir() {
		return nil, fmt.Errorf("the project's folder %q does not exist; correct --dir", dir)
	}
	sum := sha256.Sum256([]byte(resolved))
	laptop := &Laptop{Dir: resolved, key: hex.EncodeToString(sum[:8]), connect: connect, own: map[string]*ownRun{}}
	laptop.Client = &Client{site: laptop, poll: retryEvery}
	return laptop, nil
}

func (l *Laptop) dial(ctx context.Context) (Backend, error) {
	l.connecting.Lock()
	defer l.connecting.Unlock()
	if l.backend == nil {
		backend, err := l.connect(ctx)
		if err != nil {
			return nil, err
		}
		l.backend = backend
	}
	return l.backend, nil
}

// Warm connects ahead of the first call, and ends the runs of processes that died.
func (l *Laptop) Warm(ctx context.Context) error {
	if _, err := l.dial(ctx); err != nil {
		return err
	}
	_, err := l.OpenRuns(ctx)
	return err
}

// Close ends the runs that this process holds, each with its report, and disconnects.
func (l *Laptop) Close(ctx context.Context) {
	var ending sync.WaitGroup
	l.mu.Lock()
	for _, r := range l.own {
		ending.Go(func() { _, _ = l.End(ctx, r.ID, "the process that held the run was closed") })
	}
	l.mu.Unlock()
	ending.Wait()
	l.connecting.Lock()
	defer l.connecting.Unlock()
	if l.backend != nil {
		l.backend.Close()
		l.backend = nil
	}
}

// Shelf returns where the project's runs are stored.
func (l *Laptop) Shelf() (evidence.Shelf, error) {
	settings, err := config.Load(l.Dir)
	if err != nil {
		return "", err
	}
	return shelfOf(settings, l.Dir), nil
}

func shelfOf(settings *config.Config, dir string) evidence.Shelf {
	return evidence.Shelf(filepath.Join(settings.ProjectDir(dir), evidence.SessionsDir))
}

func (l *Laptop) config() (*config.Config, error) { return config.Load(l.Dir) }

// meant takes no id for this process's last run, the shared lane's, or else the newest.
func (l *Laptop) meant(ctx context.Context, id string) (string, error) {
	if r, open, err := l.Current(ctx, id); open || err != nil {
		return r.ID, err
	}
	shelf, err := l.Shelf()
	if err != nil {
		return "", err
	}
	switch id, ids := l.orLast(id), shelf.IDs(); {
	case len(ids) == 0:
		return "", ErrNoRun
	case id == "":
		return ids[len(ids)-1], nil
	case !slices.Contains(ids, id):
		return "", fmt.Errorf("this project has no run %s; the newest is %s, and only the last few are kept", textfmt.Quote(textfmt.Clip(id, 60)), ids[len(ids)-1])
	default:
		return id, nil
	}
}

func (l *Laptop) holder(ctx context.Context, id string, _ bool) (h holder, err error) {
	r, open, err := l.Current(ctx, id)
	if open {
		h.Outline = run.Outline{ID: r.ID, Mode: r.Mode, Target: r.Target, As: r.As}
	}
	return h, err
}

func (l *Laptop) line(ctx context.Context, id string) (line, error) {
	r, open, err := l.Current(ctx, id)
	if err != nil || !open {
		return line{}, cmp.Or(err, ErrEnded)
	}
	backend, err := l.dial(ctx)
	if err != nil {
		return line{}, err
	}
	to := l.lineOn(backend, r)
	l.mu.Lock()
	defer l.mu.Unlock()
	if own := l.own[r.ID]; own != nil && r.Mode == run.Manual {
		to.read = func(ctx context.Context, call run.Call) (run.Reply, bool) {
			own.use.note(r.Timeout/usesPerTimeout, to.used)
			return backend.Read(ctx, call)
		}
	}
	return to, nil
}

// lineOn returns the way to the workflow of a run's lane.
func (l *Laptop) lineOn(backend Backend, r Run) line {
	return line{
		Client: backend.Temporal(), queue: backend.Queue(), workflow: "uidebug/" + backend.Owner() + "/" + l.key + "/" + r.Lane, id: r.ID,
		cancel: func(op string) { _ = r.Cancel(op) },
		bound:  func(ctx context.Context) (context.Context, func()) { return l.whileAlive(ctx, r) },
	}
}

// aliveEvery is how often a wait makes sure that the run's process still lives.
const aliveEvery = time.Second

// whileAlive returns a context that ends if the run's process dies, since nothing would then answer.
func (l *Laptop) whileAlive(ctx context.Context, r Run) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for adapters.Sleep(ctx, aliveEvery) == nil {
			if _, open, err := l.Current(ctx, r.ID); !open && err == nil && adapters.Sleep(ctx, aliveEvery) == nil {
				cancel(ErrEnded)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// folder returns a run's own. That of an open run stays where it began, whatever has become of the config.
func (l *Laptop) folder(ctx context.Context, id string) evidence.Folder {
	if r, open, _ := l.Current(ctx, id); open {
		return evidence.Folder(r.Folder)
	}
	shelf, _ := l.Shelf()
	return shelf.Folder(id)
}

func (l *Laptop) open(ctx context.Context, id, key string) (*store.File, error) {
	return store.Disk(l.folder(ctx, id)).Open(ctx, key)
}

func (l *Laptop) replaced(ctx context.Context, id string) bool {
	return l.folder(ctx, id).Has(evidence.Replaced)
}

func (l *Laptop) locate(ctx context.Context, doc *finding.Document) {
	if doc.Replaced = doc.Replaced || l.replaced(ctx, doc.SessionID); doc.Status == finding.Running {
		doc.MovePaths(l.folder(ctx, doc.SessionID).Path)
	}
}

func (l *Laptop) archived(_ context.Context, id string) *finding.Document {
	shelf, _ := l.Shelf()
	return shelf.Archive().Find(id)
}

func (l *Laptop) survey(ctx context.Context, settings *config.Config, d *Description) (found run.Discovery) {
	ctx, cancel := context.WithTimeout(ctx, discoveryLimit)
	defer cancel()
	answered := make(chan run.Discovery, 1)
	go func() {
		var answers map[string]run.Discovery
		if backend, err := l.dial(context.WithoutCancel(ctx)); err == nil {
			answers = discover(ctx, backend.Temporal(), backend.Queue(), run.Survey{Project: l.Dir})
		}
		answered <- answers[""]
	}()
	select {
	case found = <-answered:
	case <-ctx.Done():
	}
	if d.Workspace = settings.WorkspaceDir(l.Dir); len(settings.Targets) == 0 {
		d.Notice = "no target is configured; start_debug needs only a url"
	}
	// Another caller's run is told of too, if it has the shared lane.
	all, _ := l.OpenRuns(ctx)
	for _, r := range all {
		if r.ID == l.orLast("") || r.Lane == DefaultLane && d.Session == nil {
			d.Session = &SessionInfo{ID: r.ID, Status: finding.Running}
		}
	}
	return found
}
