package session

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/targets"
	"github.com/uidebug/uidebug/internal/urls"
)

// Open reads the config, opens the app and signs in. It returns the run's ending if the run cannot begin.
func (s *Session) Open() *run.Ending {
	s.turn.Lock()
	defer s.turn.Unlock()
	reason, err := finding.TargetError, s.configure()
	if err == nil {
		err = s.beginRecord()
	}
	if err == nil && s.Spec.Loss != nil {
		err = s.takeOver()
	}
	if err == nil && (s.Spec.Mode == run.Goal || s.Looks() || s.Spec.Heal) {
		if _, err = model.FromEnv(); err != nil {
			reason = finding.ModelError
		}
	}
	for _, stage := range []func(context.Context) error{s.resetData, s.awaitApp, s.launch, s.enter} {
		if err == nil {
			err = stage(s.driving)
		}
	}
	if s.interrupted = err != nil; err != nil {
		return &run.Ending{Reason: reason, Why: s.Secrets.Text(err.Error()), Down: errors.As(err, new(adapters.DownError))}
	}
	return nil
}

func (s *Session) configure() (err error) {
	if s.forTeam() {
		s.Config, err = config.LoadFile(s.Spec.Project + ".json")
	} else {
		s.Config, err = config.Load(s.Spec.Project)
	}
	if err != nil {
		return err
	}
	if s.Settings, err = s.Config.Target(s.Spec.Target, redact.Unmasked(s.Spec.URL)); err != nil {
		return err
	}
	for _, secret := range append(s.Settings.SecretValues(), model.Keys()...) {
		s.Secrets.Add(secret)
	}
	if s.start = cmp.Or(s.Spec.URL, s.Settings.URL); s.Settings.Native() {
		s.start = s.Settings.AppAddress()
	} else if s.Settings.Adapter == "electron" || s.Settings.Adapter == "tab" {
		s.start = "" // The window says where it is.
	} else if s.start == "" && !s.Attached() {
		return fmt.Errorf("target %q has no url; give one, or set it in the config", s.Settings.Name)
	}
	if s.unseal(strings.Fields(s.Spec.Sealed), s.start); redact.IsMasked(s.start) {
		sealed, _ := s.stash.Get(sealedStart)
		if s.start = sealed.Value; s.start == "" {
			return errors.New("the app's address had a secret in it, which is not stored; give the whole address with --url")
		}
	}
	if s.setOrigin(s.start); s.forTeam() && s.start != "" && !s.Settings.Native() {
		return s.admit(s.holding, s.start)
	}
	return nil
}

// Looks reports whether the run is an audit that also asks the vision model about each screen.
func (s *Session) Looks() bool {
	return s.Spec.Mode == run.Audit && (s.Spec.Look || s.Settings.Audit.Look)
}

func (s *Session) setOrigin(address string) {
	origin := urls.Origin(address)
	s.app = rules.App{Origin: origin, Allowed: append(urls.Origins{origin}, s.Settings.AllowedOrigins...)}
}

func (s *Session) beginRecord() (err error) {
	if s.journal, err = journal.Create(s.Folder); err != nil {
		return err
	}
	if s.agentLog, err = s.Folder.Append(evidence.AgentLog); err != nil {
		return err
	}
	if s.book, err = logbook.Open(s.Folder, s.app.Origin); err != nil {
		return err
	}
	s.Header = journal.Header{
		URL: s.Secrets.Text(s.start), Viewport: cmp.Or(s.Spec.Viewport, s.Settings.UsualViewport()),
		Goal: s.Secrets.Known(s.Spec.Goal), Criteria: criteriaLines(s.Secrets.Known(s.Spec.Criteria)),
		FailOn: finding.Severity(s.Config.FailOn), Writes: s.Spec.Mode == run.Audit && s.MayWrite(),
	}
	for _, sealed := range strings.Fields(s.Spec.Sealed) {
		s.journal.Add(journal.Entry{Sealed: sealed})
	}
	if s.Header.URL != s.start {
		s.keepSealed(sealedStart, s.start)
	}
	if s.Spec.Verifies && s.Settings.UsualViewport() == "" || s.Spec.Verifies && s.Attached() {
		s.Header.Viewport, s.Spec.As = "", ""
	}
	s.journal.Add(journal.Entry{Header: &s.Header})
	// A fault that has been silenced since it was found is not thereby fixed.
	if s.ledger = policy.New(s.journal, s.Settings.Ignore); s.Spec.Verifies {
		s.ledger = policy.New(s.journal, nil)
	}
	s.guard = s.newGuard()
	s.watch, s.ledger.Excuses = newWatch(s), s.excuse
	return nil
}

func (s *Session) launch(ctx context.Context) (err error) {
	if err := os.MkdirAll(s.Spec.Scratch, 0o700); err != nil {
		return err
	}
	options := adapters.Options{URL: s.start, Scratch: s.Spec.Scratch, Sink: s.watch.see}
	options.Width, options.Height, _ = steps.ParseViewport(s.Header.Viewport)
	if s.forTeam() {
		options.NoLinkLocal, options.FirstRef = true, (s.Spec.Team.Tenure-1)*refsPerTenure
	}
	if (s.Spec.Mode == run.Goal || s.Spec.Mode == run.Audit || s.forTeam()) && !s.Settings.LooksOnly() {
		options.Intercept, options.InterceptAll = s.intercept, s.Spec.Mode == run.Audit
	}
	request := targets.Request{Target: s.Settings, Project: s.Spec.Project, Kept: s.Config.ProjectDir(s.Spec.Project), Common: options, Patience: s.Spec.WaitFor}
	if s.target, err = targets.Open(ctx, request); err != nil {
		return err
	}
	s.target.Conceal(s.secretsIn)
	s.camera = newCamera(s, s.target)
	return nil
}

