package expect

import (
	"net/url"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// IsAt reports whether a step's path is all of a request's address or path.
func IsAt(address, path string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Path == path || address == path)
}

// IsUnder reports whether a step's path is a part of a request's address. One that begins with a slash is whole segments.
func IsUnder(address, path string) bool {
	u, err := url.Parse(address)
	whole := !strings.HasPrefix(path, "/") || strings.Contains(path, "?") || err == nil && strings.Contains(u.Path+"/", strings.TrimSuffix(path, "/")+"/")
	return err == nil && whole && urlHas(address, path)
}

func (w World) request(c *steps.Cond) Result {
	matching := func(test func(address string) bool) []adapters.Exchange {
		return slices.DeleteFunc(slices.Clone(w.Requests), func(x adapters.Exchange) bool { return x.Method != c.Method || !test(x.URL) })
	}
	// Exact first: a 200 from /cart/suggestions must not cover for a 500 from /cart.
	found := matching(func(address string) bool { return IsAt(address, c.Text) })
	if len(found) == 0 {
		found = matching(func(address string) bool { return IsUnder(address, c.Text) })
	}
	if c.Kind == steps.CondSent {
		return Result{Held: len(found) == c.Number, Saw: "it was sent " + textfmt.Count(len(found), "time")}
	}
	var r Result
	var others []string
	for _, x := range found {
		if x.Status == c.Number {
			r.Requests = append(r.Requests, x)
		}
	}
	if r.Held = len(r.Requests) > 0; len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(w.Requests), logbook.IsAsset)
		r.Saw = "no such request was sent"
	}
	for _, x := range found[:min(5, len(found))] {
		others = append(others, logbook.Outline(x, ""))
	}
	if len(others) > 0 {
		r.Saw = strings.TrimPrefix(r.Saw+"; saw "+strings.Join(others, ", "), "; ")
	}
	return r
}
