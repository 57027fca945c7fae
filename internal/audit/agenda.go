package audit

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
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

// task is one control, and one thing to do with it.
type task struct {
	key     string
	control adapters.Control
	option  string
	// page is where it was seen, way the short way there, and history all that had been done by then.
	page         string
	way, history path
	// round is the survey in which it was first seen, and content what the lists showed then.
	content string
	// place is where on the map it was seen.
	place     string
	round     int
	afterRisk bool

	// stage, if set, is the stage of a page at which the control is to be used again, and repeats counts the uses before.
	stage   string
	repeats int
	// series is shared by the links of a long list that lead to pages in one folder.
	series *series

	// interrupted is set once the app's server has stopped during it.
	done, retried, interrupted bool
	// left says why it was not tried.
	left string
}

func (t *task) skip(why string) { t.left = why }

func (t *task) open() bool { return !t.done && t.left == "" }

// on finds the task's control on a screen.
func (t *task) on(screen Screen) (adapters.Control, bool) {
	for _, c := range screen.Controls {
		if (t.stage == "" || t.stage == stageOf(screen)) && c.Role == t.control.Role && !c.Disabled && keyOf(c, screen.URL) == t.key {
			return c, true
		}
	}
	return adapters.Control{}, false
}

// ways returns the ways back to the task's control, shortest first.
func (t *task) ways() []path {
	ways := []path{t.way}
	if direct := (path{opening(t.page)}); len(t.way) > 1 && t.way[len(t.way)-1].Link != nil {
		ways = []path{direct, t.way}
	}
	if len(t.history) > len(t.way) {
		ways = append(ways, t.history)
	}
	return ways
}

// agenda is the controls that have been seen, and what has become of each.
type agenda struct {
	s     tab
	tasks []*task
	known map[string]bool
	// taken counts the tasks of each family of look-alikes.
	taken map[string]int
	pages map[string]bool
	// leads holds where each link leads, by its name.
	leads map[string]string
	// unlisted counts, for each page, the controls that were too many to list.
	unlisted map[string]int
	series   map[string]*series
	round    int
}

func newAgenda(s tab) agenda {
	return agenda{s: s, known: map[string]bool{}, taken: map[string]int{}, pages: map[string]bool{}, leads: map[string]string{}, unlisted: map[string]int{}, series: map[string]*series{}}
}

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

var classes = regexp.MustCompile(`\.[\w-]+`)

// keyOf tells a control from all others, on any visit to its page.
func keyOf(c adapters.Control, address string) string {
	if navigates(c) {
		return c.Address
	}
	key := c.Role + " " + urls.Stable(c.Name) + " " + classes.ReplaceAllString(c.Selector, "")
	if !c.Shared {
		key += " " + routeOf(address)
	}
	return key
}

// screenID is the same for a screen whatever data it shows.
func screenID(screen Screen) string {
	kinds := map[string]bool{}
	for _, c := range screen.Controls {
		if kinds[c.Kind] = true; c.Role == "tab" && c.Selected {
			kinds[urls.Stable(c.Name)] = true
		}
	}
	return routeOf(screen.URL) + strings.Join(slices.Sorted(maps.Keys(kinds)), " ")
}

// families names the sets of look-alikes that a control is in, each with how many of them are few.
func families(c adapters.Control, address string) map[string]int {
	if u, err := url.Parse(c.Address); err == nil && navigates(c) {
		if pageOf(c.Address) == pageOf(address) {
			return map[string]int{"places " + routeOf(address) + c.Kind: fewKin}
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
func (a *agenda) add(screen Screen, way, history path, afterRisk bool) {
	a.round++
	a.pages[pageOf(screen.URL)] = true
	var fresh []adapters.Control
	sizes, places := map[string]int{}, map[string]int{}
	for _, c := range screen.Controls {
		if page := pageOf(screen.URL); c.Unlisted > a.unlisted[page] {
			a.unlisted[page] = c.Unlisted
		}
		if navigates(c) && len(a.leads) < maxTasks {
			a.leads[c.Name] = pageOf(c.Address)
		}
		// A generated menu often gives the entry of the page in hand the address "#".
		if c.Href == "#" && a.leads[c.Name] == pageOf(screen.URL) {
			continue
		}
		if key := keyOf(c, screen.URL); !a.known[key] && usable(c) && len(a.tasks)+len(fresh) < maxTasks {
			a.known[key], fresh = true, append(fresh, c)
			for family := range families(c, screen.URL) {
				sizes[family]++
			}
		}
	}
	content := textfmt.Digest(screen.Content())
	for _, c := range fresh {
		t := task{key: keyOf(c, screen.URL), control: c, page: screen.URL, way: way, history: history, round: a.round, content: content, place: placeOf(screen), afterRisk: afterRisk}
		t.left, t.series = whyNot(a.s, c, afterRisk), a.seriesOf(c)
		kin := families(c, screen.URL)
		for family, few := range kin {
			place, size := places[family], sizes[family]
			places[family]++
			// The first, the last and some between.
			sampled := size <= few || place == size-1 || place%((size+min(sample, few)-2)/(min(sample, few)-1)) == 0
			if t.left == "" && (!sampled || a.taken[family] >= few) {
				t.left = lookAlike
			}
		}
		for family := range kin {
			if t.left == "" {
				a.taken[family]++
			}
		}
		for _, t.option = range optionsOf(c, t.left == "") {
			a.tasks = append(a.tasks, new(t))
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

// leaves is the rank of a link to another page.
const leaves = 4

// rank orders what is on one screen: last come what hides other controls, and then what leaves the page.
func rank(t *task) int {
	switch c := t.control; {
	case navigates(c) && pageOf(c.Address) != pageOf(t.page):
		return leaves
	case risky(c):
		return 3
	case dismisses(c):
		return 2
	case searches(c):
		return 1
	}
	return 0
}

// next picks a task: one on the screen if there is one, newest first, so that what a step brings up is tried while it
// is there. With leaving set, the screen is of use only for what a risky step brought up.
func (a *agenda) next(screen Screen, leaving bool) *task {
	here := map[string]bool{}
	for _, c := range screen.Controls {
		here[keyOf(c, screen.URL)] = !c.Disabled
	}
	most := cmp.Or(a.s.Settings.Audit.MaxPages, usualPages)
	var best *task
	var bestScore []int
	for _, t := range a.tasks {
		leaves := rank(t) == leaves
		if t.open() && leaves && len(a.pages) >= most && !a.pages[pageOf(t.control.Address)] {
			t.skip(fmt.Sprintf("past the budget of %d pages (audit.maxPages)", most))
		}
		if t.open() && t.series.isKnown() {
			t.skip(lookAlike)
		}
		if !t.open() {
			continue
		}
		// All of a page is tried before any link is followed, and links are followed in the order found.
		score := []int{1, t.round}
		switch visible := here[t.key] && (!leaving || t.afterRisk); {
		case visible && !leaves:
			score = []int{0, rank(t) / 3, -t.round, rank(t)}
		case leaves:
			unseen := 1
			if visible {
				unseen = 0
			}
			// A link that only changes the query sorts, filters or turns this page.
			elsewhere := 1
			if urls.RoutePath(t.control.Address) == urls.RoutePath(t.page) {
				elsewhere = 0
			}
			score = []int{2, t.series.staleness(), t.round, elsewhere, unseen}
		}
		if best == nil || slices.Compare(score, bestScore) < 0 {
			best, bestScore = t, score
		}
	}
	return best
}
