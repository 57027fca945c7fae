package android

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
)

// hideKeyboard keeps the keyboard, which is in no dump, from covering what is. Back leaves the screen unless a keyboard
// takes it, and neither flag alone says that one will: the first is also set for a hardware keyboard, and the second
// stays set after the keyboard has gone.
const hideKeyboard = "if dumpsys input_method | grep -q mInputShown=true && dumpsys input_method | grep -q mIsInputViewShown=true; then input keyevent KEYCODE_BACK; fi"

// act is one action in progress.
type act struct {
	*Android
	adapters.Action
	before *flat.Tree
	item   *flat.Item
	at     adapters.Point
}

// verbs give the command lines for each action.
var verbs = map[adapters.Verb]func(*act, context.Context) ([]string, error){
	adapters.Click: func(a *act, _ context.Context) ([]string, error) {
		if a.item != nil && a.item.Editable {
			return []string{a.tap(), "sleep 0.5", hideKeyboard}, nil
		}
		return []string{a.tap()}, nil
	},
	// One input command takes longer to start than a double tap may last.
	adapters.DoubleClick: func(a *act, _ context.Context) ([]string, error) {
		return []string{a.tap() + " & sleep 0.1; " + a.tap() + "; wait"}, nil
	},
	adapters.LongPress: func(a *act, _ context.Context) ([]string, error) {
		return []string{a.swipe("swipe", a.at, a.at, 800)}, nil
	},
	adapters.Back:   func(*act, context.Context) ([]string, error) { return []string{"input keyevent KEYCODE_BACK"}, nil },
	adapters.Type:   (*act).typing,
	adapters.Fill:   (*act).fill,
	adapters.Press:  (*act).press,
	adapters.Scroll: (*act).scroll,
	adapters.Drag:   (*act).drag,
}

// Act does one thing, and reads the screen once it stands still.
func (a *Android) Act(ctx context.Context, action adapters.Action) (*adapters.Outcome, error) {
	now, outcome := &act{Android: a, Action: action}, &adapters.Outcome{}
	commands, known := verbs[action.Verb]
	switch {
	case a.closed.Load():
		return nil, adapters.ErrLost
	case action.Verb == adapters.Settle:
		// A check that something is absent follows, and gets no tree that rests on pixels alone.
		if a.log.catchUp(ctx); time.Since(a.dumped) > 2*treeLife {
			a.tree = nil
		}
		return outcome, nil
	case action.Verb == adapters.Forget:
		a.used = true
		return outcome, nil
	case action.Verb == adapters.Open:
		outcome.Effect = true
		return outcome, a.open(ctx, action.Text)
	case !known:
		return nil, fmt.Errorf("an Android app cannot %s", action.Verb)
	}
	err := now.aim(ctx, outcome)
	var lines []string
	if err == nil {
		lines, err = commands(now, ctx)
	}
	if err != nil || lines == nil {
		return outcome, err
	}
	if now.Mask {
		a.Mask(now.before, now.Ref)
	}
	was, signs := a.after, a.log.signs()
	a.tree, a.used = nil, true
	for _, line := range lines {
		if _, err := a.device.run(ctx, line); err != nil {
			return nil, err
		}
	}
	after, err := a.Tree(ctx)
	if err != nil {
		return nil, err
	}
	if outcome.Effect = !now.before.Same(after); now.Verb != adapters.Scroll {
		outcome.Effect = outcome.Effect || now.item == nil || a.during != was || a.after != was || a.log.signs() != signs
	}
	if outcome.InPage = outcome.Effect; now.Verb == adapters.Fill {
		outcome.Field = flat.ReadBack(*now.item, after, now.Text)
	}
	return outcome, nil
}

// aim picks the point to act on. A screen that cannot be read can still be tapped, and given keys.
func (a *act) aim(ctx context.Context, outcome *adapters.Outcome) (err error) {
	if a.before, a.at = a.tree, a.size.Centre(); a.Ref == 0 && a.Verb != adapters.Scroll && a.ToRef == 0 {
		if a.At != nil {
			a.at, outcome.Box = *a.At, &adapters.Rect{X: a.At.X - 10, Y: a.At.Y - 10, W: 20, H: 20}
		}
		if a.before == nil {
			a.before = &flat.Tree{}
		}
		return nil
	}
	if a.before, err = a.Tree(ctx); err != nil || a.Ref == 0 {
		return err
	}
	if a.item, err = a.before.Find(a.Ref); err != nil {
		return err
	}
	if a.at, outcome.Box = a.item.Box.Centre(), &a.item.Box; a.Verb == adapters.Scroll {
		return nil
	}
	return a.item.Operable()
}

func (a *act) pixels(p adapters.Point) string {
	return fmt.Sprintf("%.0f %.0f", p.X*a.scale, p.Y*a.scale)
}

func (a *act) tap() string { return "input tap " + a.pixels(a.at) }

func (a *act) swipe(how string, from, to adapters.Point, milliseconds int) string {
	return fmt.Sprintf("input %s %s %s %d", how, a.pixels(from), a.pixels(to), milliseconds)
}

// drag holds an element first if it is to be dropped on another. To a position it is a swipe.
func (a *act) drag(context.Context) ([]string, error) {
	if a.At != nil {
		a.at = *a.At
	}
	if a.ToAt != nil {
		return []string{a.swipe("swipe", a.at, *a.ToAt, 300)}, nil
	}
	drop, err := a.before.Find(a.ToRef)
	if err != nil {
		return nil, err
	}
	return []string{a.swipe("draganddrop", a.at, drop.Box.Centre(), 800)}, nil
}

