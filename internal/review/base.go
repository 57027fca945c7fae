package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/review/screens"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// This file is how the base comes to be known: by the same run on it, or from an earlier run's files.

// runOn does on the base what the run has done on its own app.
func (v *review) runOn(ctx context.Context, base *app) *version {
	v.result.Base.URL = v.Secrets.Text(base.start)
	twin, live := base.aside("run", run.Steps), &watcher{leader: watcherOf(v.Run)}
	if v.Spec.Mode == run.Audit {
		twin.Spec.Mode = run.Audit
		audit.Prepare(twin, false)
	}
	defer twin.Close()
	ending := twin.Open()
	if ending == nil {
		ending = v.refusal(twin.Main())
	}
	if ending != nil {
		v.note("The base could not be opened, so nothing was compared, and every finding counts as new: %s", ending.Why)
		return nil
	}
	if v.Spec.Mode == run.Audit {
		ending = explore(ctx, twin)
	} else {
		ending = v.follow(twin.Main(), base, live)
	}
	if ended := twin.Finish(run.Closing{Spec: twin.Spec, Ending: *ending}); ended.Reason != "" {
		v.note("The run on the base ended early: %s", ended.Why)
	}
	v.Secrets.Adopt(&twin.Secrets.Redactor) // The base's screens are taken again.
	record, err := journal.Read(twin.Folder)
	if err != nil {
		v.note("The run on the base left no record, so every finding counts as new: %v", err)
		return nil
	}
	known := newVersion(record.Document(twin.Spec), base)
	known.take(record, live)
	return known
}

// explore audits an open run in half of the time that is left.
func explore(ctx context.Context, r *session.Run) (ending *run.Ending) {
	deadline, _ := ctx.Deadline()
	for left := time.Until(deadline) / 2; ending == nil; {
		ending = audit.Batch(r, left)
	}
	return ending
}

// refusal says why a base that has answered is not the app, such as a gateway's page for one that is down.
func (v *review) refusal(t *session.Tab) *run.Ending {
	failed := slices.ContainsFunc(v.record.Findings, func(f finding.Finding) bool { return f.Step == 0 && f.Kind == "network" && f.URL == v.Header.URL })
	// A page that the change adds is not on the base, though the base is up.
	if status := statusOf(t, 0); status >= http.StatusBadGateway || status != 0 && status != http.StatusNotFound && status != http.StatusInternalServerError && !failed {
		return &run.Ending{Why: fmt.Sprint("it answers ", status, " ", http.StatusText(status))}
	}
	return nil
}

// follow takes the run's own flow on the base, up to the first step that fails on either.
func (v *review) follow(t *session.Tab, base *app, live *watcher) *run.Ending {
	flow := slices.DeleteFunc(slices.Clone(v.record.Steps), func(s journal.Step) bool { return s.Flow == "" || s.Skipped })
	err := t.Exclusively(func(ctx context.Context) error {
		for _, own := range flow {
			parsed, err := steps.Parse(base.fromHead([]string{own.Flow})[0], 1)
			if err != nil {
				return err
			}
			m := t.NewMove(parsed[0], session.Script)
			// The base has been opened, and its login must not replace the file that the run has saved.
			if own.Number == 0 || m.Step.Verb == "save" {
				live.taken(m, own.Flow, true)
				continue
			}
			live.ahead(ctx, m)
			err = m.Take(ctx)
			switch live.taken(m, own.Flow, err == nil); {
			case ctx.Err() != nil:
				return errors.New("it ran out of time (timeout)")
			case err == nil && !own.OK:
				v.note("Step %d (%s) works on the base, and now fails", own.Number, own.Flow)
			case err != nil && !own.OK:
				v.note("Step %d (%s) fails on the base too", own.Number, own.Flow)
			// What a check says of the base is no reason to stop: the change may be what makes it hold.
			case err != nil && m.Acts():
				v.note("On the base, step %d (%s) fails, so what follows it was not compared", own.Number, own.Flow)
				return nil
			}
		}
		return nil
	})
	if live.finish(t); err != nil {
		return &run.Ending{Reason: finding.TargetError, Why: err.Error()}
	}
	return &run.Ending{}
}

// readBaseline returns the version that an earlier run has kept.
func (v *review) readBaseline() *version {
	folder := evidence.Folder(v.Spec.Baseline)
	doc, err := folder.Sealed()
	if err != nil {
		v.note("The baseline could not be read, so every finding counts as new: %v", err)
		return nil
	}
	v.result.Base.URL, v.result.Base.Run = doc.URL, doc.SessionID
	base := newVersion(doc, nil)
	album, err := readAlbum(folder.Path(evidence.Screens))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		v.note("The baseline has no %s, so no screens were compared; a run with --out keeps one", evidence.Screens)
	case err != nil:
		v.note("The baseline's %s could not be read, so no screens were compared: %v", evidence.Screens, err)
	case doc.Viewport != v.Header.Viewport || doc.As != v.Spec.As || !slices.Equal(doc.Surroundings, v.Header.Surroundings) ||
		finding.BrowserName(doc.Browser) != finding.BrowserName(v.Header.Browser):
		v.note("The baseline was made with another browser, viewport, persona or device, so no screens were compared")
	default:
		v.frozen = album.Frozen
		for _, s := range album.Shots {
			s.Way = carried(s.Way, doc.URL, v.Start)
			base.add(s.Way)
			base.shots[screens.Key(s.Way)] = s
		}
	}
	return base
}

func readAlbum(path string) (screens.Album, error) {
	file, err := os.Open(path)
	if err != nil {
		return screens.Album{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return screens.Album{}, err
	}
	return screens.Unzip(file, info.Size())
}
