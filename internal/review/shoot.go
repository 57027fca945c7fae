package review

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/review/screens"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is how one screen is got to, and taken down.

// failure is why a screen could not be taken.
type failure struct {
	err error
	// step is the one of its way that the app did not let be taken, from 1. It is 0 if the failure says nothing of the app.
	step int
	// times counts the tries that have ended so, and shot is the screen as the last left it.
	times int
	shot  *screens.Shot
}

// statusOf returns the status of the last page that a window has loaded since a moment, if that was an error.
func statusOf(t *session.Tab, since logbook.Mark) int {
	requests, _ := t.Book.Since(since)
	for _, x := range slices.Backward(requests) {
		if x.Top && x.Status >= http.StatusBadRequest {
			return x.Status
		} else if x.Top {
			break
		}
	}
	return 0
}

// shoot takes down the screen in hand. The turn is held.
func shoot(ctx context.Context, t *session.Tab, way []string, live bool) (*screens.Shot, error) {
	sitter, ok := t.Target.(adapters.Sitter)
	if !ok {
		return nil, errors.New("this target cannot hold a screen still")
	}
	likeness, err := sitter.Likeness(ctx, adapters.Pose{Masks: t.Settings.Mask, AsItStands: live})
	if err != nil {
		return nil, err
	}
	for i, f := range likeness.Features {
		// Whatever a field is called, what is in it may be a key.
		likeness.Features[i].Name, likeness.Features[i].Text = t.Secrets.Known(f.Name), t.Secrets.Known(f.Text)
		if f.Control && f.Name != "" && f.Text != "" && f.Text != f.Name {
			likeness.Features[i].Text = t.Secrets.Field(f.Name, f.Text)
		}
	}
	origin, _ := url.Parse(t.App.Origin)
	s := screens.New(likeness, origin.Host)
	s.Way, s.URL, s.Live = way, t.Address(), live
	return s, nil
}

// visit takes a way on the bench, and then calls there while the screen is still in hand. Pages begin at a time.
// A screen that is loaded again must come from the server, or it would agree with itself for no good reason.
func (a *app) visit(way []string, at time.Time, seed int, again bool, there func(context.Context, *session.Tab, *screens.Shot)) (shot *screens.Shot, failed *failure) {
	t, err := a.tab()
	var todo []steps.Step
	if err == nil {
		todo, err = steps.Parse(strings.Join(a.fromHead(way), "\n"), steps.MaxFileLines)
	}
	if err != nil {
		return nil, &failure{err: err}
	}
	done := len(a.at)
	if done >= len(way) || !slices.Equal(a.at, way[:done]) {
		done = 0
	}
	if a.at = nil; done == 0 {
		err = t.Restart(todo[0].Value.Text())
	}
	if err == nil {
		err = t.Exclusively(func(ctx context.Context) (err error) {
			if sitter, ok := t.Target.(adapters.Sitter); ok && done == 0 {
				// An earlier way may have resized the window.
				width, height, _ := steps.ParseViewport(t.Header.Viewport)
				_, err = t.Target.Act(ctx, adapters.Action{Verb: adapters.Resize, Width: width, Height: height})
				err = errors.Join(err, sitter.Freeze(ctx, at, seed, again))
			}
			since := t.Book.Now()
			for i := done; i < len(todo) && err == nil; i++ {
				// What is waited for may be just what has changed.
				if err = audit.Walk(ctx, t, todo[i]); todo[i].Verb == "wait" && !t.Lost() {
					err = nil
				}
				if err != nil && isApps(err, t) {
					failed = &failure{err: err, step: i + 1}
					failed.shot, _ = shoot(ctx, t, way, false)
				}
			}
			if err != nil {
				return err
			}
			t.DismissDialogs(ctx, func(adapters.Dialog) { _ = audit.Walk(ctx, t, steps.Step{Verb: "dialog", Option: "dismiss"}) })
			t.Outwait(ctx)
			if shot, err = shoot(ctx, t, way, false); err == nil {
				shot.Status, a.at = statusOf(t, since), way
				there(ctx, t, shot)
			}
			return err
		})
	}
	if err != nil && failed == nil {
		failed = &failure{err: fmt.Errorf("%s: %w", nameOf(way, ""), err)}
	}
	return shot, failed
}

// isApps reports whether a step has failed for what the app is, and not for how it was written or for the time.
func isApps(err error, t *session.Tab) bool {
	return !t.Lost() && !session.IsSlip(err) && !errors.As(err, new(adapters.DownError))
}

// nameOf names a screen by its address, and by the step that brought it up.
func nameOf(way []string, address string) string {
	name := strings.Trim(strings.TrimPrefix(way[0], "open "), `"`)
	if address != "" {
		name = "/" + strings.TrimPrefix(strings.TrimPrefix(address, urls.Origin(address)), "/")
	}
	if last := way[len(way)-1]; !strings.HasPrefix(last, "open ") {
		name += " after " + last
	}
	return name
}
