// Package rules holds the rules: each turns something that was seen into a finding, or declines to. One file to a rule.
package rules

import (
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// App tells the app's own addresses from a third party's.
type App struct {
	Origin  string
	Allowed urls.Origins
}

// Owns reports whether an address is the app's: on an allowed origin, on the app's site, or on this machine.
func (a App) Owns(address string) bool {
	origin := urls.Origin(address)
	if strings.Contains(origin, "-extension:") {
		return false
	}
	return origin == "" || !strings.HasPrefix(origin, "http") || a.Allowed.Allows(origin) || urls.IsLoopback(origin) || urls.SameSite(origin, a.Origin)
}

// Serves reports whether a request is for the app's own backend. One that the app signs in to is, whoever hosts it.
func (a App) Serves(address string, headers map[string]string) bool {
	return a.Owns(address) || adapters.Header(headers, "authorization") != "" || adapters.Header(headers, "apikey") != ""
}

// ElementOf names a node in a finding.
func ElementOf(n adapters.Node) *finding.Element {
	name := n.Name
	if name == "" {
		name = n.Text
	}
	return &finding.Element{Role: n.Role, Name: textfmt.Clip(name, 120), Selector: n.Selector, Node: &n}
}

func (a App) trace(stack []adapters.Location) string {
	var lines []string
	for _, l := range stack[:min(len(stack), 6)] {
		lines = append(lines, "at "+logbook.Place(l, a.Origin))
	}
	return strings.Join(lines, "\n")
}
