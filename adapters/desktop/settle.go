package desktop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
)

const (
	// quiet is how long an app must send no event to count as done, and restless how long one that never stops is waited for.
	quiet    = 35 * time.Millisecond
	restless = time.Second
	// An app that does not answer for frozenAfter is at fault, and one that we started is ended after endAfter.
	frozenAfter = 2 * time.Second
	endAfter    = 6 * time.Second
)

// responsive returns the app's programs once each has answered, and tells of one that took too long.
func (d *Desktop) responsive(ctx context.Context) (map[object]owner, error) {
	a := d.running()
	apps, err := d.bus.apps(ctx, func(pid int) bool { return d.options.Display == "" || a.owns(pid) })
	if err != nil {
		if ctx.Err() == nil {
			d.options.Sink(adapters.Lost{Why: "the accessibility bus has gone"})
		}
		return nil, fmt.Errorf("%w: %w", adapters.ErrLost, err)
	}
	for root, o := range apps {
		began, queued := time.Now(), counter(o.pid, "schedstat", "")
		// On a busy machine an app is slow for want of a core, which is not its fault.
		blocked := func() time.Duration {
			return time.Since(began) - time.Duration(max(0, counter(o.pid, "schedstat", "")-queued))
		}
		for silent := true; silent && ctx.Err() == nil; {
			asking, cancel := context.WithTimeout(ctx, time.Second)
			silent = errors.Is(d.bus.call(asking, root, "Accessible.GetRole").Err, context.DeadlineExceeded)
			cancel()
			if silent && a.used && blocked() >= endAfter {
				d.options.Sink(adapters.Freeze{Duration: blocked(), Ended: true})
				a.stop()
				return nil, &adapters.NotReadyError{Why: "the app does not respond"}
			} else if silent && time.Since(began) > startLimit {
				return nil, errors.New("the app does not respond")
			}
		}
		if a.used && blocked() >= frozenAfter {
			d.options.Sink(adapters.Freeze{Duration: blocked()})
		}
	}
	return apps, ctx.Err()
}

// calm waits until the app answers, and has sent no event for a moment since some input.
func (d *Desktop) calm(ctx context.Context, input time.Time) error {
	lull := quiet
	if d.options.Wayland {
		// There a toolkit lays out what has changed only when the compositor asks for the next frame.
		lull = swayFrame + quiet/2
	}
	for began := time.Now(); ; {
		asked := time.Now()
		if _, err := d.responsive(ctx); err != nil {
			return ignoreNotReady(err)
		}
		_, last := d.bus.news()
		// An answer that was slow in coming is the end of work whose events may still be on their way.
		if time.Since(asked) > quiet {
			input = time.Now()
		}
		if input.After(last) {
			last = input
		}
		left := lull - time.Since(last)
		if left <= 0 || time.Since(began) > restless {
			return nil
		}
		if err := adapters.Sleep(ctx, left); err != nil {
			return err
		}
	}
}

// ignoreNotReady is for after an action, which must never look as if it could be sent again.
func ignoreNotReady(err error) error {
	if errors.As(err, new(*adapters.NotReadyError)) {
		return nil
	}
	return err
}

// reread returns the tree once the app has dealt with some input.
func (d *Desktop) reread(ctx context.Context, input time.Time) (*flat.Tree, error) {
	if err := d.calm(ctx, input); err != nil {
		return nil, err
	}
	d.tree = nil
	return d.Tree(ctx)
}

// signs are what an action may change that the tree does not show.
type signs struct {
	lines, written, surfaces int
	screen                   *image.RGBA
}

func (a *act) readSigns(ctx context.Context) (s signs) {
	own, _ := a.ownSurfaces()
	if s.lines = int(a.running().lines.Load()); len(own) > 0 {
		s.written, s.surfaces = counter(own[0].pid, "io", "write_bytes:"), len(own)
	}
	if a.Linger > 0 {
		s.screen, _ = a.display.capture(ctx)
	}
	return s
}

// toClipboard names controls whose whole effect may be on the clipboard.
var toClipboard = regexp.MustCompile(`(?i)^\W*(copy|cut|paste)\b`)

// settle waits for what the action caused, and works out whether it caused anything.
func (a *act) settle(ctx context.Context) error {
	began := time.Now()
	after, err := a.reread(ctx, began)
	printed := func() bool { return int(a.running().lines.Load()) != a.signs.lines }
	stirred := func() (bool, error) { events, _ := a.bus.news(); return events != a.read.events || printed(), nil }
	for err == nil && a.before.Same(after) && !printed() && time.Since(began) < a.Linger {
		if _, err = until(ctx, a.Linger-time.Since(began), stirred); err == nil {
			after, err = a.reread(ctx, time.Time{})
		}
	}
	// Keys are dealt with one by one, and a field says nothing until then.
	for err == nil && a.Verb == adapters.Fill {
		if a.outcome.Field = flat.ReadBack(*a.item, after, a.Text); a.outcome.Field == nil || a.outcome.Field.After == a.Text || time.Since(began) > restless/2 {
			break
		}
		after, err = a.reread(ctx, time.Now())
	}
	if err != nil {
		a.outcome.Effect = true
		if watched := a.running().watched; watched != nil {
			select {
			case <-watched:
			case <-time.After(restless):
			}
		}
		return ignoreNotReady(err)
	}
	a.outcome.Effect = !a.before.Same(after) || after.Blind != "" || a.item == nil || toClipboard.MatchString(a.item.Name) || a.changedOtherwise(ctx)
	a.outcome.InPage, a.touched = a.outcome.Effect, nil
	for i, it := range after.Items {
		was := a.before.Items[min(i, len(a.before.Items)):]
		if it.Focused || it.Control && it.Box.Contains(a.at) || len(was) > 0 && was[0].Key == it.Key && was[0].Text+was[0].Value != it.Text+it.Value {
			a.touched = append(a.touched, it.Box)
		}
	}
	return nil
}

// changedOtherwise reports whether the app printed, wrote a file or drew something. What the pointer and the focus
// light up, and what moves by itself, does not count.
func (a *act) changedOtherwise(ctx context.Context) bool {
	was, now := a.signs, a.readSigns(ctx)
	if was.lines != now.lines || was.written != now.written || was.screen == nil || now.screen == nil || was.screen.Rect != now.screen.Rect {
		return was.lines != now.lines || was.written != now.written
	}
	excused := append(slices.Clone(a.touched), a.item.Box)
	for _, it := range a.before.Items {
		if it.Focused || it.Scrollable && !it.Box.Contains(a.at) || it.Role == "progressbar" {
			excused = append(excused, it.Box)
		}
	}
	for _, box := range excused {
		area := flat.Pixels(box).Inset(-8).Intersect(was.screen.Rect)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			from, to := was.screen.PixOffset(area.Min.X, y), was.screen.PixOffset(area.Max.X, y)
			copy(was.screen.Pix[from:to], now.screen.Pix[from:to])
		}
	}
	return was.surfaces != now.surfaces || !bytes.Equal(was.screen.Pix, now.screen.Pix)
}
