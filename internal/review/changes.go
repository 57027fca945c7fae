package review

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/review/screens"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is what is reported of the screens.

const (
	mostChanges  = 40
	mostElements = 12
)

// report puts the changes on the result: first what is gone, then what differs, then what is new.
func (c *comparison) report(outOfTime bool) {
	var differing []*screens.Difference
	var added []*screens.Shot
	left := map[string][]string{}
	for _, way := range c.ways {
		key := screens.Key(way)
		was, now, d := c.base.shots[key], c.head.shots[key], c.differences[key]
		switch why := c.uncompared(key, outOfTime); {
		case why != "":
			left[why] = append(left[why], nameOf(way, ""))
			continue
		case was == nil && now == nil:
			continue
		case now == nil:
			c.stepFails(was, c.head.failures[key])
		case was == nil, was.Status != 0 && now.Status == 0:
			added = append(added, now)
		case was.Status == 0 && now.Status != 0:
			c.add(now, was, now, fmt.Sprintf("%s is gone: it now answers %d", nameOf(way, now.URL), now.Status))
		case d != nil:
			differing = append(differing, d)
		}
		c.result.Base.Screens++
	}
	for _, change := range screens.Group(differing) {
		c.differs(change)
	}
	for _, s := range added {
		c.add(s, nil, s, nameOf(s.Way, s.URL)+" is new")
	}
	for _, why := range slices.Sorted(maps.Keys(left)) {
		c.note("%s went uncompared, as %s; the first is %s", textfmt.Count(len(left[why]), "screen"), why, left[why][0])
	}
}

// uncompared says why nothing can be said of a screen, or returns "".
func (c *comparison) uncompared(key string, outOfTime bool) string {
	const noTime = "the time ran out (timeout)"
	was, now := c.base.shots[key], c.head.shots[key]
	if was != nil && now != nil {
		// A difference that no second load has borne out may be noise.
		if c.differences[key] != nil && !now.Live && c.head.loads[key] < 2 {
			return map[bool]string{true: noTime, false: "it could not be loaded a second time"}[outOfTime]
		}
		return ""
	}
	for _, v := range []*version{c.head, c.base} {
		switch f := v.failures[key]; {
		case v.shots[key] != nil, f != nil && f.step > 0 && f.times > 1:
		// An audit lists the writes that it has held.
		case f != nil && errors.Is(f.err, audit.ErrWrites) && was == nil && now == nil && c.Spec.Mode == run.Audit:
			return ""
		case f != nil && errors.Is(f.err, audit.ErrWrites):
			return "the way there sends a write"
		case outOfTime:
			return noTime
		case f != nil:
			return "it could not be taken (" + f.err.Error() + ")"
		case v.app != nil:
			return "only one of the two apps got that far"
		case now != nil && !c.isNewPage(now):
			return "the baseline does not have it"
		}
	}
	return ""
}

// isNewPage reports whether a screen is of a page that an earlier audit of the whole app never met.
func (c *comparison) isNewPage(s *screens.Shot) bool {
	doc := c.base.doc
	return doc.Mode == string(run.Audit) && doc.Diff == nil && doc.Coverage != nil && len(s.Way) == 1 && !slices.ContainsFunc(doc.Coverage.Map, func(p finding.Place) bool {
		return urls.Stable(urls.RoutePath(urls.Resolve(c.Start, moved(p.URL, doc.URL, c.Start)))) == urls.Stable(urls.RoutePath(s.URL))
	})
}

// refs mean nothing outside the browser that gave them.
var refs = regexp.MustCompile(` \[ref=e\d+\]`)

// stepFails reports a screen of the base's that can no longer be reached. Those behind the same step are one change.
func (c *comparison) stepFails(was *screens.Shot, f *failure) {
	way := was.Way[:f.step]
	if i := slices.IndexFunc(c.result.Changes, func(known finding.Change) bool { return slices.Equal(known.Steps, way) }); i >= 0 {
		c.result.Changes[i].Also = append(c.result.Changes[i].Also, nameOf(was.Way, was.URL))
		return
	}
	at := *was
	if at.Way = way; f.shot != nil {
		at.URL = f.shot.URL
	}
	c.add(&at, was, f.shot, fmt.Sprintf("The step %s worked on the base, and now fails: %s", way[f.step-1], refs.ReplaceAllString(f.err.Error(), "")))
}

func (c *comparison) differs(change screens.Change) {
	d := change.Screens[0]
	summary := change.Edits[0].String()
	if more := len(change.Edits) - 1; more > 0 {
		summary += ". It comes with " + textfmt.Count(more, "more difference")
	}
	added := c.add(d.Now, d.Was, d.Now, summary)
	for _, e := range change.Edits[:min(len(change.Edits), mostElements)] {
		added.Elements = append(added.Elements, finding.ChangedElement{Role: e.Feature.Role, Name: e.Label(), What: textfmt.Line(e.String()), Source: c.sources[sourceKey(e)]})
	}
	for _, other := range change.Screens[1:] {
		added.Also = append(added.Also, nameOf(other.Now.Way, other.Now.URL))
	}
}

// add adds a change of a screen, with the pictures that there are of it, and returns it.
func (c *comparison) add(of, was, now *screens.Shot, summary string) *finding.Change {
	change := finding.Change{URL: of.URL, Steps: of.Way, Summary: textfmt.Clip(textfmt.Line(c.Secrets.Known(summary)), 500) + ".", Elements: []finding.ChangedElement{}}
	if len(c.result.Changes) == mostChanges {
		c.note("Only the first %d changes are listed", mostChanges)
		return &change
	}
	put := func(name string, picture []byte) string {
		key := fmt.Sprintf("%s/%02d-%s.png", evidence.Changes, len(c.result.Changes)+1, name)
		if picture == nil || c.Folder.Put(key, picture) != nil {
			return ""
		}
		return key
	}
	switch {
	case was == nil:
		change.After = put("after", now.Picture)
	case now == nil:
		change.Before = put("before", was.Picture)
	default:
		before, after, diff := screens.Pictures(was, now)
		change.Before, change.After, change.Diff = put("before", before), put("after", after), put("diff", diff)
	}
	c.result.Changes = append(c.result.Changes, change)
	return &c.result.Changes[len(c.result.Changes)-1]
}
