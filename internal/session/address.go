package session

import (
	"net/url"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/urls"
)

// address resolves what an open step names, against the app or the page in hand.
func (r *Run) address(text string) (string, error) {
	if text = strings.TrimSpace(text); r.Settings.Native() {
		if text == "/" {
			text = r.Start
		}
		return text, nil
	}
	base, _ := url.Parse(r.Start)
	u, err := url.Parse(text)
	if host, _, _ := strings.Cut(text, "/"); err != nil || u.Opaque != "" && u.Scheme != "about" || host == "localhost" {
		clean, err := urls.Clean(text)
		if err != nil {
			return "", err
		}
		u, _ = url.Parse(clean)
	}
	if base != nil {
		u = base.ResolveReference(u)
	}
	// An Electron app has schemes of its own, and its adapter knows which to refuse.
	if _, err := urls.Clean(u.String()); err != nil && u.String() != "about:blank" && r.Settings.Adapter != "electron" {
		return "", err
	}
	if login := r.Settings.DebugLogin; login != nil && r.App.Allowed.Allows(u.String()) && !u.Query().Has(login.Param) {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+url.QueryEscape(login.Param)+"=true", "&")
	}
	return u.String(), nil
}

// OnApp returns an address without the app's own origin.
func (r *Run) OnApp(address string) string {
	if rest, ok := strings.CutPrefix(address, r.App.Origin); ok && (strings.HasPrefix(r.App.Origin, "http") || r.Settings.Native()) && (rest == "" || rest[0] == '/') {
		return "/" + strings.TrimLeft(rest, "/")
	}
	return address
}

// Caption returns a step as it is recorded.
func (r *Run) Caption(step steps.Step) string { return r.Secrets.Known(r.recordable(step).String()) }

// recordable returns a step as it may be recorded: without secrets, and without the app's own origin.
func (r *Run) recordable(step steps.Step) steps.Step {
	if step.Verb == "open" && len(step.Value) > 0 && !step.Value[0].Secret {
		step.Value = slices.Concat(steps.Literal(r.OnApp(step.Value[0].Text)), step.Value[1:])
	}
	return r.Secrets.Recordable(step)
}
