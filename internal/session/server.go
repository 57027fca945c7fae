package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/internal/appserver"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/secrets/vault"
	"github.com/uidebug/uidebug/internal/session/monitor"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is the dev server that a run starts, and its log.

const (
	// usualStart is how long it may take to come up, unless the caller has said.
	usualStart = time.Minute
	// maxStepLines bounds the lines that go with one step.
	maxStepLines = 12
)

// server is the run's own dev server, if it has one.
type server struct {
	*appserver.Server
	// how is what a verification needs to start it again.
	how *vault.Launch
	// typing counts the tabs in which a secret is being typed.
	typing atomic.Int32

	mu sync.Mutex
	// book takes its lines, once the run has one.
	book *logbook.Book
}

// Serves reports whether the run has started the app's server.
func (r *Run) Serves() bool { return r.server.Server != nil }

// ServerLog returns what the server that the run started has printed since a moment, redacted and without a terminal's codes.
func (r *Run) ServerLog(since time.Time) (lines []string) {
	if r.Serves() {
		lines, _ = r.server.Since(since)
	}
	return lines
}

// serve starts the app's server, if the run is to and nothing listens at its address yet. The run then has an address.
func (r *Run) serve(ctx context.Context) error {
	how, dir := vault.Launch{Command: r.Spec.Start, Found: r.Start == ""}, r.Spec.Project
	switch {
	case r.Spec.Aside:
		return nil
	case r.forTeam() && how.Found && r.Settings.Start != "":
		return fmt.Errorf("on a team's endpoint, target %q needs a url beside its start", r.Settings.Name)
	// A caller's address is not asked anything before it has been admitted.
	case r.forTeam() && urls.Origin(r.Start) != urls.Origin(r.Settings.URL):
		return nil
	case r.forTeam():
		how.Command, dir = "", filepath.Dir(dir)
	case r.Plan.Rechecks:
		how = r.Secrets.Launch(strings.Fields(r.Spec.Sealed), dir)
	}
	command, address := how.Command, redact.Unmasked(r.Start)
	// The target's own command does not serve whatever other site a run is sent to.
	if how.Found || urls.IsLoopback(address) || urls.Origin(address) == urls.Origin(r.Settings.URL) {
		command = cmp.Or(command, r.Settings.Start)
	}
	if command == "" {
		return nil
	}
	if r.server.how = &how; address != "" && appserver.Listens(ctx, address) {
		if other := appserver.Stranger(ctx, dir, address); other != "" && r.Spec.Start != "" {
			return fmt.Errorf("%s is taken by a program that runs in %s; stop it, give another url, or leave the start command out", urls.Origin(address), other)
		}
		return nil
	}
	if how.Found {
		address = ""
	}
	return r.startServer(ctx, command, dir, address)
}

func (r *Run) startServer(ctx context.Context, command, dir, address string) (err error) {
	// Its lines may come before Start has returned.
	started, err := appserver.Start(command, dir, r.serverSaid)
	if err != nil {
		return fmt.Errorf("the start command could not be run: %w", err)
	}
	r.server.Server = started
	r.AtClose(started.Close)
	// The run's own time cap would not say what the command had printed.
	limit := cmp.Or(r.Spec.WaitFor, min(usualStart, cmp.Or(r.Spec.Timeout*3/4, usualStart)))
	found, err := started.Await(ctx, address, limit)
	switch {
	case err != nil:
		// Some dev servers refuse to run twice in one folder.
		if started.Close(); address == "" && ctx.Err() == nil {
			if running := appserver.Running(ctx, dir); len(running) > 0 {
				return fmt.Errorf("this project already has a server at %s, which that url would use; %w", running[0], err)
			}
		}
		return err
	case r.Start == "":
		r.Start = found
	default:
		r.Start = strings.Replace(r.Start, urls.Origin(r.Start), urls.Origin(found), 1)
	}
	return nil
}

func (r *Run) serverSaid(line string) string {
	if line = textfmt.Clip(r.Secrets.Text(line), monitor.MaxBody); r.server.typing.Load() > 0 {
		line = "(left out, as a secret was being typed)"
	}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if r.server.book != nil {
		r.server.book.Output(line)
	}
	return line
}

// recordServer puts the server on the record that has just been begun.
func (r *Run) recordServer() {
	if r.server.how != nil && !r.forTeam() {
		r.Secrets.SealLaunch(*r.server.how, r.Spec.Project)
	}
	if r.server.how != nil && !r.Serves() {
		r.Log("the start command was not run, as something already listens at %s", r.App.Origin)
	}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.server.book = r.main.Book
	for _, line := range r.ServerLog(time.Time{}) {
		r.main.Book.Output(line)
	}
}

// hushServer leaves out the server's lines, which may spell a secret key by key, until the function that it returns is called.
func (r *Run) hushServer(ctx context.Context) (resume func()) {
	if !r.Serves() {
		return func() {}
	}
	r.server.typing.Add(1)
	return func() {
		r.server.Quiet(ctx)
		r.server.typing.Add(-1)
	}
}

// serverTrail is how far a tab's steps have been given the server's lines.
type serverTrail struct {
	// cause is the last action, which has the lines up to read. untold holds those that no reply has had.
	cause  *journal.Step
	read   time.Time
	lines  int
	untold []string
}

// noteServerLines gives the last action what the server has printed since.
func (t *Tab) noteServerLines() {
	trail := &t.serverTrail
	if !t.Serves() {
		return
	}
	var lines []string
	if lines, trail.read = t.server.Since(trail.read); len(lines) == 0 || trail.cause == nil || trail.cause.Number == 0 {
		return
	}
	log := slices.Clone(trail.cause.Log[:min(len(trail.cause.Log), maxStepLines)])
	for _, line := range lines {
		if trail.lines++; trail.lines <= maxStepLines {
			log = append(log, textfmt.Clip(line, 240))
			trail.untold = append(trail.untold[max(0, len(trail.untold)-3*maxStepLines):], fmt.Sprintf("server (step %d): %s\n", trail.cause.Number, log[len(log)-1]))
		} else if trail.lines == maxStepLines+1 {
			trail.untold = append(trail.untold, fmt.Sprintf("server (step %d): … observe kind=logs has the rest\n", trail.cause.Number))
		}
	}
	if trail.lines > maxStepLines {
		log = append(log, fmt.Sprintf("… and %d more in %s", trail.lines-maxStepLines, evidence.AppLog))
	}
	trail.cause.Log = log
	t.Journal.Add(journal.Entry{Step: trail.cause})
}

// beforeServerStep closes the lines of the last action as the next begins. While this tab was idle, another may have been the cause.
func (t *Tab) beforeServerStep() {
	if !t.hasOthers() {
		t.noteServerLines()
	}
	t.serverTrail.cause, t.serverTrail.lines, t.serverTrail.read = nil, 0, time.Now()
}

// afterServerStep follows the recording of a step.
func (m *Move) afterServerStep(ctx context.Context, entry *journal.Step) {
	if m.Serves() && m.Acts() {
		if m.serverTrail.cause = entry; len(m.Sent()) > 0 {
			m.server.Quiet(ctx)
		}
	}
	m.noteServerLines()
}

// serverLines returns those that no reply has had.
func (t *Tab) serverLines() string {
	text := strings.Join(t.serverTrail.untold, "")
	t.serverTrail.untold = nil
	return text
}

var errNoLog = errors.New("this target cannot show logs, as uidebug does not have its process's output; try kind=console, or have the run start the app's server")
