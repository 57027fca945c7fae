package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/secrets/statefile"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is the ways into an app that take no form: headers, a server's own login, and a saved state.

// SignedIn reports whether the run begins with a login, from a persona or from a file.
func (r *Run) SignedIn() bool { return r.Spec.As != "" || r.state != nil }

// readState reads the target's storageState, if it has one.
func (r *Run) readState() (err error) {
	path := r.Settings.StorageState
	if path == "" {
		return nil
	}
	if r.Attached() {
		return fmt.Errorf("target %q is attached, and has its user's own cookies; drop storageState or cdpUrl", r.Settings.Name)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Spec.Project, path)
	}
	if r.state, err = statefile.Read(path); err != nil {
		return fmt.Errorf("the storageState %s cannot be used: %w; a run with `--target url` and the step `save state` writes one", r.Settings.StorageState, err)
	}
	statefile.Conceal(r.state, &r.Secrets.Redactor)
	return nil
}

// seed gives the browser the target's storageState, if it has one.
func (t *Tab) seed(ctx context.Context) error {
	if t.state == nil {
		return nil
	}
	defer t.Monitor.Mute()()
	if _, err := t.Target.Act(ctx, adapters.Action{Verb: adapters.Seed, State: t.state}); err != nil {
		return fmt.Errorf("the storageState %s cannot be used: %w", t.Settings.StorageState, err)
	}
	return nil
}

func (m *Move) saveState(ctx context.Context) error {
	target, err := extra[adapters.Stateful](m.Tab, "save its state; a browser can")
	if err != nil {
		return err
	}
	var state *adapters.State
	if err := m.retry(ctx, m.Author.Patience, func() (err error) {
		state, err = target.State(ctx)
		return err
	}); err != nil {
		return err
	}
	if err := statefile.Write(m.Spec.Project, m.Step.Path, state); err != nil {
		return err
	}
	m.Note = fmt.Sprintf("%s and the storage of %s; the file holds a login, so keep it out of git",
		textfmt.Count(len(state.Cookies), "cookie"), textfmt.Count(len(state.Origins), "origin"))
	return nil
}

// asksLogin reports whether a page's server answered with the browser's own prompt for a user and a password.
func asksLogin(x adapters.Exchange) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(adapters.Header(x.ResponseHeaders, "www-authenticate")), " ")
	return x.Top && (x.Failure == adapters.LoginAsked || x.Status == http.StatusUnauthorized && (scheme == "basic" || scheme == "digest"))
}

// excusesLogin says why a fault is only a server's asking for its login, or returns "".
func excusesLogin(f finding.Finding) string {
	if x := f.Clues.Request; x != nil && asksLogin(*x) {
		return "the server asks for a user and a password, which the target's basicAuth gives"
	}
	return ""
}

// barred says what to do, if the step has led to a page whose server wants a login that it did not get.
func (m *Move) barred() error {
	sent := m.Sent()
	i := slices.IndexFunc(sent, asksLogin)
	if i < 0 {
		return nil
	}
	origin, given := urls.Origin(sent[i].URL), m.Settings.Credentials(m.Start)
	switch {
	case !given.HasLogin():
		return errors.New(origin + " is behind basic auth; in the config, give the target a basicAuth with its user and password")
	case !given.For(origin):
		return errors.New(origin + " is behind basic auth, and the target's basicAuth goes only to its url and its allowedOrigins")
	}
	return errors.New(origin + " refused the user and password of the target's basicAuth")
}

// signing adds the target's credentials to what we ask of the app's server ourselves.
type signing struct {
	http.RoundTripper
	adapters.Credentials
}

func (s signing) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.For(request.URL.String()) {
		if request = request.Clone(request.Context()); s.HasLogin() {
			request.SetBasicAuth(s.User, s.Password)
		}
		for name, value := range s.Headers {
			request.Header.Set(name, value)
		}
	}
	return s.RoundTripper.RoundTrip(request)
}
