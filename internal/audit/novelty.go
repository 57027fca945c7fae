package audit

import (
	"maps"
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
func (a *agenda) goOn(t *task, c adapters.Control, before, after Screen, way, history path) {
	again := task{key: keyOf(c, after.URL), control: c, page: after.URL, place: t.place, way: way, history: history, round: a.round, stage: stageOf(after), repeats: t.repeats + 1, afterRisk: t.afterRisk}
	now, stays := again.on(after)
	was := stageOf(before)
	goesOn := stays && c.Role == "button" && now.Look == c.Look && c.Expanded+c.Pressed == "" && !risky(c) && again.stage != was
	// A button that leads back to a stage is tried there already.
	seen := again.key + "\x00" + again.stage
	if a.known[again.key+"\x00"+was] = true; goesOn && again.repeats <= mostRepeats && !a.known[seen] && len(a.tasks) < maxTasks {
		a.known[seen], again.content = true, textfmt.Digest(after.Content())
		a.tasks = append(a.tasks, &again)
	}
}

// series is the pages that one list links to in one folder, such as a blog's posts.
type series struct {
	links int
	// builds holds how each of them that has been opened is built.
	builds []string
}

func (a *agenda) seriesOf(c adapters.Control) *series {
	at := strings.TrimSuffix(urls.RoutePath(c.Address), "/")
	folder := at[:max(0, strings.LastIndex(at, "/"))]
	if !navigates(c) || c.Shared || folder == "" {
		return nil
	}
	key := c.Kind + " " + urls.Stable(folder)
	if a.series[key] == nil {
		a.series[key] = &series{}
	}
	a.series[key].links++
	return a.series[key]
}

// opened takes in one of its pages.
func (s *series) opened(screen Screen) {
	if s == nil {
		return
	}
	kinds := map[string]bool{}
	for _, c := range screen.Controls {
		kinds[c.Kind] = true
	}
	s.builds = append(s.builds, strings.Join(slices.Sorted(maps.Keys(kinds)), " "))
}

// staleness puts a series after all other links once two of its pages have been opened.
func (s *series) staleness() int {
	if s == nil || s.links <= fewTwins {
		return 0
	}
	return len(s.builds) / 2
}

// isKnown reports whether enough of a long series has been seen.
func (s *series) isKnown() bool {
	return s.staleness() > 0 && len(s.builds) >= enoughAlike && len(slices.Compact(slices.Clone(s.builds[len(s.builds)-enoughAlike:]))) == 1
}
