package session

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/secrets/seal"
	"github.com/uidebug/uidebug/internal/secrets/vault"
	"github.com/uidebug/uidebug/internal/targets"
	"github.com/uidebug/uidebug/internal/urls"
)

// Open reads the config, opens the app and signs in. It returns the run's ending if the run cannot begin.
func (r *Run) Open() *run.Ending {
	r.turn.Lock()
	defer r.turn.Unlock()
	reason, err := finding.TargetError, r.configure()
	if err == nil {
		// A command that fails has its log on the record too.
		unserved := r.serve(r.driving)
		if err = r.locate(); err == nil || unserved != nil {
			err = cmp.Or(unserved, r.beginRecord())
		}
	}
	if err == nil && r.Spec.Loss != nil {
		err = r.takeOver()
	}
	if err == nil && (r.Plan.NeedsModel || r.Spec.Heal) {
		if _, err = model.FromEnv(); err != nil {
			reason = finding.ModelError
		}
	}
	for _, stage := range []func(context.Context) error{r.Plan.Prepare, r.awaitApp, r.main.launch, r.main.enter} {
		if err == nil && stage != nil {
			err = stage(r.driving)
		}
	}
	if r.interrupted.Store(err != nil); err != nil {
		return &run.Ending{Reason: reason, Why: r.Secrets.Text(err.Error()), Down: errors.As(err, new(adapters.DownError))}
	}
	r.opened.Store(true)
	return nil
}

func (r *Run) configure() (err error) {
	if r.forTeam() {
		r.Config, err = config.LoadFile(r.Spec.Project + ".json")
	} else {
		r.Config, err = config.Load(r.Spec.Project)
	}
	if err != nil {
		return err
	}
	if r.Settings, err = r.Config.Target(r.Spec.Target, redact.Unmasked(r.Spec.URL)); err != nil {
		return err
	}
	if second := r.Spec.Second; second != "" {
		// Its lack would otherwise show only once the first browser is done.
		if _, err := targets.BrowserProgram(r.Settings.In(second)); err != nil {
			return err
		}
	}
	r.Settings = r.Settings.In(r.Spec.Browser)
	// Any address may fall to a project's only target, but it is only of its own that the config says that data can be lost.
	if r.Spec.URL != "" && r.Settings.URL != "" && r.Settings.IsBrowser() && !r.Settings.Origins().Allows(r.Spec.URL) {
		r.Settings.Audit.Writes = false
	}
	for _, secret := range append(r.Settings.SecretValues(), model.Keys()...) {
		r.Secrets.Add(secret)
	}
	if r.Start = cmp.Or(r.Spec.URL, r.Settings.URL); r.Settings.Native() {
		r.Start = r.Settings.AppAddress()
	} else if r.Settings.KnowsItsAddress() {
		r.Start = ""
	}
	r.Secrets.Target, r.Secrets.Key, r.Secrets.Keep = r.Settings, seal.Users, func(string) {}
	if r.forTeam() {
		r.Secrets.Key = seal.Teams
	}
	return r.readState()
}

// locate settles the address that the run begins at, and opens what was sealed for it.
func (r *Run) locate() error {
	if r.Start == "" && !r.Attached() && !r.Settings.KnowsItsAddress() {
		return fmt.Errorf("target %q has no url; give one, or set it in the config", r.Settings.Name)
	}
	r.Secrets.Address = r.Start
	if r.Secrets.Unseal(strings.Fields(r.Spec.Sealed)); redact.IsMasked(r.Start) {
		if r.Start = r.Secrets.SealedAddress(); r.Start == "" {
			return errors.New("the app's address had a secret in it, which is not stored; give the whole address with --url")
		}
	}
	if r.setOrigin(r.Start); r.forTeam() && r.Start != "" && !r.Settings.Native() {
		if err := r.admit(r.holding, r.Start); err != nil {
			return err
		}
	}
	if r.forTeam() && r.Spec.Base != "" {
		if err := r.admit(r.holding, r.Spec.Base); err != nil {
			return fmt.Errorf("the base: %w", err)
		}
	}
	return nil
}

func (r *Run) setOrigin(address string) {
	origin := urls.Origin(address)
	r.Secrets.Address = address
	r.App = rules.App{Origin: origin, Allowed: append(urls.Origins{origin}, r.Settings.AllowedOrigins...)}
}

func (r *Run) beginRecord() (err error) {
	if r.Journal, err = journal.Create(r.Folder); err != nil {
		return err
	}
	if r.agentLog, err = r.Folder.Append(evidence.AgentLog); err != nil {
		return err
	}
	r.AtClose(func() {
		r.Journal.Close()
		_ = r.agentLog.Close()
	})
	r.Secrets.Keep = func(sealed string) { r.Journal.Add(journal.Entry{Sealed: sealed}) }
	r.Header = journal.Header{
		URL: r.Secrets.Text(r.Start), Viewport: cmp.Or(r.Spec.Viewport, r.Settings.UsualViewport()),
		Goal: r.Secrets.Known(r.Spec.Goal), Criteria: steps.Criteria(r.Secrets.Known(r.Spec.Criteria)),
		FailOn: finding.Severity(r.Config.FailOn), Surroundings: r.settleSurroundings(), Browser: r.Settings.Browser,
	}
	if r.Plan.Configured != nil {
		r.Plan.Configured()
	}
	for _, sealed := range strings.Fields(r.Spec.Sealed) {
		r.Journal.Add(journal.Entry{Sealed: sealed})
	}
	if r.Header.URL != r.Start {
		r.Secrets.Seal(vault.Start, r.Start)
	}
	if r.Plan.Rechecks && r.Settings.UsualViewport() == "" || r.Plan.Rechecks && r.Attached() {
		r.Header.Viewport, r.Spec.As = "", ""
	}
	r.Journal.Add(journal.Entry{Header: &r.Header})
	// A fault that has been silenced since it was found is not thereby fixed.
	if r.findings = policy.New(r.Journal, r.Settings.Ignore); r.Plan.Rechecks {
		r.findings = policy.New(r.Journal, nil)
	}
	if r.main, err = r.newTab(0, &r.turn); err == nil {
		r.recordServer()
	}
	return err
}

// StatusAt returns the status with which a server answers a visit to an address.
func (r *Run) StatusAt(ctx context.Context, address string) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Accept", "text/html")
	response, err := r.httpClient().Do(request)
	if err != nil {
		return 0, err
	}
	_ = response.Body.Close()
	return response.StatusCode, nil
}

// awaitApp waits for an app that is still being deployed. Its host may meanwhile answer with an error of its own.
func (r *Run) awaitApp(ctx context.Context) error {
	if r.Spec.WaitFor == 0 || r.Serves() || r.Spec.Loss != nil || !strings.HasPrefix(r.Start, "http") {
		return nil
	}
	for deadline := time.Now().Add(r.Spec.WaitFor); ; {
		last := "nothing answers there"
		if status, err := r.StatusAt(ctx, r.Start); err == nil {
			if last = fmt.Sprint("it answers ", status, " ", http.StatusText(status)); status != http.StatusNotFound && status <= http.StatusInternalServerError {
				return nil
			}
		} else if errors.As(err, new(*tls.CertificateVerificationError)) {
			last = "its certificate is not trusted"
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s did not come up within %s: %s", r.Start, r.Spec.WaitFor, last)
		}
		if err := adapters.Sleep(ctx, 500*time.Millisecond); err != nil {
			return err
		}
	}
}