// begin signs in and opens the first page, which is the run's step 0.
func (s *Session) begin(ctx context.Context) error {
	page, err := s.target.Snapshot(ctx, adapters.Query{Header: true})
	if err != nil {
		return err
	}
	if s.start == "" {
		s.start = page.URL
		s.setOrigin(s.start)
		s.watch.setApp(s.app)
	}
	if s.Spec.As != "" {
		if err := s.signIn(ctx); err != nil {
			return fmt.Errorf("signing in as %q failed: %w", s.Spec.As, err)
		}
	}
	opening := s.newMove(steps.Step{Verb: "open", Value: steps.Literal(s.start)}, run.ByCaller, 0)
	if s.Spec.Verifies {
		opening.by = run.ByVerifier
	}
	if s.inherited != nil && len(s.inherited.Steps) > 0 {
		// Only an audit has no checkpoint after its first page, since it starts afresh anyway.
		if s.Spec.Mode != run.Audit && s.steps > 0 {
			return errors.New("its checkpoint had not reached the store")
		}
		if s.steps > 0 {
			s.steps++
			opening.number, opening.by = s.steps, run.ByExplorer
		}
	}
	// Only a browser is sent to the run's address. The other kinds that have pages show their own.
	showsIt := s.Settings.Adapter != "browser" && !s.Settings.Native() || s.Attached() && (s.Spec.Verifies || urls.SamePage(page.URL, s.start))
	if s.Spec.As == "" && showsIt {
		s.ledger.Move(func(now *policy.Moment) { now.URL = s.Secrets.Text(page.URL) })
		opening.written = s.withoutSecrets(steps.Step{Verb: "open", Value: steps.Literal(cmp.Or(page.URL, s.start))})
		opening.do = func(m *move, ctx context.Context) error { return m.send(ctx, adapters.Action{Verb: adapters.Settle}) }
	}
	s.guard.Begin(writes.Touch{Step: opening.number, Action: opening.caption(), Opens: s.onApp(s.start)})
	// A page that hangs or fails as it loads is a finding. Only one that never came keeps the run from starting.
	if err := opening.take(ctx); err != nil && !errors.As(err, new(faultError)) {
		return err
	}
	return nil
}

// enter brings the target to where the run begins, or to where it was when it moved.
func (s *Session) enter(ctx context.Context) error {
	reopened, err := s.reopen(ctx)
	if !reopened && err == nil {
		err = s.begin(ctx)
	}
	if err != nil {
		return err
	}
	page, err := s.read(ctx)
	if err != nil {
		return err
	}
	// An app may answer at its bare address with a move to https or to www.
	if landed := urls.Origin(page.URL); !s.forTeam() && len(s.Settings.AllowedOrigins) == 0 && strings.HasPrefix(landed, "http") && urls.SameSite(landed, s.app.Origin) {
		s.app.Allowed = append(s.app.Allowed, landed)
	}
	s.confined.Store(true)
	s.sight.shown, s.proof.first = page, page
	if s.watch.takeNews(); reopened {
		s.watch.with(func() { s.watch.tell("%s", movedNotice) })
	}
	s.Header.URL = s.Secrets.Text(s.start)
	s.Header.Viewport = cmp.Or(s.Header.Viewport, fmt.Sprintf("%.0fx%.0f", page.Viewport.W, page.Viewport.H))
	s.journal.Add(journal.Entry{Header: &s.Header})
	if s.Spec.Mode == run.Goal && s.proof.heldBefore == nil {
		s.noteHeldBefore(ctx)
	}
	s.saveStep(ctx)
	if s.Spec.Mode != run.Audit && !s.Spec.Verifies {
		s.examineWhenIdle()
	}
	return nil
}

// awaitApp waits for an app that is still being deployed. Its host may meanwhile answer with an error of its own.
func (s *Session) awaitApp(ctx context.Context) error {
	if s.Spec.WaitFor == 0 || s.Spec.Loss != nil || !strings.HasPrefix(s.start, "http") {
		return nil
	}
	for deadline := time.Now().Add(s.Spec.WaitFor); ; {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.start, nil)
		if err != nil {
			return err
		}
		request.Header.Set("Accept", "text/html")
		last := "nothing answers there"
		if response, err := s.httpClient().Do(request); err == nil {
			_ = response.Body.Close()
			if last = "it answers " + response.Status; response.StatusCode != http.StatusNotFound && response.StatusCode <= http.StatusInternalServerError {
				return nil
			}
		} else if errors.As(err, new(*tls.CertificateVerificationError)) {
			last = "its certificate is not trusted"
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s did not come up within %s: %s", s.start, s.Spec.WaitFor, last)
		}
		if err := adapters.Sleep(ctx, 500*time.Millisecond); err != nil {
			return err
		}
	}
}
