package session

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/secrets/vault"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is where a run may go and what it may do, which for a team's caller is only what the operator has allowed.

func (r *Run) forTeam() bool { return r.Spec.Team != nil }

// InBounds reports whether the driver, the explorer and a team's caller may go to an address.
func (r *Run) InBounds(address string) bool {
	if r.forTeam() && r.Settings.IsBrowser() {
		return r.Settings.Admit(address) == nil
	}
	if !strings.HasPrefix(address, "file:") {
		return r.App.Allowed.Allows(address)
	}
	u, err := url.Parse(address)
	start, _ := url.Parse(r.Start)
	return err == nil && start.Scheme == "file" && strings.HasPrefix(filepath.Clean(u.Path), filepath.Dir(start.Path)+"/")
}

// IsNamed reports whether an address is on an origin that the user has named, and not only one that the app led to.
func (r *Run) IsNamed(address string) bool {
	bare := strings.NewReplacer("https://www.", "http://", "https://", "http://", "http://www.", "http://").Replace
	return r.InBounds(address) && (r.forTeam() || len(r.Settings.AllowedOrigins) > 0 || bare(urls.Origin(address)) == bare(r.App.Origin))
}

// mayOpen says why a step's author may not open an address, if they may not.
func (r *Run) mayOpen(ctx context.Context, address string, by *Author) error {
	switch {
	case r.forTeam() && address != "about:blank" && r.Settings.IsBrowser():
		return r.admit(ctx, address)
	case (by.Confined || r.forTeam() && address != "about:blank") && !r.InBounds(address):
		return fmt.Errorf("%s is outside the allowed origins (%s)", textfmt.Clip(address, 200), strings.Join(slices.Compact(slices.Clone(r.App.Allowed)), ", "))
	}
	return nil
}

// admit is the target's own rule, and also refuses a name that stands for a link-local address.
func (r *Run) admit(ctx context.Context, address string) error {
	if err := r.Settings.Admit(address); err != nil {
		return err
	}
	u, _ := url.Parse(urls.Origin(address))
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	// A name that does not resolve is the browser's to report.
	found, _ := net.DefaultResolver.LookupIP(ctx, "ip", u.Hostname())
	if slices.ContainsFunc(found, net.IP.IsLinkLocalUnicast) {
		return fmt.Errorf("%s is refused: it stands for a link-local address", u.Hostname())
	}
	return nil
}

// mayTake says why a step's author may not use its verb, if they may not.
func (r *Run) mayTake(step steps.Step, by *Author) error {
	switch {
	case step.IsAction() && redact.IsMasked(step.Value.Text()):
		return vault.ErrMasked
	case by.May != nil:
		return by.May(step)
	case step.Privileged() && r.forTeam():
		return r.Settings.Permit(step.Verb)
	}
	return nil
}

// uploadable returns the path of the file that an upload step names. A team's caller has only the project's own folder.
func (r *Run) uploadable(name string) (string, error) {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Spec.Project, path)
	}
	if r.forTeam() {
		folder, _ := filepath.EvalSymlinks(r.Spec.Project)
		if path, _ = filepath.EvalSymlinks(path); folder == "" || !strings.HasPrefix(path, folder+string(filepath.Separator)) {
			return "", fmt.Errorf("there is no file %s among those that the operator has put in the project's folder", textfmt.Quote(name))
		}
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return "", fmt.Errorf("there is no file %s; a relative path starts at the project's folder", path)
	}
	return path, nil
}

// httpClient is for asking the app's own server what the browser did not keep.
func (r *Run) httpClient() *http.Client {
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: r.Settings.IgnoreHTTPSErrors}}
	return &http.Client{
		Transport:     signing{transport, r.Settings.Credentials(r.Start)},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, Timeout: explainLimit,
	}
}
