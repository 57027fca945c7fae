package rules

import (
	"context"
	"errors"
	"image"
	"image/color"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Screen is a rule's check of what is on the screen.
type Screen struct {
	// Pattern is handed to its check in a page.
	Pattern *regexp.Regexp
	// OnTree is its check on a target that is read whole. It returns a flaw of one item, or nil.
	OnTree func(*flat.Tree, *flat.Item) *adapters.Flaw
	// Weigh may reword, excuse or lower a sighting, whichever check saw it.
	Weigh func(*finding.Finding, adapters.Flaw)
	// Confirm completes a sighting, and reports whether its picture bears it out. Without a portrait, the styles decide.
	Confirm func(f *finding.Finding, flaw adapters.Flaw, portrait *adapters.Portrait, picture image.Image) bool
	// Lasts is how long a lasting flaw must stay, with no request in flight, to be a fault.
	Lasts time.Duration
}

// ErrNoChecks means that a target's screen cannot be checked at all.
var ErrNoChecks = errors.New("this target has no page checks")

// Examine runs the page checks on a target.
func Examine(ctx context.Context, target adapters.Target, scope adapters.Scope) (*adapters.Examination, error) {
	switch target := target.(type) {
	case adapters.Examiner:
		scope.Patterns = map[string]string{}
		for name, r := range declared {
			if r.Screen.Pattern != nil {
				scope.Patterns[name] = r.Screen.Pattern.String()
			}
		}
		return target.Examine(ctx, scope)
	case interface {
		Tree(context.Context) (*flat.Tree, error)
	}:
		tree, err := target.Tree(ctx)
		if err != nil {
			return nil, err
		}
		return &adapters.Examination{Flaws: examineTree(tree, scope)}, nil
	}
	return nil, ErrNoChecks
}

// partlySeen is the excuse for a flaw that may come only of an item's being half scrolled out of view.
func partlySeen(it *flat.Item) string {
	if it.Cut {
		return "it is at the edge of a scrolling area, where only the part in view is known"
	}
	return ""
}

func examineTree(tree *flat.Tree, scope adapters.Scope) (flaws []adapters.Flaw) {
	for _, name := range Names() {
		for i := range tree.Items {
			it, check := &tree.Items[i], declared[name].Screen.OnTree
			if check == nil || it.Hidden || it.Inert || it.Foreign || it.Unlisted {
				continue
			}
			flaw := check(tree, it)
			if flaw == nil {
				continue
			}
			flaw.Rule, flaw.Key, flaw.Node, flaw.Count = name, flaw.Other+it.Kind(), tree.Described(i), 1
			flaw.Watched = it.Ref == scope.Watch || slices.Contains(it.Path, scope.Watch)
			if twin := slices.IndexFunc(flaws, func(f adapters.Flaw) bool {
				return f.Rule == name && f.Key == flaw.Key && f.Sentence == flaw.Sentence && f.Excuse == flaw.Excuse
			}); twin < 0 {
				flaws = append(flaws, *flaw)
			} else {
				flaws[twin].Count++
				flaws[twin].Watched = flaws[twin].Watched || flaw.Watched
			}
		}
	}
	return flaws
}

// Flaw is the sighting for what a page check saw.
func (a App) Flaw(flaw adapters.Flaw) finding.Finding {
	subject, r := tree.Label(flaw.Node), Of(flaw.Rule)
	if flaw.Node.Name+flaw.Node.Text == "" {
		parts := strings.Split(flaw.Node.Selector, " > ")
		subject = strings.TrimPrefix(subject+" ", "text ") + strings.Join(parts[max(0, len(parts)-2):], " > ")
	}
	what := subject + " " + flaw.What
	if flaw.Other != "" {
		what += " " + textfmt.Quote(textfmt.Clip(flaw.Other, 60))
	}
	f := r.New(flaw.Key, what, "")
	if f.Element, f.Count = ElementOf(flaw.Node), flaw.Count; f.Visual() {
		f.Where = flaw.Node.Selector
	}
	if f.Clues.Flaw, f.Clues.Excuse = &flaw, flaw.Excuse; flaw.Mild || !a.Owns(flaw.Node.Origin) {
		f.Severity = finding.Low
	}
	if r.Screen.Weigh != nil {
		r.Screen.Weigh(&f, flaw)
	}
	return f
}

// IsBlank reports whether a portrait's node has nothing drawn in it.
func IsBlank(portrait *adapters.Portrait, picture image.Image) bool {
	if picture == nil {
		return false
	}
	b, scale := portrait.Box, float64(picture.Bounds().Dx())/portrait.Width
	box := image.Rect(int(b.X*scale), int(b.Y*scale), int((b.X+b.W)*scale), int((b.Y+b.H)*scale)).Inset(2).Intersect(picture.Bounds())
	darkest, lightest := uint8(255), uint8(0)
	for i := range box.Dx() * box.Dy() {
		grey := color.GrayModel.Convert(picture.At(box.Min.X+i%box.Dx(), box.Min.Y+i/box.Dx())).(color.Gray).Y
		darkest, lightest = min(darkest, grey), max(lightest, grey)
	}
	return !box.Empty() && lightest-darkest < 12
}
