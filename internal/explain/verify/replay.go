package verify

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

const (
	// elementPatience is how long an element may take to come back, and mostLate how long a fault may.
	elementPatience = 3 * time.Second
	mostLate        = 30 * time.Second
	// digestGrace is how long the digest of what has just loaded takes, and digestLimit how long it may on a busy machine.
	digestGrace = 100 * time.Millisecond
	digestLimit = 1500 * time.Millisecond
)

// author takes a repro's steps.
var author = &session.Author{Patience: session.Script.Patience, Unseen: true, Strict: true}

// replay is one attempt to bring a finding on again.
type replay struct {
	*session.Tab
	original finding.Finding
	rule     *rules.Rule
	run      run.Case
	// element is the finding's own, found again. last is the repro's last step, and lastErr its failure.
	element *adapters.Reacquired
	last    *session.Move
	lastErr error
	// found and excused are the sightings since the fresh start.
	found, excused []finding.Finding
	// showed is set if the fault did, and again is the id that it has now. A half fix may have changed that.
	showed bool
	again  string
	// down is set if the app did not answer, wrote if a write reached it, and chance if a step drew a random number.
	down, wrote, chance bool
}

func newReplay(t *session.Tab, c run.Case, f finding.Finding) *replay {
	return &replay{Tab: t, original: f, rule: rules.Of(f.Rule), run: c, last: &session.Move{}}
}

// within judges the finding in the time that a replay has.
func (r *replay) within(ctx context.Context) (result *finding.Result) {
	ctx, cancel := context.WithTimeout(ctx, replayLimit+time.Duration(len(r.original.Repro))*time.Second)
	defer cancel()
	defer context.AfterFunc(ctx, r.Abandon)()
	if r.original.Recheck.Oracle != "" {
		return r.retest()
	}
	var err error
	if !r.Attached() {
		err = r.Restart(r.original.Repro[0])
	}
	if err == nil {
		err = r.Exclusively(func(ctx context.Context) error {
			result = r.judge(ctx)
			return nil
		})
	}
	if err != nil {
		return finding.Unproven("the app could not be started afresh: %v", err)
	}
	return result
}

// step takes one step, as safely as it was taken when the fault was found.
func (r *replay) step(ctx context.Context, p audit.Probe, later ...steps.Step) (*session.Move, error) {
	m := p.Move(r.Tab, author)
	m.Later = later
	err := m.Take(ctx)
	m.AnswerHeld(ctx)
	r.Monitor.TakeNews()
	r.chance = r.chance || m.Outcome.Chance
	r.wrote = r.wrote || p.Verb != "open" && slices.ContainsFunc(r.Sent(), func(x adapters.Exchange) bool { return x.Tag == "" && r.IsWrite(x) })
	return m, err
}

// overhear has the errors that are thrown listed, even those that the app catches, if the target can.
func (r *replay) overhear(ctx context.Context, option string) {
	if r.rule.Recheck.Overhears && r.Can(adapters.CanExplain) {
		_, _ = r.Target.Act(ctx, adapters.Action{Verb: adapters.Overhear, Option: option})
	}
}

// probes returns the steps to take. On an attached page those are only the ones since it was opened, if the fault needs any.
func (r *replay) probes() ([]audit.Probe, error) {
	f := r.original
	repro, err := steps.Parse(strings.Join(f.Repro, "\n"), steps.MaxFileLines)
	var probes []audit.Probe
	for i, step := range repro {
		probes = append(probes, audit.Probe{Step: step, Risky: slices.Contains(f.Recheck.Risky, i), MadeUp: slices.Contains(f.Recheck.MadeUp, i), Credentials: slices.Contains(f.Recheck.Credentials, i)})
		if r.Attached() && (step.Verb == "open" || step.Verb == "reload") {
			probes = nil
		}
	}
	switch {
	case err != nil:
		return nil, err
	case r.Attached() && r.rule.Recheck.Standing:
		return nil, nil
	case r.Attached() && f.Recheck.Acted && r.rule.Recheck.AtOnce && len(probes) > 0:
		return probes[len(probes)-1:], nil
	// The app may now be at another path, as well as on another origin.
	case !r.Attached() && probes[0].Verb == "open" && pathOf(probes[0].Value.Text()) == pathOf(r.run.Run.URL) &&
		pathOf(r.Spec.URL) != "" && pathOf(r.Spec.URL) != pathOf(r.run.Run.URL):
		probes[0].Value = steps.Literal(r.Spec.URL)
	}
	return probes, nil
}

func pathOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return strings.Trim(u.Path, "/")
}

// begin forgets what has been found, and gives the window its size.
func (r *replay) begin(ctx context.Context) {
	known := map[string]bool{}
	for _, id := range r.run.Known {
		known[id] = id != r.original.ID
	}
	r.Forget(known)
	r.WatchRelation(r.original.Recheck.Relation)
	if width, height, _ := steps.ParseViewport(r.Header.Viewport); !r.Attached() && r.Settings.IsBrowser() {
		_, _ = r.Target.Act(ctx, adapters.Action{Verb: adapters.Resize, Width: width, Height: height})
	}
}

// take takes the repro. It returns a result if that already decides.
func (r *replay) take(ctx context.Context) *finding.Result {
	f := r.original
	probes, err := r.probes()
	if err != nil {
		return finding.Unproven("its repro cannot be read: %v", err)
	}
	if r.Attached() && (len(probes) == 0 && !r.rule.Recheck.Standing || f.Widths != "") {
		return finding.Unproven("it shows only when the page is loaded or resized, and an attached page is checked as it stands; reload it, and run again")
	}
	r.begin(ctx)
	// What an earlier replay copied must not pass for this one's.
	if target, ok := r.Target.(adapters.Clipboard); ok && slices.ContainsFunc(probes, func(p audit.Probe) bool { return p.Cond != nil && p.Cond.Kind == steps.CondClipboard }) {
		if err := target.EmptyClipboard(ctx); err != nil {
			return finding.Unproven("the clipboard could not be emptied: %v", err)
		}
	}
	for i, p := range probes {
		isLast := i == len(probes)-1
		if isLast && f.Recheck.Acted && f.Recheck.Element != nil {
			if decided := r.aim(ctx, &p); decided != nil {
				return decided
			}
		}
		if isLast {
			r.overhear(ctx, "")
		}
		// What the steps store is put back before the next replay.
		if i == 1 && !r.Attached() {
			_ = r.Keep(ctx)
		}
		var later []steps.Step
		if !isLast {
			later = append(later, probes[i+1].Step)
		}
		r.last, r.lastErr = r.step(ctx, p, later...)
		switch err := r.lastErr; {
		case err == nil, session.IsFaulty(err):
		case isLast && (r.rule.IsCheck || p.Cond != nil) && !session.IsSlip(err):
			r.showed = true
			return finding.NotFixed("%s still fails: %s", p.Step, r.last.Note)
		default:
			r.down = errors.As(err, new(adapters.DownError))
			return finding.Unproven("step %d of the repro (%s) could not be taken: %s", len(f.Repro)-len(probes)+i+1, p.Step, r.last.Note)
		}
	}
	// A fault that took a while is given as long again, and a fifth more.
	late, outcome := time.Duration(f.Recheck.LateMS)*time.Millisecond*6/5, &r.last.Outcome
	// An error may only have been put off, and so may a control's response.
	if r.rule.Recheck.MayComeLater || outcome.Unseen {
		late = max(late, outcome.Later+digestGrace)
	}
	if late > 360*time.Millisecond && len(probes) > 0 && !isInspection(f) {
		before := r.Fingerprint(ctx)
		if adapters.Sleep(ctx, late) == nil && r.Fingerprint(ctx) != before {
			outcome.Unseen = false
		}
	}
	return nil
}

