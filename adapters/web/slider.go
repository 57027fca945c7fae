package web

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// slider is one that a page draws itself, on its way to a value. See readSlider in page/sliders.js.
type slider struct {
	Now, Min, Max     float64
	Vertical, Focused bool
	Thumb, Track      adapters.Rect

	act  *Act
	in   *Document
	want float64
}

// slide brings a slider to the action's value: by the arrow keys, and by the pointer where they do not get it there.
func (a *Act) slide(ctx context.Context) error {
	d, err := holder(ctx, a.docs, a.Ref)
	if err != nil {
		return err
	}
	s := &slider{act: a, in: d}
	if err := s.read(ctx, false); err != nil {
		return err
	}
	if s.want, err = strconv.ParseFloat(strings.TrimSpace(a.Text), 64); err != nil || !(s.want >= s.Min && s.want <= s.Max) {
		return fmt.Errorf("it takes a number from %v to %v", s.Min, s.Max)
	}
	if _, err := a.aimAndBegin(ctx, aiming{Field: true}); err != nil {
		return err
	}
	field := adapters.Field{Before: fmt.Sprint(s.Now), Exact: true}
	a.then = func(ctx context.Context) {
		if field.After, field.Gone = a.Text, s.read(ctx, false) != nil; !s.there() {
			field.After = fmt.Sprint(s.Now)
		}
		a.Outcome.Field = &field
	}
	near, err := s.byKeys(ctx)
	if err == nil && !near {
		if err = s.byPointer(ctx); err == nil {
			_, err = s.byKeys(ctx)
		}
	}
	if err != nil {
		return finalError{err}
	}
	return nil
}

func (s *slider) read(ctx context.Context, focus bool) error {
	return s.in.Ask(ctx, "readSlider", map[string]any{"ref": s.act.Ref, "focus": focus}, s)
}

func (s *slider) there() bool { return math.Abs(s.Now-s.want) < 1e-9 }

// press presses a key some times, and returns by how much each moved the value.
func (s *slider) press(ctx context.Context, key string, times int) (float64, error) {
	was := s.Now
	err := cmp.Or(s.act.Window.Context.Press(ctx, slices.Repeat([]Key{{Name: key}, {Name: key, Up: true}}, times)), s.read(ctx, false))
	return (s.Now - was) / float64(times), err
}

// byKeys reports whether the keys have brought it as near as its steps allow.
func (s *slider) byKeys(ctx context.Context) (near bool, err error) {
	if s.there() {
		return true, nil
	}
	if err := s.read(ctx, true); err != nil || !s.Focused {
		return false, err
	}
	// Which key goes which way depends on the slider's direction, and on the page's.
	keys := []string{"ArrowRight", "ArrowUp", "ArrowLeft", "ArrowDown"}
	if s.want < s.Now {
		keys = slices.Concat(keys[2:], keys[:2])
	}
	for _, key := range keys {
		step, err := s.press(ctx, key, 1)
		for rounds := 0; err == nil && step != 0 && rounds < maxKeystrokes; rounds++ {
			switch times := math.Round((s.want - s.Now) / step); {
			case times == 0 || times > maxKeystrokes:
				return times == 0, nil
			case times < 0:
				step = 0
			default:
				// Half of the way at a time, since steps may grow.
				step, err = s.press(ctx, key, int(math.Ceil(times/2)))
			}
		}
		if err != nil {
			return false, err
		}
	}
	return s.there(), nil
}

// byPointer drags the thumb to where the value should be, and again by what it then lacks.
func (s *slider) byPointer(ctx context.Context) error {
	span := s.Max - s.Min
	part, slope := (s.want-s.Min)/span, span
	lastPart, lastValue := math.NaN(), 0.0
	for range 8 {
		thumb, err := s.act.aim(ctx, aiming{Ref: s.act.Ref}, nil)
		if err := cmp.Or(err, s.read(ctx, false)); err != nil {
			return err
		}
		// The page gives boxes in its frame, and the aim gives the thumb's in the window.
		to := adapters.Point{X: thumb.Box.X - s.Thumb.X + s.Track.X + part*s.Track.W, Y: thumb.Y}
		if s.Vertical {
			to = adapters.Point{X: thumb.X, Y: thumb.Box.Y - s.Thumb.Y + s.Track.Y + (1-part)*s.Track.H}
		}
		a := s.act
		if err := cmp.Or(a.mouse(ctx, moveTo(thumb.Point), buttonDown(thumb.Point, "left", 1)), a.carry(ctx, thumb.Point, to, 2),
			a.mouse(ctx, buttonUp(to, "left", 1)), s.read(ctx, false)); err != nil || s.there() {
			return err
		}
		if measured := (s.Now - lastValue) / (part - lastPart); measured < 0 {
			slope = -span
		}
		lastPart, lastValue = part, s.Now
		if part = min(1, max(0, part+(s.want-s.Now)/slope)); part == lastPart {
			part = 1 - part // It may run the other way.
		}
	}
	return nil
}
