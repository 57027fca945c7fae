package session

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/explain/devserver"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file ties the write guard to a run: what the app may send, and how the audit leaves no trace of its own.

// maxWrites bounds the writes that the journal lists.
const maxWrites = 50_000

// MayWrite reports whether the audit has been told that the app's data can be lost.
func (s *Session) MayWrite() bool { return s.Spec.Writes || s.Settings.Audit.Writes }

// Holds reports whether the target's writes can be held back.
func (s *Session) Holds() bool { return s.can(adapters.CanHold) }

// asPage returns a socket's address as that of a page on the same origin.
func asPage(address string) string {
	if rest, isSocket := strings.CutPrefix(address, "ws"); isSocket {
		return "http" + rest
	}
	return address
}

func (s *Session) newGuard() *writes.Guard {
	policy := writes.Policy{
		Sends:   func(r adapters.Request) bool { return s.MayWrite() && s.InBounds(asPage(r.URL)) },
		Matters: func(r adapters.Request) bool { return s.app.Serves(asPage(r.URL), r.Headers) },
		Note:    s.noteWrite,
		// A fix may add to what a page sends as it loads.
		Remembers: s.KeepsState() && !s.Spec.Verifies,
	}
	for _, text := range s.Settings.Audit.Reads {
		pattern, _ := writes.ParsePattern(text) // The config has been checked.
		policy.Reads = append(policy.Reads, pattern)
	}
	return writes.NewGuard(policy)
}

func (s *Session) noteWrite(r adapters.Request, w finding.Write) {
	if n := s.written.Add(1); n < maxWrites {
		w.Request = textfmt.Line(r.Method) + " " + logbook.Short(s.Secrets.Text(asPage(r.URL)), s.app.Origin)
		s.journal.Add(journal.Entry{Write: &w})
	} else if n == maxWrites {
		s.journal.Add(journal.Entry{Unchecked: fmt.Sprintf("the rest of the run's writes, since it made over %d", maxWrites)})
	}
}

// intercept keeps the driver and the explorer on the app, and puts an audit's requests to its guard.
func (s *Session) intercept(r adapters.Request) adapters.Ruling {
	leaves := r.Kind == adapters.KindWindow && !s.InBounds(r.URL)
	switch {
	case leaves && (s.confined.Load() || s.forTeam() && s.Settings.Adapter == "browser"), s.forTeam() && config.IsLinkLocal(r.URL):
		return adapters.Ruling{Tag: adapters.TagOutside, Fail: true}
	case s.Spec.Mode != run.Audit || devserver.IsTooling(r):
		return adapters.Ruling{}
	}
	return s.guard.Rule(r)
}

// touch is called before the audit does anything to a page.
func (s *Session) touch(ctx context.Context, t writes.Touch) (err error) {
	if s.Spec.Mode != run.Audit {
		return nil
	}
	s.guard.Touch(t)
	if s.KeepsState() && s.Holds() && (!s.MayWrite() || t.Credentials) {
		_, err = s.target.Act(ctx, adapters.Action{Verb: adapters.Keep})
	}
	return err
}

// carriesInput reports whether an address has something in it that the audit typed or chose. No visitor would open it.
func (s *Session) carriesInput(address string) (carries bool) {
	decoded, _ := url.QueryUnescape(s.onApp(address))
	s.watch.with(func() {
		carries = slices.ContainsFunc(s.watch.invented, func(text string) bool { return len(text) > 4 && strings.Contains(decoded, text) })
	})
	return carries || s.shaped[s.onApp(s.Secrets.Text(address))]
}

// KeepsState reports whether the browser holds what a fresh start must not clear: a login, or its user's own data.
func (s *Session) KeepsState() bool {
	return s.Spec.As != "" || s.Settings.Profile != "" || s.Attached()
}

// answerHeld lets the app have the failure of the writes that a step set off. That waits until the step's other work is
// done and the screen has been checked, so that only what comes afterwards can be owed to it.
func (s *Session) answerHeld(ctx context.Context) {
	// An app may answer a failure with another try, or with another write.
	for round := 0; round < 3 && s.guard.Waiting(); round++ {
		if s.screens.stale {
			s.examine(ctx)
		}
		s.guard.Answer()
		_, _ = s.target.Act(ctx, adapters.Action{Verb: adapters.Settle})
		s.sight.current, s.screens.stale = nil, true
	}
}