// aim points the repro's last step at the finding's own element. Its locator may by now mean a neighbour, or nothing.
func (r *replay) aim(ctx context.Context, p *audit.Probe) *finding.Result {
	f := r.original
	if p.Target == nil && (p.Verb != "open" || f.Element == nil || f.Element.Role != "link") {
		return nil
	}
	if r.element = r.reacquire(ctx, f.Recheck.Element); r.element == nil {
		return finding.Gone(f)
	}
	n := r.element.Node
	if p.Risky = p.Risky || audit.Risky(n); r.rule.Recheck.Before != nil {
		if decided := r.rule.Recheck.Before(r.retrial(ctx)); decided != nil {
			return decided
		}
	}
	if p.Verb != "open" {
		p.Ref = n.Ref
		return nil
	}
	page, _ := url.Parse(r.Address())
	to, err := page.Parse(n.Href)
	if err != nil || n.Href == "" || n.Hidden || p.Risky {
		return finding.Unproven("the link is hidden, has no address, or now reads as destructive")
	}
	p.Value, p.Link = steps.Literal(to.String()), &n
	return nil
}

func (r *replay) reacquire(ctx context.Context, was *adapters.Identity) *adapters.Reacquired {
	for deadline := time.Now().Add(elementPatience); ; {
		found := r.findAgain(ctx, *was)
		ready := found != nil && (!found.Node.Hidden || r.original.Recheck.Cause == adapters.CauseHidden)
		if ready || time.Now().After(deadline) || adapters.Sleep(ctx, retryEvery/5) != nil {
			return found
		}
	}
}

// isNew reports whether the first run did not have a finding.
func (r *replay) isNew(f finding.Finding) bool { return !slices.Contains(r.run.Known, f.ID) }

func (r *replay) findAgain(ctx context.Context, was adapters.Identity) (found *adapters.Reacquired) {
	if target, err := r.Inspector(); err == nil {
		found, _ = target.Reacquire(ctx, was)
	}
	return found
}

// changes names what the app serves differently from when the fault was found. A pass stands or falls by that, and
// so waits longer for it.
func (r *replay) changes(passed bool) []string {
	for waited := time.Duration(0); ; waited += digestGrace {
		names := r.Monitor.Changes(r.run.Run.Served, r.original.Recheck.Served)
		if len(names) > 0 || waited >= digestLimit || waited > 0 && !passed {
			return names
		}
		time.Sleep(digestGrace)
	}
}

// untested names a write that was held back now and was not when the fault was found, or returns "".
func (r *replay) untested() string {
	if guard, ok := r.Guard.(*audit.Guard); ok {
		for _, write := range guard.Held() {
			if !slices.Contains(r.original.Recheck.Held, write) {
				return write
			}
		}
	}
	return ""
}

// news explains and returns the findings that the first run did not have, and that the config does not silence.
func (r *replay) news() (news []finding.Finding) {
	_ = r.Exclusively(func(ctx context.Context) error {
		for _, f := range r.Ledger.All() {
			if !r.isNew(f) || policy.Silenced(r.Settings.Ignore, f) {
				r.Ledger.Remove(f.ID)
			}
		}
		r.Explain(ctx)
		news = r.Ledger.All()
		return nil
	})
	for i := range news {
		news[i].Screenshot = r.Folder.Path(news[i].Screenshot)
	}
	return news
}

// picture stores a picture of the fault's place as it is now, and returns its path.
func (r *replay) picture() (path string) {
	_ = r.Exclusively(func(ctx context.Context) error {
		// A fault's own picture is of its element, unless that only set it off.
		if f := r.original; f.Recheck.Element != nil && (r.rule.Pictured || !f.Recheck.Acted) {
			if now := r.findAgain(ctx, *f.Recheck.Element); now != nil {
				path = r.Folder.Path(r.Portray(ctx, now.Node.Ref, "after-"+f.ID))
			}
		}
		if path == "" {
			reply, _ := r.Look(ctx, run.Look{})
			path = reply.Image
		}
		return nil
	})
	return path
}
