package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/explain"
	"github.com/uidebug/uidebug/internal/explain/source"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/camera"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/session/monitor"
	"github.com/uidebug/uidebug/internal/targets"
)

// Tab is one open copy of the app, and all that is known of it. Nothing in it outlives it but what it has put on record.
type Tab struct {
	*Run
	// Index counts a run's tabs, from 0.
	Index    int
	Target   adapters.Target
	Guard    Guard
	Ledger   *policy.Witness
	Book     *logbook.Book
	Monitor  *monitor.Monitor
	camera   *camera.Camera
	exposure *exposure
	tracer   explain.Tracer
	// confined is set while windows may not leave the allowed origins.
	confined atomic.Bool
	mocks    mocks
	around   surroundings
	heard    heard

	// turn guards the rest. The main tab's is the run's.
	turn *sync.Mutex
	// dismissed is set once a tab has been closed before its run.
	dismissed  bool
	sight      sight
	screens    screens
	flow       flow
	lastAction logbook.Mark
	entries    entries
	// endless holds the requests that a page has never been seen to finish.
	endless     map[string]bool
	clicks      clicks
	serverTrail serverTrail
	paused      bool
	// unfilmed is set while the last picture may be out of date, as steps have gone without one.
	unfilmed bool
	// signedOut is set once a step has dropped the run's login.
	signedOut bool
}

// newTab returns a tab that has no target yet.
func (r *Run) newTab(index int, turn *sync.Mutex) (t *Tab, err error) {
	t = &Tab{Run: r, Index: index, turn: turn, Guard: unguarded{}, Ledger: &policy.Witness{Ledger: r.findings}, endless: map[string]bool{}, clicks: newClicks(), exposure: r.newExposure()}
	t.around.set(r.usual)
	t.screens.cleared = map[string]bool{}
	if t.Book, err = logbook.Open(r.Folder, r.App.Origin); err != nil {
		return nil, err
	}
	if r.Plan.Guard != nil {
		t.Guard = r.Plan.Guard(t)
	}
	t.Monitor = monitor.New(monitor.Config{
		Secrets: &r.Secrets.Redactor, Ledger: t.Ledger, Book: t.Book, Journal: r.Journal, Folder: r.Folder, Common: &r.common,
		SignedIn: r.SignedIn(), Native: r.Settings.Native(), Noticed: t.Guard.Noticed, Gap: r.Gap, Contain: r.contain,
	}, r.App)
	t.Ledger.Excuses = func(f finding.Finding) string {
		if f.Visual() || f.By == "model" {
			return ""
		}
		return cmp.Or(t.Monitor.Excuses(f), t.Guard.Excuses(f), t.mocks.excuses(f), t.around.excuses(f), excusesLogin(f))
	}
	return t, nil
}

func (t *Tab) launch(ctx context.Context) (err error) {
	scratch := t.Spec.Scratch
	if t.Index > 0 {
		scratch = filepath.Join(scratch, fmt.Sprint("tab-", t.Index))
	}
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return err
	}
	options := adapters.Options{URL: t.Start, Scratch: scratch, Sink: t.see, Surroundings: t.usual, Credentials: t.Settings.Credentials(t.Start)}
	options.Cover = t.Spec.Changed != ""
	options.Width, options.Height, _ = steps.ParseViewport(t.Header.Viewport)
	if t.forTeam() {
		options.NoLinkLocal, options.FirstRef = true, (t.Spec.Team.Tenure-1)*refsPerTenure
	}
	if !t.Settings.LooksOnly() {
		options.Intercept, options.InterceptAll = t.intercept, t.Plan.Guard != nil
		options.InterceptLater = !t.Plan.Confined && (!t.Plan.Rechecks || t.Attached()) && !t.forTeam() && t.state == nil
	}
	request := targets.Request{Target: t.Settings, Project: t.Spec.Project, Kept: t.Config.ProjectDir(t.Spec.Project), Common: options, Patience: t.Spec.WaitFor}
	if t.Target, err = targets.Open(ctx, request); err != nil {
		return err
	}
	t.Target.Conceal(t.exposure.conceal)
	t.camera = camera.New(t.holding, t.Target, t.exposure.store, t.Journal, t.contain)
	explainer, _ := t.Target.(adapters.Explainer)
	t.tracer = explain.Tracer{Target: t.Target, Explainer: explainer, ServesScripts: !t.Settings.Native(), Resolver: &source.Resolver{
		App: explainer, Project: t.Spec.Project, Workspace: t.Config.WorkspaceDir(t.Spec.Project), Owns: t.InBounds, Client: t.httpClient(),
	}}
	if err := t.followDiff(); err != nil {
		return err
	}
	// A run that has moved here has its login in its checkpoint, as it stood by then.
	if t.Moved() && !t.Plan.Restarts {
		return nil
	}
	return t.seed(ctx)
}

