package session

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is where a run may go and what it may do, which for a team's caller is only what the operator has allowed.

func (s *Session) forTeam() bool { return s.Spec.Team != nil }

// InBounds reports whether the driver, the explorer and a team's caller may go to an address.
func (s *Session) InBounds(address string) bool {
	if s.forTeam() && s.Settings.Adapter == "browser" {
		return s.Settings.Admit(address) == nil
	}
	if !strings.HasPrefix(address, "file:") {
		return s.app.Allowed.Allows(address)
	}
	u, err := url.Parse(address)
	start, _ := url.Parse(s.start)
	return err == nil && start.Scheme == "file" && strings.HasPrefix(filepath.Clean(u.Path), filepath.Dir(start.Path)+"/")
}

// mayOpen says why a step's author may not open an address, if they may not.
func (s *Session) mayOpen(ctx context.Context, address string, by run.Author) error {
	switch {
	case s.forTeam() && address != "about:blank" && s.Settings.Adapter == "browser":
		return s.admit(ctx, address)
	case (by == run.ByDriver || by == run.ByExplorer || s.forTeam() && address != "about:blank") && !s.InBounds(address):
		return fmt.Errorf("%s is outside the allowed origins (%s)", textfmt.Clip(address, 200), strings.Join(slices.Compact(slices.Clone(s.app.Allowed)), ", "))
	}
	return nil
}

// admit is the target's own rule, and also refuses a name that stands for a link-local address.
func (s *Session) admit(ctx context.Context, address string) error {
	if err := s.Settings.Admit(address); err != nil {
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
func (s *Session) mayTake(step steps.Step, by run.Author) error {
	switch {
	case step.IsAction() && redact.IsMasked(step.Value.Text()):
		return errMasked
	case by == run.ByDriver && step.Value.HasSecret() && step.Verb != "fill" && step.Verb != "type":
		return errors.New("a secret goes only into a field, with fill or type")
	case !step.Privileged():
	case by == run.ByDriver:
		return fmt.Errorf("%s is not open to you; use the UI as a person would", step.Verb)
	case s.forTeam():
		return s.Settings.Permit(step.Verb)
	}
	return nil
}

// uploadable returns the path of the file that an upload step names. A team's caller has only the project's own folder.
func (s *Session) uploadable(name string) (string, error) {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Spec.Project, path)
	}
	if s.forTeam() {
		folder, _ := filepath.EvalSymlinks(s.Spec.Project)
		if path, _ = filepath.EvalSymlinks(path); folder == "" || !strings.HasPrefix(path, folder+string(filepath.Separator)) {
			return "", fmt.Errorf("there is no file %s among those that the operator has put in the project's folder", textfmt.Quote(name))
		}
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return "", fmt.Errorf("there is no file %s; a relative path starts at the project's folder", path)
	}
	return path, nil
}
