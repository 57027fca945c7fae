package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

const (
	loginLimit = 30 * time.Second
	// refusalGrace is how long a login may still take after the server has refused one of its requests.
	refusalGrace = time.Second
)

// signIn goes through the persona's login form. It takes no step of the run, and leaves no frame and no finding.
func (t *Tab) signIn(ctx context.Context) error {
	persona, err := t.Settings.Persona(t.Spec.As)
	if err != nil {
		return err
	}
	address, err := t.address(persona.Path)
	if err != nil {
		return err
	}
	defer t.Monitor.Mute()()
	t.Guard.Loads(t.Steps(), "signing in", "")
	m := &Move{Tab: t, Author: Script, view: t.View}
	// A kept profile may still be signed in, perhaps as someone else.
	if t.Settings.Profile != "" && !t.Attached() {
		if err := m.send(ctx, adapters.Action{Verb: adapters.Forget, Text: t.App.Origin}); err != nil {
			return err
		}
	}
	if err := m.send(ctx, adapters.Action{Verb: adapters.Open, Text: address}); err != nil {
		return err
	}
	if err := m.barred(); err != nil {
		return err
	}
	for _, field := range persona.Fields {
		if field.Value.Unset != nil {
			return field.Value.Unset
		}
		if err := m.onLoginPart(ctx, field.Name, fieldLocators(field.Name), locate.TextField, field.Value.Value); err != nil {
			return err
		}
	}
	form, err := t.Target.Snapshot(ctx, adapters.Query{Header: true})
	if err != nil {
		return err
	}
	submitted := t.Book.Now()
	if err := m.onLoginPart(ctx, persona.Submit, submitLocators(persona.Submit), locate.Control, ""); err != nil {
		return err
	}
	return t.awaitLogin(ctx, persona, []string{urls.Route(address), urls.Route(form.URL)}, submitted)
}

func looksLikeSelector(key string) bool {
	return strings.ContainsAny(key[:min(1, len(key))], "#.[") || strings.ContainsAny(key, "[>#") || strings.HasPrefix(key, "css=")
}

func fieldLocators(key string) []*steps.Locator {
	var all []*steps.Locator
	for _, attribute := range []string{"name", "id", "type", "data-testid", "aria-label", "placeholder"} {
		all = append(all, &steps.Locator{CSS: fmt.Sprintf(":is(input, textarea, select)[%s=%s i]", attribute, strconv.Quote(key))})
	}
	return append(all, submitLocators(key)...)
}

func submitLocators(key string) []*steps.Locator {
	if looksLikeSelector(key) {
		return []*steps.Locator{{CSS: strings.TrimPrefix(key, "css=")}}
	}
	key = strings.TrimPrefix(key, "text=")
	return []*steps.Locator{{Role: "button", Name: key}, {Name: key}, {TestID: key}, {CSS: "[id=" + strconv.Quote(key) + "]"}}
}

// onLoginPart fills, or clicks, the first element that one of the locators finds.
func (m *Move) onLoginPart(ctx context.Context, key string, locators []*steps.Locator, want locate.Want, text string) error {
	err := m.retry(ctx, 2*Script.Patience, func() error {
		for _, l := range locators {
			found, err := locate.All(ctx, m.view, l, want, 5)
			if err != nil {
				return err
			}
			for _, n := range found.Shown {
				switch {
				case m.forTeam() && !m.InBounds(n.Origin):
					return fmt.Errorf("it is on %s, and a persona signs in only on an allowed origin", n.Origin)
				case want == locate.Control:
					return m.send(ctx, adapters.Action{Verb: adapters.Click, Ref: n.Ref})
				case n.Type == "select":
					return m.send(ctx, adapters.Action{Verb: adapters.Select, Ref: n.Ref, Text: text})
				case n.Editable:
					if n.Secret {
						m.Secrets.Add(text)
					}
					return m.send(ctx, adapters.Action{Verb: adapters.Fill, Ref: n.Ref, Text: text, Mask: m.Secrets.IsSecret(text)})
				}
			}
		}
		return &locate.MissingError{Locator: &steps.Locator{Name: key}}
	})
	if err != nil {
		locate.Advise(ctx, m.view, err, m.sight.known)
		return fmt.Errorf("on the login page, %s: %w; correct the persona in the config", textfmt.Quote(key), err)
	}
	return nil
}

func (t *Tab) awaitLogin(ctx context.Context, persona config.Persona, formRoutes []string, submitted logbook.Mark) error {
	for began := time.Now(); ; {
		requests, _ := t.Book.Since(submitted)
		refused := slices.IndexFunc(requests, func(x adapters.Exchange) bool {
			return logbook.Failed(x) && (x.Method != "GET" || x.Top) && t.App.Owns(x.URL)
		})
		in, err := t.signedIn(ctx, persona, formRoutes)
		switch {
		// A form that posts to an error page has left the login's path too.
		case in && (refused < 0 || !requests[refused].Top):
			return nil
		case err != nil && !errors.As(err, new(*adapters.NotReadyError)):
			return err
		case refused >= 0 && time.Since(began) > refusalGrace:
			return fmt.Errorf("%s; check the persona's fields", logbook.Line(requests[refused], t.App.Origin))
		case time.Since(began) > loginLimit:
			what := "the page is still on " + persona.Path
			if persona.Expect != "" {
				what = persona.Expect + " has not appeared"
			}
			shows, _ := t.observeText(ctx, run.Observe{Budget: 400})
			return fmt.Errorf("after %s %s; check the persona's fields. The page says: %s", loginLimit, what, textfmt.Line(shows))
		}
		if err := adapters.Sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

func (t *Tab) signedIn(ctx context.Context, persona config.Persona, formRoutes []string) (bool, error) {
	if persona.Expect == "" {
		page, err := t.Target.Snapshot(ctx, adapters.Query{Header: true})
		if err == nil && page.Dialog != nil {
			err = errors.New("the app answered " + textfmt.Quote(textfmt.Clip(page.Dialog.Message, 200)))
		}
		return err == nil && !slices.Contains(formRoutes, urls.Route(page.URL)), err
	}
	l := &steps.Locator{CSS: persona.Expect}
	if text, ok := strings.CutPrefix(persona.Expect, "text="); ok {
		l = &steps.Locator{Name: strings.Trim(text, `"'`)}
	}
	found, err := locate.All(ctx, t.Target.Snapshot, l, locate.Anything, 1)
	return len(found.Shown) > 0, err
}

// SentToLogin reports whether the app has sent the window from an address to the login page of the run's persona.
func (t *Tab) SentToLogin(from string) bool {
	persona, _ := t.Settings.Persona(t.Spec.As)
	login, _ := t.address(persona.Path)
	return t.Spec.As != "" && urls.Route(from) != urls.Route(login) && urls.Route(t.Address()) == urls.Route(login)
}

// SignInAgain signs the run's persona in during the run.
func (t *Tab) SignInAgain() error {
	return t.Exclusively(func(ctx context.Context) error {
		if err := t.signInFreely(ctx); err != nil {
			return fmt.Errorf("the app signed %q out, and signing in again failed: %w", t.Spec.As, err)
		}
		return nil
	})
}

// signInFreely signs in during a run, by way of whatever origins that takes.
func (t *Tab) signInFreely(ctx context.Context) error {
	t.confined.Store(false)
	defer t.confined.Store(t.Plan.Confined)
	return t.signIn(ctx)
}
