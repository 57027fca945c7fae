package audit

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/urls"
)

const (
	// Look-alikes are all tried while they are this few: with one name, and with many. Of more, a sample is.
	fewTwins = 8
	fewKin   = 20
	sample   = 4
	// fewPages is how many addresses are opened that differ only in their numbers.
	fewPages = 3
	// maxOptions is how many of a list's options are tried.
	maxOptions = 4
	maxListed  = 30
	maxTasks   = 5000
)

// spot is where some controls were first seen.
type spot struct {
	// Page is its address, Way the short way there, and History all that had been done by then.
	Page         string
	Way, History path
	// Place is where on the map it is, and Content what its lists showed.
	Place, Content string
	// Opener is the control that brought it up by one step that sent nothing, if one did.
	Opener *task
	// AfterRisk is set if a risky step had brought it up, and Wrote if a write had been sent since the fresh start.
	AfterRisk, Wrote bool
}

// ways returns the ways back to it, shortest first.
func (s *spot) ways() []path {
	ways := []path{s.Way}
	for i, p := range slices.Backward(s.Way) {
		if i > 0 && p.Led != "" {
			ways = []path{append(path{opening(p.Led)}, s.Way[i+1:]...), s.Way}
			break
		}
	}
	if len(s.History) > len(s.Way) {
		ways = append(ways, s.History)
	}
	return ways
}

// mayReopen reports whether its opener could bring it back on a screen.
func (s *spot) mayReopen(screen Screen) bool {
	return s.Opener != nil && !s.AfterRisk && urls.RoutePath(s.Page) == urls.RoutePath(screen.URL)
}

// task is one control, and one thing to do with it.
type task struct {
	Key     string
	Control adapters.Control
	Option  string
	// Spot is the index of its spot, and Way that of the first way there that has not failed.
	Spot, Way int

	// Stage, if set, is the stage of a page at which the control is to be used again, and Repeats counts the uses before.
	Stage   string
	Repeats int
	// Series names the long list of links that it is one of, which lead to pages in one folder.
	Series string

	// Interrupted is set once the app's server has stopped during it.
	Done, Retried, Interrupted bool
	// Widened marks a look-alike that has been taken up after all, for a diff's sake.
	Widened bool
	// Left says why it was not tried.
	Left string
	// taken is set while a tab is at it.
	taken bool
}

func (t *task) skip(why string) { t.Left = why }

func (t *task) open() bool { return !t.Done && t.Left == "" && !t.taken }

// on finds the task's control on a screen.
func (t *task) on(screen Screen) (adapters.Control, bool) {
	for _, c := range screen.Controls {
		if (t.Stage == "" || t.Stage == stageOf(screen)) && c.Role == t.Control.Role && !c.Disabled && keyOf(c, screen.URL) == t.Key {
			return c, true
		}
	}
	return adapters.Control{}, false
}

// agenda is the controls that have been seen, and what has become of each.
type agenda struct {
	Spots []*spot
	Tasks []*task
	Known map[string]bool
	// Taken counts the tasks of each family of look-alikes.
	Taken map[string]int
	Pages map[string]bool
	// Kinds counts the tasks of each kind of control that have been begun.
	Kinds map[string]int
	// Leads holds where each link leads, by its name.
	Leads map[string]string
	// Unlisted counts, for each page, the controls that were too many to list.
	Unlisted map[string]int
	Series   map[string]*series
}

func (a *agenda) spotOf(t *task) *spot { return a.Spots[t.Spot] }

// pageOf is an address without a fragment that is only a place on the page.
func pageOf(address string) string {
	page, fragment, _ := strings.Cut(address, "#")
	if strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!") {
		return address
	}
	return page
}

// routeOf is what pages have in common that show different records in the same way.
func routeOf(address string) string { return urls.Stable(pageOf(address)) }

func navigates(c adapters.Control) bool {
	return c.Address != "" && !strings.HasSuffix(c.Address, "#") && !strings.HasPrefix(c.Address, "javascript:")
}

var (
	classes   = regexp.MustCompile(`\.[\w-]+`)
	lastPlace = regexp.MustCompile(`:nth-child\(\d+\)$`)
)

// wordsIn is a name without its numbers, such as the count that a chosen filter shows.
func wordsIn(name string) string {
	return strings.Join(strings.FieldsFunc(urls.Stable(name), func(r rune) bool { return strings.ContainsRune("#() ", r) }), " ")
}

