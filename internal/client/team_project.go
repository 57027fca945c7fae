package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/baseline"
	"github.com/uidebug/uidebug/internal/team/catalog"
	"github.com/uidebug/uidebug/internal/team/queue"
	"github.com/uidebug/uidebug/internal/team/store"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// teamTaskTimeout is how long a worker that dies or freezes can hold up a workflow that it was advancing.
	teamTaskTimeout = 4 * time.Second
	// laneDigits is how many of an id's last digits stand for its lane, so that any server finds its workflow unaided.
	laneDigits = 10
)

// teamProject is one project of a team. Its name is in every workflow id and key that it uses, which is what keeps it
// from any other project's runs.
type teamProject struct {
	*Team
	*Client
	name string
}

func (p *teamProject) file() string { return filepath.Join(p.Projects, p.name+".json") }

// config reads the project's config as far as a server can: its variables are the workers' to have.
func (p *teamProject) config() (*config.Config, error) {
	settings, err := config.LoadFile(p.file())
	if settings == nil {
		return nil, err
	}
	for i := range settings.Targets {
		t := &settings.Targets[i].Value
		t.Partial, t.Unset = t.Unset != nil, nil
	}
	settings.File = "the project " + p.name
	return settings, nil
}
func digits(text string, count int) string {
	sum := sha256.Sum256([]byte(text))
	all := fmt.Sprintf("%020d", binary.BigEndian.Uint64(sum[:]))
	return all[len(all)-count:]
}

func newTeamID(lane string) string {
	return time.Now().UTC().Format("2006-01-02_15-04-05-") + digits(rand.Text(), 6) + digits(cmp.Or(lane, rand.Text()), laneDigits)
}

func (p *teamProject) meant(_ context.Context, id string) (string, error) {
	switch {
	case id == "":
		return "", errors.New("session_id is required on a team's endpoint; start_debug returns it")
	case !evidence.IsID(id) || len(id) > 60:
		return "", fmt.Errorf("this project has no run %s; evidence is kept for %.0f days", textfmt.Quote(textfmt.Clip(id, 60)), p.Store.Keep.Hours()/24)
	}
	return id, nil
}

func (p *teamProject) line(_ context.Context, id string) (line, error) {
	c, err := p.client()
	l := line{Client: c, queue: queue.Shared, workflow: "uidebug-team/" + p.name + "/" + id[len(id)-laneDigits:], id: id}
	l.cancel = func(op string) {
		_ = l.SignalWorkflow(context.Background(), l.workflow, "", run.SignalCancel, run.Signal{Session: id, Text: op})
	}
	l.bound = func(ctx context.Context) (context.Context, func()) { return ctx, func() {} }
	return l, err
}

func (p *teamProject) holder(ctx context.Context, id string, fresh bool) (holder, error) {
	l, err := p.line(ctx, id)
	switch {
	case err != nil:
		return holder{}, err
	case fresh:
		return l.holder(ctx)
	}
	return p.views.holder(ctx, id, l.holder)
}

func (*teamProject) replaced(context.Context, string) bool { return false }

func (p *teamProject) keyOf(id, key string) string {
	return p.name + "/" + evidence.SessionsDir + "/" + id + "/" + key
}

func (p *teamProject) open(ctx context.Context, id, key string) (*store.File, error) {
	return p.Store.Open(ctx, p.keyOf(id, key))
}

// locate gives stored findings their links, which expire and so are not stored.
func (p *teamProject) locate(ctx context.Context, doc *finding.Document) {
	if doc.Status == finding.Running {
		doc.MovePaths(func(key string) string { return evidence.URI(doc.SessionID, key) })
	}
	for _, path := range []*string{&doc.Evidence, &doc.Report, &doc.Flow} {
		if id, key, ok := evidence.ParseURI(*path); ok {
			link, _ := p.Store.Link(ctx, p.keyOf(id, key), p.Store.LinkLife)
			*path = cmp.Or(link, *path)
		}
	}
}

func (p *teamProject) archived(ctx context.Context, id string) *finding.Document {
	keys, _ := p.Store.List(ctx, p.name+"/"+evidence.ArchiveDir)
	i := slices.IndexFunc(keys, func(key string) bool { return strings.HasSuffix(key, "-"+id+".json") })
	if i < 0 {
		return nil
	}
	data, _ := store.Read(ctx, p.Store, keys[i], store.MaxFile)
	doc, _ := finding.Parse(data)
	return doc
}

