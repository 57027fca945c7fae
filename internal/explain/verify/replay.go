package verify

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

const (
	// elementPatience is how long an element may take to come back, and mostLate how long a fault may.
	elementPatience = 3 * time.Second
	mostLate        = 30 * time.Second
	// digestGrace is how long the digest of what has just loaded may take.
	digestGrace = 100 * time.Millisecond
)

// replay is one attempt to bring a finding on again.
type replay struct {
	*session.Session
	original finding.Finding
	run      run.Case

	// element is the finding's own, found again, and last what came of the repro's last step.
	element *adapters.Reacquired
	last    session.Repeated
	after   session.Aftermath
	// again is the id that the finding has now, if it still shows. A half fix may have changed it.
	again string
	// down is set if the app did not answer.
	down bool
}

// probes returns the steps to take. On an attached page those are only the ones since it was opened, if the fault needs any.
func (r *replay) probes() ([]session.Probe, error) {
	f := r.original
	repro, err := steps.Parse(strings.Join(f.Repro, "\n"), steps.MaxFileLines)
	var probes []session.Probe
	for i, step := range repro {
		probes = append(probes, session.Probe{Step: step, Risky: slices.Contains(f.Recheck.Risky, i), MadeUp: slices.Contains(f.Recheck.MadeUp, i), Credentials: slices.Contains(f.Recheck.Credentials, i)})
		if r.Attached() && (step.Verb == "open" || step.Verb == "reload") {
			probes = nil
		}
	}
	switch {
	case err != nil:
		return nil, err
	case r.Attached() && isState(f):
		return nil, nil
	case r.Attached() && f.Recheck.Acted && f.Rule == finding.DeadControl && len(probes) > 0:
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

// isState reports whether a fault is there to be seen on the page, as opposed to happening when something is done.
func isState(f finding.Finding) bool {
	return f.Visual() || slices.Contains([]string{finding.BlockedControl, finding.BadValue, finding.BlankPage, finding.StuckLoading, finding.BuildError}, f.Rule)
}

// take takes the repro. It returns a result if that already decides.
func (r *replay) take(ctx context.Context) *finding.Result {
	f := r.original
	probes, err := r.probes()
	if err != nil {
		return new(inconclusive("its repro cannot be read: %v", err))
	}
	if r.Attached() && (len(probes) == 0 && !isState(f) || f.Widths != "") {
		return new(inconclusive("it shows only when the page is loaded or resized, and an attached page is checked as it stands; reload it, and run again"))
	}
	known := map[string]bool{}
	for _, id := range r.run.Known {
		known[id] = id != f.ID
	}
	if err := r.Afresh(f.Repro[0], known); err != nil {
		return new(inconclusive("the app could not be started afresh: %v", err))
	}
	for i, p := range probes {
		isLast := i == len(probes)-1
		if isLast && f.Recheck.Acted && f.Recheck.Element != nil {
			if decided := r.aim(ctx, &p); decided != nil {
				return decided
			}
		}
		if isLast && f.Rule == finding.UncaughtError {
			r.Overhear(true)
		}
		r.last = r.Repeat(p)
		switch err := r.last.Err; {
		case err == nil, r.last.Faulty:
		case isLast && f.Rule == finding.FailedCheck && !r.last.Slip:
			return new(failed("%s still fails: %v", p.Step, err))
		default:
			r.down = r.last.Down
			return new(inconclusive("step %d of the repro (%s) could not be taken: %v", len(f.Repro)-len(probes)+i+1, p.Step, err))
		}
	}
	// A fault that took a while is given as long again, and a fifth more.
	late := time.Duration(f.Recheck.LateMS) * time.Millisecond * 6 / 5
	// An error may only have been put off, and so may a control's response.
	if f.Kind == "console" || f.Rule == finding.FailedRequest || r.last.Unseen {
		late = max(late, r.last.Later+digestGrace)
	}
	if late > 360*time.Millisecond && len(probes) > 0 && !isInspection(f) && r.Outwait(late) {
		r.last.Unseen = false
	}
	return nil
}

// aim points the repro's last step at the finding's own element. Its locator may by now mean a neighbour, or nothing.
func (r *replay) aim(ctx context.Context, p *session.Probe) *finding.Result {
	f := r.original
	if p.Target == nil && (p.Verb != "open" || f.Rule != finding.BrokenLink) {
		return nil
	}
	if r.element = r.reacquire(ctx, f.Recheck.Element); r.element == nil {
		return new(gone(f))
	}
	n := r.element.Node
	if p.Risky = p.Risky || audit.Risky(n); f.Rule == finding.BlockedControl {
		if result := r.reach(); result.Verdict != finding.VerifiedPass {
			return &result
		}
	}
	if p.Verb != "open" {
		p.Ref = n.Ref
		return nil
	}
	page, _ := url.Parse(r.Address())
	to, err := page.Parse(n.Href)
	if err != nil || n.Href == "" || n.Hidden || p.Risky {
		return new(inconclusive("the link is hidden, has no address, or now reads as destructive"))
	}
	p.Value, p.Link = steps.Literal(to.String()), &n
	return nil
}

func (r *replay) reacquire(ctx context.Context, was *adapters.Identity) *adapters.Reacquired {
	for deadline := time.Now().Add(elementPatience); ; {
		found := r.Reacquire(*was)
		ready := found != nil && (!found.Node.Hidden || r.original.Recheck.Cause == adapters.CauseHidden)
		if ready || time.Now().After(deadline) || adapters.Sleep(ctx, retryEvery/5) != nil {
			return found
		}
	}
}

// change names something that the app serves differently from when the fault was found, or returns "".
func (r *replay) change() string {
	name := r.Change(r.run.Run.Served, r.original.Recheck.Served)
	if name == "" {
		time.Sleep(digestGrace)
		name = r.Change(r.run.Run.Served, r.original.Recheck.Served)
	}
	return name
}

// isNew reports whether the first run did not have a finding.
func (r *replay) isNew(f finding.Finding) bool { return !slices.Contains(r.run.Known, f.ID) }

// untested names a write that was held back now and was not when the fault was found, or returns "".
func (r *replay) untested() string {
	for _, write := range r.Held() {
		if !slices.Contains(r.original.Recheck.Held, write) {
			return write
		}
	}
	return ""
}

func (r *replay) news() []finding.Finding { return r.News(r.isNew) }