// keyOf tells a control from all others, on any visit to its page.
func keyOf(c adapters.Control, address string) string {
	if navigates(c) && strings.HasPrefix(c.Href, "#") && pageOf(c.Address) == pageOf(address) {
		return urls.Path(address) + c.Href
	} else if navigates(c) {
		return c.Address
	}
	key := c.Role + " " + wordsIn(c.Name) + " " + classes.ReplaceAllString(c.Selector, "")
	// A selector says which of its siblings it is only while no class does, and its name tells that anyway.
	if c.Unlike {
		key = lastPlace.ReplaceAllString(key, "")
	}
	if !c.Shared {
		key += " " + routeOf(address)
	}
	return key
}

// buildOf lists the kinds of control on a screen, and its chosen tabs.
func buildOf(screen Screen) string {
	kinds := map[string]bool{}
	for _, c := range screen.Controls {
		if kinds[c.Kind] = true; c.Role == "tab" && c.Selected {
			kinds[urls.Stable(c.Name)] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(kinds)), " ")
}

// screenID is the same for a screen whatever data it shows.
func screenID(screen Screen) string { return routeOf(screen.URL) + buildOf(screen) }

// families names the sets of look-alikes that a control is in, each with how many of them are few.
func families(c adapters.Control, address string) map[string]int {
	if u, err := url.Parse(c.Address); err == nil && navigates(c) {
		if pageOf(c.Address) == pageOf(address) {
			return map[string]int{"places " + routeOf(address) + c.Kind: fewKin}
		}
		// Each column's header sorts by code or data of its own.
		if c.Heads && urls.RoutePath(c.Address) == urls.RoutePath(address) {
			return map[string]int{"heads " + routeOf(address) + c.Name: 2}
		}
		return map[string]int{"pages " + routeOf(c.Address) + strings.Join(slices.Sorted(maps.Keys(u.Query())), "&"): fewPages}
	}
	kin := routeOf(address) + c.Role + c.Kind
	if c.Editable || c.Type == "select" {
		return map[string]int{kin + urls.Stable(c.Name): fewTwins}
	}
	return map[string]int{kin: fewKin, kin + "\x00" + urls.Stable(c.Name): fewTwins}
}

// add puts a screen's new controls on the agenda.
func (a *agenda) add(s tab, screen Screen, at *spot) {
	a.Pages[pageOf(screen.URL)] = true
	var fresh []adapters.Control
	sizes, places := map[string]int{}, map[string]int{}
	for _, c := range screen.Controls {
		if page := pageOf(screen.URL); c.Unlisted > a.Unlisted[page] {
			a.Unlisted[page] = c.Unlisted
		}
		if navigates(c) && len(a.Leads) < maxTasks {
			a.Leads[c.Name] = pageOf(c.Address)
		}
		// A generated menu often gives the entry of the page in hand the address "#".
		if c.Href == "#" && a.Leads[c.Name] == pageOf(screen.URL) {
			continue
		}
		if key := keyOf(c, screen.URL); !a.Known[key] && usable(c) && len(a.Tasks)+len(fresh) < maxTasks {
			a.Known[key], fresh = true, append(fresh, c)
			for family := range families(c, screen.URL) {
				sizes[family]++
			}
		}
	}
	if len(fresh) > 0 {
		a.Spots = append(a.Spots, at)
	}
	for _, c := range fresh {
		t := task{Key: keyOf(c, screen.URL), Control: c, Spot: len(a.Spots) - 1, Left: whyNot(s, c, at.AfterRisk), Series: a.seriesOf(c)}
		kin := families(c, screen.URL)
		for family, few := range kin {
			place, size := places[family], sizes[family]
			places[family]++
			// The first, the last and some between.
			sampled := size <= few || place == size-1 || place%((size+min(sample, few)-2)/(min(sample, few)-1)) == 0
			if t.Left == "" && (!sampled || a.Taken[family] >= few) {
				t.Left = lookAlike
			}
		}
		for family := range kin {
			if t.Left == "" {
				a.Taken[family]++
			}
		}
		for _, t.Option = range optionsOf(c, t.Left == "") {
			a.Tasks = append(a.Tasks, new(t))
		}
	}
}

// usable reports whether there is anything to try on a control as it is now.
func usable(c adapters.Control) bool {
	return !c.Disabled && !c.ReadOnly && (c.Role != "radio" || c.Checked != "true") && (c.Role != "tab" || !c.Selected)
}

func optionsOf(c adapters.Control, all bool) []string {
	options := slices.DeleteFunc(slices.Clone(c.Options), func(o string) bool { return o == c.Value || o == "" })
	switch {
	case len(options) == 0:
		return []string{""}
	case !all:
		return options[:1]
	case len(options) > maxOptions:
		return append(options[:maxOptions-1], options[len(options)-1])
	}
	return options
}