var fingerMoves = map[string]adapters.Point{"down": {Y: -1}, "bottom": {Y: -1}, "up": {Y: 1}, "top": {Y: 1}, "right": {X: -1}, "left": {X: 1}}

// scroll swipes across the middle of an area, clear of the edges, where the system has gestures of its own.
func (a *act) scroll(context.Context) ([]string, error) {
	if a.Option == "to" {
		return nil, nil
	}
	area, largest := a.before.Size, 0.0
	for _, it := range a.before.Items {
		if holds := a.item == nil || it.Ref == a.Ref || slices.Contains(a.item.Path, it.Ref); it.Scrollable && holds && (a.item != nil || it.Box.W*it.Box.H > largest) {
			area, largest = it.Box, it.Box.W*it.Box.H
		}
	}
	way, centre := fingerMoves[a.Option], area.Centre()
	x, y := way.X*area.W*0.3, way.Y*area.H*0.3
	from, to := adapters.Point{X: centre.X - x, Y: centre.Y - y}, adapters.Point{X: centre.X + x, Y: centre.Y + y}
	if a.Option == "top" || a.Option == "bottom" {
		return slices.Repeat([]string{a.swipe("swipe", from, to, 40)}, 12), nil
	}
	// A slow swipe flings the list no further, so no row is skipped.
	return []string{a.swipe("swipe", from, to, 900)}, nil
}

var keyCodes = map[string]string{
	"Enter": "ENTER", "Tab": "TAB", "Escape": "ESCAPE", "Backspace": "DEL", "Delete": "FORWARD_DEL", "Space": "SPACE", "End": "MOVE_END",
	"ArrowUp": "DPAD_UP", "ArrowDown": "DPAD_DOWN", "ArrowLeft": "DPAD_LEFT", "ArrowRight": "DPAD_RIGHT", "PageUp": "PAGE_UP", "PageDown": "PAGE_DOWN",
	"Back": "BACK", "Home": "HOME", "Menu": "MENU", "Search": "SEARCH", "AppSwitch": "APP_SWITCH", "VolumeUp": "VOLUME_UP", "VolumeDown": "VOLUME_DOWN",
	"Shift": "SHIFT_LEFT", "Control": "CTRL_LEFT", "Alt": "ALT_LEFT", "Meta": "META_LEFT",
}

var (
	letterOrDigit = regexp.MustCompile(`^[A-Za-z0-9]$`)
	// textPiece is a key, or a stretch that input text takes. One ends at each %, since %s would be read as a space.
	textPiece = regexp.MustCompile(`[\n\t]|[^\n\t%]{1,200}%?|%`)
	untypable = regexp.MustCompile(`[^\n\t -~]`)
)

func (a *act) press(ctx context.Context) ([]string, error) {
	held, last, err := adapters.ParseChord(a.Text, slices.Sorted(maps.Keys(keyCodes)))
	if err != nil {
		return nil, err
	}
	if len(held) == 0 {
		if keyCodes[last] == "" {
			return a.typing(ctx)
		}
		return []string{"input keyevent KEYCODE_" + keyCodes[last]}, nil
	}
	line := "input keycombination"
	for _, name := range append(held, last) {
		if keyCodes[name] == "" && !letterOrDigit.MatchString(name) {
			return nil, errors.New("on Android, only a letter, a digit or a named key can be pressed with a modifier")
		}
		line += " KEYCODE_" + cmp.Or(keyCodes[name], strings.ToUpper(name))
	}
	return []string{line}, nil
}

func (a *act) typing(ctx context.Context) (lines []string, err error) {
	if untypable.MatchString(a.Text) {
		if method, err := a.device.run(ctx, "settings get secure default_input_method"); !strings.HasPrefix(method, "com.android.adbkeyboard/") {
			return nil, errors.Join(err, errors.New("nothing was typed: Android's input command takes only ASCII. For other text install ADBKeyBoard, "+
				"and run `adb shell ime enable com.android.adbkeyboard/.AdbIME` and the same with `ime set`"))
		}
		for piece := range slices.Chunk([]rune(a.Text), 200) {
			lines = append(lines, "am broadcast -a ADB_INPUT_B64 --es msg "+base64.StdEncoding.EncodeToString([]byte(string(piece))))
		}
		return append(lines, hideKeyboard), nil
	}
	for _, piece := range textPiece.FindAllString(a.Text, -1) {
		if key, isKey := map[string]string{"\n": "ENTER", "\t": "TAB"}[piece]; isKey {
			lines = append(lines, "input keyevent KEYCODE_"+key)
		} else {
			lines = append(lines, "input text "+quote(strings.ReplaceAll(piece, " ", "%s")))
		}
	}
	return append(lines, hideKeyboard), nil
}

// fill deletes in both directions, since the tap leaves the caret anywhere. A password field may hide its length.
func (a *act) fill(ctx context.Context) ([]string, error) {
	typed, err := a.typing(ctx)
	lines := []string{a.tap() + "; sleep 0.3"}
	hidden := 0
	if a.item.Secret {
		hidden = 40
	}
	for left := max(utf8.RuneCountInString(a.item.Value), hidden); left > 0; left -= 100 {
		lines = append(lines, "input keyevent"+strings.Repeat(" 67 112", min(left, 100)))
	}
	return append(lines, typed...), err
}