// leave takes the window off the app, and the browser back to how the audit found it. Whatever the page sends on its way
// out is held, and whatever it has stored to send later is gone before the next page loads.
func (s *Session) leave(ctx context.Context, address string) error {
	s.watch.muted.Store(true)
	defer s.watch.muted.Store(false)
	s.dismissDialogs(ctx, func() { _, _ = s.target.Act(ctx, adapters.Action{Verb: adapters.AnswerDialog, Option: "dismiss"}) })
	var actions []adapters.Action
	if !s.Attached() {
		actions = append(actions, adapters.Action{Verb: adapters.Tidy})
	}
	guarded := s.Spec.Mode == run.Audit && s.Holds()
	if !s.KeepsState() {
		actions = append(actions, adapters.Action{Verb: adapters.Forget, Text: s.app.Origin})
	} else if guarded {
		actions = append(actions, adapters.Action{Verb: adapters.Revert, Text: s.app.Origin})
	}
	// Opening a fragment of the page in hand would not load it anew.
	if guarded && !strings.HasPrefix(s.app.Origin, "http") || !guarded && s.Settings.Adapter == "browser" && strings.Contains(address, "#") {
		actions = append(actions, adapters.Action{Verb: adapters.Open, Text: "about:blank"})
	}
	s.guard.Leave()
	for _, action := range actions {
		if _, err := s.target.Act(ctx, action); err != nil && (guarded || s.watch.lostWhy() != "") {
			return err
		}
	}
	s.guard.Afresh()
	s.watch.stopped.Store(false)
	return nil
}

// retire ends an audit's hold on a browser that may go on being used. If the page cannot be left, the hold stays.
func (s *Session) retire(ctx context.Context) {
	if s.Spec.Mode != run.Audit || s.target == nil || s.watch.lostWhy() != "" {
		return
	}
	if s.guard.State().Touched && s.Holds() {
		if err := s.leave(ctx, s.start); err != nil {
			s.Log("the browser could not be put back as it was: %v", err)
			s.journal.Add(journal.Entry{Unchecked: "the way out of the app: " + textfmt.Clip(textfmt.Line(s.Secrets.Text(err.Error())), 300)})
			return
		}
		if s.Attached() || s.Spec.Linger > 0 && !s.Spec.Verifies {
			s.watch.muted.Store(true)
			defer s.watch.muted.Store(false)
			s.guard.Begin(writes.Touch{Step: s.steps, Action: "opening the app again at the end"})
			_, _ = s.target.Act(ctx, adapters.Action{Verb: adapters.Open, Text: s.start})
		}
	}
	s.guard.Retire()
}

// Resets reports whether the run begins with the command of audit.reset.
func (s *Session) Resets() bool {
	return s.Spec.Mode == run.Audit && s.MayWrite() && s.Settings.Audit.Reset != "" && s.Spec.Loss == nil
}

func (s *Session) resetData(ctx context.Context) error {
	if !s.Resets() {
		return nil
	}
	group, err := process.NewGroup("")
	if err != nil {
		return err
	}
	// A server that the command has started again must outlive it.
	s.resetting = group
	command := process.Shell(s.Settings.Audit.Reset)
	if command.Dir = s.Spec.Project; s.forTeam() {
		command.Dir = filepath.Dir(s.Spec.Project)
	}
	reset, err := group.Start(command, func(line string) { s.Log("audit.reset: %s", line) })
	if err != nil {
		return err
	}
	select {
	case <-reset.Exited:
	case <-ctx.Done():
		return fmt.Errorf("audit.reset had not ended: %s", reset.LastWords())
	}
	if !reset.ProcessState.Success() {
		return fmt.Errorf("%w; nothing was tried", reset.Failure("audit.reset"))
	}
	return nil
}

// heldOnTheWay names the writes for the app's own data that have been held since the last fresh start.
func (s *Session) heldOnTheWay() (channels []string) {
	for _, h := range s.guard.State().Held {
		method, address, _ := strings.Cut(h.Channel, " ")
		if channel := method + " " + urls.Stable(s.Secrets.Text(address)); h.Matters && !slices.Contains(channels, channel) {
			channels = append(channels, channel)
		}
	}
	return channels
}

var longWord = regexp.MustCompile(`\pL{4,}`)

// FedByWrites reports whether the page in hand shows what came by a socket, or in answer to something that counts as a write.
func (s *Session) FedByWrites() (fed bool) {
	_ = s.exclusively(func(ctx context.Context) error {
		requests, messages := s.book.Since(0)
		var answers []string
		for _, x := range requests {
			if x.Tag == "" && s.app.Owns(x.URL) && writes.Is(adapters.Request{Method: x.Method, Body: x.RequestBody}) {
				answers = append(answers, x.ResponseBody)
			}
		}
		for _, m := range messages {
			if m.Kind == "received" && !s.watch.isDevServer(m.URL) {
				answers = append(answers, m.Data)
			}
		}
		if len(answers) == 0 {
			return nil
		}
		page, err := s.read(ctx)
		if err != nil {
			return err
		}
		// A key says nothing of what the page shows.
		values := jsonKey.ReplaceAllString(strings.Join(answers, " "), "")
		fed = slices.ContainsFunc(page.Nodes, func(n adapters.Node) bool {
			text := strings.TrimSpace(cmp.Or(n.Text, n.Name))
			return slices.ContainsFunc(longWord.FindAllString(text, 5), func(word string) bool { return strings.Contains(values, word) })
		})
		return nil
	})
	return fed
}

var jsonKey = regexp.MustCompile(`"[\w-]+"\s*:`)