// intercept keeps windows on the app, and puts all else to the mocks and then to the guard.
func (t *Tab) intercept(r adapters.Request) adapters.Ruling {
	leaves := r.Kind == adapters.KindWindow && !t.InBounds(r.URL)
	if leaves && (t.confined.Load() || t.forTeam() && t.Settings.IsBrowser()) || t.forTeam() && config.IsLinkLocal(r.URL) {
		return adapters.Ruling{Tag: adapters.TagOutside, Fail: true}
	}
	mocked := t.mocks.rule(r)
	if mocked.Tag != "" {
		return t.Guard.Mocked(r, mocked)
	}
	ruling := t.Guard.Rule(r)
	ruling.Delay += mocked.Delay
	return ruling
}

// Exclusively calls f with the turn held. A driver calls the tab's other methods from within it.
func (t *Tab) Exclusively(f func(context.Context) error) error {
	t.turn.Lock()
	defer t.turn.Unlock()
	if lost := t.Monitor.Ending(); lost != nil {
		return fmt.Errorf("%w: %s", adapters.ErrLost, lost.Why)
	}
	if err := t.driving.Err(); err != nil {
		return err
	}
	return f(t.driving)
}

// Lost reports whether nothing more can be done in the tab.
func (t *Tab) Lost() bool { return t.driving.Err() != nil || t.Monitor.Ending() != nil }

// Address is that of the page in hand.
func (t *Tab) Address() string { return t.Ledger.Now().URL }

// Can reports whether the target has an extra.
func (t *Tab) Can(capability adapters.Capability) bool {
	return slices.Contains(t.Target.Capabilities(), capability)
}

// extra returns one of the target's extras, or says that it lacks it.
func extra[T any](t *Tab, what string) (T, error) {
	e, ok := t.Target.(T)
	if !ok {
		return e, fmt.Errorf("this target cannot %s", what)
	}
	return e, nil
}

// LastChecks waits for what the steps have left going, and checks the screen that they end on.
func (t *Tab) LastChecks(ctx context.Context) {
	t.leaveIfAsked(ctx)
	t.Monitor.AwaitAnswers(ctx)
	t.Monitor.AwaitDownloads(ctx)
	t.Outwait(ctx)
	t.NoteCoverage(ctx)
}

// finish makes the tab's last checks, unless the run was cut short, and completes its record.
func (t *Tab) finish(ctx context.Context, whole bool) {
	if t.Target != nil {
		if whole {
			t.LastChecks(ctx)
		}
		t.Explain(ctx)
		t.camera.Flush()
	}
	t.beforeServerStep()
	t.Monitor.NoteStillDown()
	// Another tab's browser is about to be killed, with its guard still up.
	if t.Index == 0 {
		t.retire(ctx)
		t.confined.Store(false)
	}
	t.Book.Flush()
}

func (t *Tab) retire(ctx context.Context) {
	if t.Target != nil && t.Monitor.Ending() == nil {
		t.Guard.Retire(ctx)
	}
}

func (t *Tab) close() (err error) {
	// Only a browser that is killed sends nothing on its way out.
	if (t.Attached() || t.Settings.Profile != "") && !t.finished {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		t.retire(ctx)
	}
	if t.Target != nil {
		err, t.Target = t.Target.Close(), nil
	}
	t.Book.Close()
	return err
}

// LastStep is the number of the step that the tab is taking, or last took.
func (t *Tab) LastStep() int { return t.Ledger.Now().Step }

// Develop begins to take the picture that the last steps are waiting for.
func (t *Tab) Develop() { t.camera.Hurry() }
