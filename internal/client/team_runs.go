package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/queue"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// callLimit keeps a call that waits for a run within what clients and proxies allow.
	callLimit = 45 * time.Second
	// teamTaskTimeout is how long a worker that dies or freezes can hold up a workflow that it was advancing.
	teamTaskTimeout = 4 * time.Second
	// laneDigits is how many of an id's last digits stand for its lane, so that any server finds its workflow unaided.
	laneDigits = 10
	queuedNote = "Waiting for a free slot on a worker."
)

func digits(text string, count int) string {
	sum := sha256.Sum256([]byte(text))
	all := fmt.Sprintf("%020d", binary.BigEndian.Uint64(sum[:]))
	return all[len(all)-count:]
}

func newTeamID(lane string) string {
	return time.Now().UTC().Format("2006-01-02_15-04-05-") + digits(rand.Text(), 6) + digits(cmp.Or(lane, rand.Text()), laneDigits)
}

func (p *TeamProject) noRun(id string) error {
	if id == "" {
		return errors.New("session_id is required on a team's endpoint; start_debug returns it")
	}
	return fmt.Errorf("this project has no run %s; evidence is kept for %.0f days", textfmt.Quote(textfmt.Clip(id, 60)), p.Store.Keep.Hours()/24)
}

func (p *TeamProject) lineTo(id string) (line, error) {
	if !evidence.IsID(id) || len(id) > 60 {
		return line{}, p.noRun(id)
	}
	c, err := p.client()
	return line{c, "uidebug-team/" + p.name + "/" + id[len(id)-laneDigits:], id}, err
}

// place checks that a caller may have a target, and that a worker is there for it.
func (p *TeamProject) place(ctx context.Context, settings *config.Config, spec *run.Spec) (config.Target, error) {
	target, configured := settings.Targets.Get(spec.Target)
	if !configured {
		return target, fmt.Errorf("a team's endpoint runs only the operator's targets, and the url is on an allowed origin of none; the targets are: %s",
			strings.Join(settings.Targets.Names(), ", "))
	}
	need, err := target.Need()
	// The worker, which has the variables, checks the address again.
	if err == nil && spec.URL != "" && !target.Partial {
		err = target.Admit(spec.URL)
	}
	if err == nil {
		err = p.staffed(ctx, need)
	}
	spec.Team = &run.Team{Project: p.name, Need: need, Movable: target.Movable(), Started: time.Now()}
	return target, err
}

