package audit

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is what counts as new ground: the next stage of a page, and not the next page of a series.

const (
	// mostRepeats bounds how often one control is used to go on from stage to stage.
	mostRepeats = 8
	// enoughAlike is how many pages of a series must be built alike for the rest to be taken as such.
	enoughAlike = 4
)

// stageOf tells one stage of a page from another, as a wizard's are: by its headings and its fields.
func stageOf(screen Screen) string {
	var parts []string
	for _, text := range screen.Texts {
		if text.Heading && !text.InRow {
			parts = append(parts, text.Text)
		}
	}
	for _, c := range screen.Controls {
		if (c.Editable || c.Type == "select" || c.Checked != "") && !inRecord.MatchString(c.Kind) {
			parts = append(parts, c.Name)
		}
	}
	return textfmt.Digest(strings.Join(parts, "\n"))
}

// goOn has a button used again if it has led to a new stage and is still there. One that now looks chosen is a tab.
func (a *agenda) goOn(t *task, c adapters.Control, before, after Screen, at *spot) {
	again := task{Key: keyOf(c, after.URL), Control: c, Spot: len(a.Spots), Stage: stageOf(after), Repeats: t.Repeats + 1}
	now, stays := again.on(after)
	was := stageOf(before)
	goesOn := stays && c.Role == "button" && now.Look == c.Look && c.Expanded+c.Pressed == "" && !risky(c) && again.Stage != was
	// A button that leads back to a stage is tried there already.
	seen := again.Key + "\x00" + again.Stage
	if a.Known[again.Key+"\x00"+was] = true; goesOn && again.Repeats <= mostRepeats && !a.Known[seen] && len(a.Tasks) < maxTasks {
		at.Place, at.AfterRisk = a.spotOf(t).Place, a.spotOf(t).AfterRisk
		a.Known[seen], a.Spots, a.Tasks = true, append(a.Spots, at), append(a.Tasks, &again)
	}
}

// series is the pages that one list links to in one folder, such as a blog's posts.
type series struct {
	Links int
	// Builds holds how each of them that has been opened is built.
	Builds []string
}

// seriesOf counts a link among those of its series, and returns the name of that, or "".
func (a *agenda) seriesOf(c adapters.Control) string {
	at := strings.TrimSuffix(urls.RoutePath(c.Address), "/")
	folder := at[:max(0, strings.LastIndex(at, "/"))]
	if !navigates(c) || c.Shared || folder == "" {
		return ""
	}
	key := c.Kind + " " + urls.Stable(folder)
	if a.Series[key] == nil {
		a.Series[key] = &series{}
	}
	a.Series[key].Links++
	return key
}

// opened takes in one of its pages.
func (s *series) opened(screen Screen) {
	if s != nil {
		s.Builds = append(s.Builds, buildOf(screen))
	}
}

// staleness puts a series after all other links once two of its pages have been opened.
func (s *series) staleness() int {
	if s == nil || s.Links <= fewTwins {
		return 0
	}
	return len(s.Builds) / 2
}

// isKnown reports whether enough of a long series has been seen.
func (s *series) isKnown() bool {
	return s.staleness() > 0 && len(s.Builds) >= enoughAlike && len(slices.Compact(slices.Clone(s.Builds[len(s.Builds)-enoughAlike:]))) == 1
}

// translated reports whether most of the app's menus have changed their words at once.
func translated(before, after Screen) bool {
	names, same, changed := map[string]string{}, 0, 0
	for _, c := range before.Controls {
		if c.Shared && c.Name != "" {
			names[c.Selector+urls.Path(c.Address)] = wordsIn(c.Name)
		}
	}
	for _, c := range after.Controls {
		if was, known := names[c.Selector+urls.Path(c.Address)]; known && was == wordsIn(c.Name) {
			same++
		} else if known && navigates(c) {
			changed++
		}
	}
	return changed >= 3 && changed > same
}

// carryOver takes a control for known that has only a new selector, or more text in it, as a dropdown has when it opens.
func (a *agenda) carryOver(before, after Screen) {
	if routeOf(before.URL) != routeOf(after.URL) {
		return
	}
	sameStage := stageOf(before) == stageOf(after)
	for _, was := range before.Controls {
		i := slices.IndexFunc(after.Controls, func(c adapters.Control) bool { return c.Ref == was.Ref })
		if i < 0 || !a.Known[keyOf(was, before.URL)] {
			continue
		}
		now := after.Controls[i]
		grown := now.Role != "button" && (now.Name == "" || was.Name != "" && strings.HasPrefix(now.Name, was.Name))
		if now.Role == was.Role && !navigates(now) && (grown || now.Name == was.Name && sameStage) {
			a.Known[keyOf(now, after.URL)] = true
		}
	}
}