// place checks that a caller may have a target, and that a worker is there for it.
func (p *teamProject) place(ctx context.Context, settings *config.Config, spec *run.Spec) (config.Target, error) {
	target, configured := settings.Targets.Get(spec.Target)
	if !configured {
		return target, fmt.Errorf("a team's endpoint runs only the operator's targets, and the url is on an allowed origin of none; the targets are: %s",
			strings.Join(settings.Targets.Names(), ", "))
	}
	need, err := target.NeedIn(spec.Browser, spec.Second)
	// The worker, which has the variables, checks the address again.
	if err == nil && spec.URL != "" && !target.Partial {
		err = target.Admit(spec.URL)
	}
	if err == nil && spec.Base != "" && !target.Partial {
		if err = target.Admit(spec.Base); err != nil {
			err = fmt.Errorf("the base: %w", err)
		}
	}
	if err == nil {
		err = p.staffed(ctx, need)
	}
	spec.Team = &run.Team{Project: p.name, Need: need, Movable: target.Movable(), Started: time.Now()}
	return target, err
}

func (p *teamProject) launch(ctx context.Context, request Request, start run.Start, settings *config.Config) (_ Run, l line, _ func(), err error) {
	if name := request.Baseline; !baseline.IsUpload(name) && (!lanePattern.MatchString(name) || strings.HasPrefix(name, "/")) {
		return Run{}, l, nil, errors.New("on a team's endpoint the baseline is the name of a lane, such as main; `uidebug run --server URL --baseline DIR` sends a folder")
	}
	target, err := p.place(ctx, settings, &start.Spec)
	script, _ := steps.Parse(request.Steps, steps.MaxFileLines)
	for _, step := range script {
		if refused := target.Permit(step.Verb); err == nil && step.Privileged() && refused != nil {
			err = fmt.Errorf("the steps were not run: line %d: %w", step.Line, refused)
		}
	}
	spec := &start.Spec
	if spec.ID = newTeamID(request.Lane); err == nil {
		// Only the worker says where a baseline is on its disk.
		spec.Team.Lane, spec.Team.Baseline, spec.Baseline = request.Lane, request.Baseline, ""
		spec.Screens = spec.Screens || request.Lane != "" && spec.Mode != run.Manual
		l, err = p.line(ctx, spec.ID)
	}
	if err == nil {
		err = p.takeLane(ctx, l, start, request.Replace)
	}
	if err != nil {
		return Run{}, l, nil, err
	}
	p.views.keep(spec.ID, held{holder: holder{Outline: run.Outline{ID: spec.ID, Mode: spec.Mode, Target: spec.Target, As: spec.As}}})
	p.enter(ctx, *spec)
	return Run{Spec: *spec}, l, func() {}, nil
}

// enter puts a run in the list. Runs start during an outage of the store, and are then listed once they end.
func (p *teamProject) enter(ctx context.Context, spec run.Spec) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = catalog.Enter(ctx, p.Store, spec, nil)
}

func (p *teamProject) takeLane(ctx context.Context, l line, start run.Start, replace bool) error {
	for {
		if _, err := l.begin(ctx, teamTaskTimeout, start); err == nil {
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

func (p *teamProject) bench(ctx context.Context, request *run.Verify, settings *config.Config) (line, error) {
	spec := &request.Spec
	spec.ID, spec.Target, spec.Timeout, spec.Linger = newTeamID(""), request.Cases[0].Run.Target, verifyLimit, 0
	if slices.ContainsFunc(request.Cases, func(c run.Case) bool { return c.Run.Target != spec.Target }) {
		return line{}, errors.New("these are of several targets; verify those of one at a time")
	}
	spec.Browser = request.Cases[0].Run.Browser
	if i := slices.IndexFunc(request.Cases, func(c run.Case) bool { return c.Run.Browser != spec.Browser }); i >= 0 {
		spec.Second = request.Cases[i].Run.Browser
	}
	l, err := p.verification(ctx, spec.ID)
	if err == nil {
		_, err = p.place(ctx, settings, spec)
	}
	return l, err
}

func (p *teamProject) verification(ctx context.Context, id string) (line, error) {
	l, err := p.line(ctx, id)
	l.workflow += "/verify"
	return l, err
}

func (p *teamProject) survey(ctx context.Context, settings *config.Config, _ *Description) run.Discovery {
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
	return all
}