// Start begins a run. It returns once its target is open, or else with what it is waiting for.
func (p *TeamProject) Start(ctx context.Context, request Request) (Run, error) {
	settings, err := p.Config()
	if err != nil {
		return Run{}, err
	}
	start, err := request.plan(settings)
	if err != nil {
		return Run{}, err
	}
	target, err := p.place(ctx, settings, &start.Spec)
	if err != nil {
		return Run{}, err
	}
	script, _ := steps.Parse(request.Steps, steps.MaxFileLines)
	for _, step := range slices.DeleteFunc(script, func(s steps.Step) bool { return !s.Privileged() }) {
		if err := target.Permit(step.Verb); err != nil {
			return Run{}, fmt.Errorf("the steps were not run: line %d: %w", step.Line, err)
		}
	}
	start.Spec.ID = newTeamID(request.Lane)
	l, err := p.lineTo(start.Spec.ID)
	if err == nil {
		err = p.takeLane(ctx, l, start, request.Replace)
	}
	if err != nil {
		return Run{}, err
	}
	started := Run{Spec: start.Spec}
	p.views.keep(p.keyOf(started.ID, ""), held{holder: holder{Outline: run.Outline{ID: started.ID, Mode: started.Mode, Target: started.Target, As: started.As}}})
	if request.Unattended {
		return started, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	switch status, err := l.ready(ctx); {
	// A caller who has given up never learns of the run, so nobody else would end it.
	case errors.Is(ctx.Err(), context.Canceled):
		return started, errors.Join(ctx.Err(), l.stop(context.WithoutCancel(ctx), "the run was interrupted"))
	case err != nil:
		started.Waiting = "The target is not open yet."
	case status.ID != started.ID:
		return started, errors.New("the run was ended: " + run.Replaced)
	case status.Failure != "":
		return started, errors.New(status.Failure)
	case status.Queued:
		started.Waiting = queuedNote
	}
	return started, nil
}

func (p *TeamProject) takeLane(ctx context.Context, l line, start run.Start, replace bool) error {
	for {
		if _, err := l.begin(ctx, queue.Shared, teamTaskTimeout, start); err == nil {
			return nil
		} else if !alreadyStarted(err) {
			return fmt.Errorf("cannot start the run: %w", err)
		}
		older, err := l.holder(ctx)
		if err != nil {
			return err
		}
		if older.ID == "" {
			continue
		}
		if doc, err := p.Findings(ctx, older.ID, 0, nil); !replace && (err != nil || doc.Status == finding.Running) {
			return laneTaken(older.ID, older.Mode)
		}
		if _, err := p.End(ctx, older.ID, run.Replaced); err != nil {
			return err
		}
	}
}

// ended says why a call found no open run: it has ended, or there never was one.
func (p *TeamProject) ended(ctx context.Context, id string) error {
	doc, err := p.Findings(ctx, id, 0, nil)
	if err == nil && doc.Replaced {
		return errReplaced(id)
	}
	return cmp.Or(err, ErrEnded)
}

// Call has an open run observe, act or look.
func (p *TeamProject) Call(ctx context.Context, id string, call run.Call) (reply run.Reply, err error) {
	l, err := p.lineTo(id)
	if err = cmp.Or(err, checkCall(call)); err == nil {
		reply, err = l.call(ctx, call, func(op string) {
			_ = l.SignalWorkflow(context.WithoutCancel(ctx), l.workflow, "", run.SignalCancel, run.Signal{Session: l.id, Text: op})
		})
	}
	if errors.Is(err, ErrEnded) {
		err = p.ended(ctx, id)
	}
	return reply, err
}

// Message passes text to the driver of a goal run.
func (p *TeamProject) Message(ctx context.Context, id, text string) (string, error) {
	l, err := p.lineTo(id)
	if err = cmp.Or(err, checkMessage(text)); err != nil {
		return "", err
	}
	switch h, err := l.holder(ctx); {
	case err != nil:
		return "", err
	case h.ID != id:
		return "", p.ended(ctx, id)
	default:
		return id, l.message(ctx, h.Mode, text)
	}
}

// End ends a run, and returns once its report is stored and its target released. Ending it again does no harm.
func (p *TeamProject) End(ctx context.Context, id, why string) (string, error) {
	l, err := p.lineTo(id)
	if err == nil {
		err = l.stop(ctx, why)
	}
	for deadline := time.Now().Add(callLimit); err == nil; err = adapters.Sleep(ctx, 100*time.Millisecond) {
		if h, err := l.holder(ctx); err == nil && h.ID != id {
			p.views.forget(p.keyOf(id, ""))
			_, err = p.Findings(ctx, id, 0, nil)
			return id, err
		}
		if time.Now().After(deadline) {
			return "", fmt.Errorf("the run %s has been told to end, and its report is delayed: no worker, or no store, answers", id)
		}
	}
	return "", err
}

// Verify checks the fixes of one run's findings, or of inspections, on a worker.
func (p *TeamProject) Verify(ctx context.Context, v Verifying) (*finding.Verification, error) {
	var latest *finding.Document
	settings, err := p.Config()
	if err == nil && (v.Session != "" || len(v.IDs) == 0 || slices.ContainsFunc(v.IDs, func(id string) bool { return !strings.HasPrefix(id, "i-") })) {
		latest, err = p.Findings(ctx, v.Session, 0, nil)
	}
	if err != nil {
		return nil, err
	}
	v.Linger = 0
	request, err := v.plan(latest, func(id string) *finding.Document { return p.inspection(ctx, id) })
	if err != nil || len(request.Cases) == 0 {
		return finding.NoVerification(), err
	}
	request.Spec.ID, request.Spec.Target, request.Spec.Timeout = newTeamID(""), request.Cases[0].Run.Target, verifyLimit
	if slices.ContainsFunc(request.Cases, func(c run.Case) bool { return c.Run.Target != request.Spec.Target }) {
		return nil, errors.New("these are of several targets; verify those of one at a time")
	}
	l, err := p.lineTo(request.Spec.ID)
	if err == nil {
		_, err = p.place(ctx, settings, &request.Spec)
	}
	if err != nil {
		return nil, err
	}
	l.workflow += "/verify"
	return l.verify(ctx, queue.Shared, request)
}

// Describe describes the project, or only one of its targets.
func (p *TeamProject) Describe(ctx context.Context, only string) (*Description, error) {
	settings, err := p.Config()
	if err != nil {
		return nil, err
	}
	survey := run.Survey{Project: p.name}
	for _, e := range settings.Targets {
		if need, err := e.Value.Need(); err == nil && !slices.Contains(survey.Queues, need.Presence()) {
			survey.Queues = append(survey.Queues, need.Presence())
		}
	}
	var answers map[string]run.Discovery
	if c, err := p.client(); err == nil && len(survey.Queues) > 0 {
		answers = discover(ctx, c, queue.Shared, survey)
	}
	all := run.Discovery{Offers: map[string]run.Offer{}}
	for _, e := range settings.Targets {
		need, err := e.Value.Need()
		offer, offered := answers[need.Presence()].Offers[e.Name]
		if err != nil {
			offer.Problem = err.Error()
		} else if !offered {
			offer.Problem = need.Unmet()
		}
		all.Offers[e.Name] = offer
	}
	return describe(settings, all, only)
}
