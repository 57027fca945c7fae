package finding

import "slices"

// What becomes of a write in an audit.
const (
	Held = "held"
	Sent = "sent"
	// OnLoad is one that a page or a login sends for any visitor, and that a read-only audit lets pass.
	OnLoad = "on_load"
)

// Write is a request or a socket message that may change the app's data.
type Write struct {
	Request string `json:"request"`
	// Step is the last that had begun, and Action is its text.
	Step   int    `json:"step"`
	Action string `json:"action,omitempty"`
	Count  int    `json:"count"`
	// Fate and OnLink, which marks the following of a link, are only in the journal.
	Fate   string `json:"fate,omitempty"`
	OnLink bool   `json:"onLink,omitempty"`
}

// Writes is what became of an audit's writes.
type Writes struct {
	Sent   []Write `json:"sent"`
	Held   []Write `json:"held"`
	OnLoad []Write `json:"on_load,omitempty"`
}

// SortWrites puts a journal's writes into their lists, with the repeats of one step counted.
func SortWrites(all []Write) *Writes {
	sorted := &Writes{Sent: []Write{}, Held: []Write{}}
	lists := map[string]*[]Write{Sent: &sorted.Sent, Held: &sorted.Held, OnLoad: &sorted.OnLoad}
	places, loaded := map[Write]int{}, map[string]bool{}
	for _, w := range all {
		list := lists[w.Fate]
		if loaded[w.Request] = loaded[w.Request] || w.Fate == OnLoad; list == nil {
			continue
		}
		if _, listed := places[w]; !listed {
			places[w], *list = len(*list), append(*list, Write{Request: w.Request, Step: w.Step, Action: w.Action, OnLink: w.OnLink && w.Fate == Held})
		}
		(*list)[places[w]].Count++
	}
	// What was held as a link's page loaded went untested only if no visit of its own sent it.
	sorted.Held = slices.DeleteFunc(sorted.Held, func(w Write) bool { return w.OnLink && loaded[w.Request] })
	for i := range sorted.Held {
		sorted.Held[i].OnLink = false
	}
	return sorted
}

// Requests returns the different requests of a list, in order.
func Requests(list []Write) (requests []string) {
	seen := map[string]bool{}
	for _, w := range list {
		if !seen[w.Request] {
			seen[w.Request], requests = true, append(requests, w.Request)
		}
	}
	return requests
}

// Total counts the writes of a list.
func Total(list []Write) (total int) {
	for _, w := range list {
		total += w.Count
	}
	return total
}
