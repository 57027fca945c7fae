package session

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// flow is the steps since a fresh start.
type flow struct {
	steps []string
	// cut is set once they were too many, and those before the last open were dropped.
	cut      bool
	lastVerb string
}

// FlowLength counts the steps since a fresh start.
func (t *Tab) FlowLength() int { return len(t.flow.steps) }

// repro returns the steps from a fresh start to here, or nil if they are too many.
func (t *Tab) repro(more ...string) []string {
	if len(t.flow.steps) >= maxRepro {
		return nil
	}
	return append(slices.Clip(t.flow.steps), more...)
}

// Fingerprint tells the state that the app is in from any other that a user could tell it from.
func (t *Tab) Fingerprint(ctx context.Context) string {
	page, err := t.Read(ctx)
	if err != nil || page.Dialog != nil {
		return ""
	}
	sum := sha256.New()
	for _, n := range page.Nodes {
		_, _ = fmt.Fprintln(sum, n.Role, n.Name, n.Text, n.Value, n.Checked, n.Pressed, n.Expanded, n.Selected, n.Disabled)
	}
	return fmt.Sprintf("%s %x", urls.RoutePath(page.URL), sum.Sum(nil)[:6])
}

// Outline is as Fingerprint, and is the same whatever the page's texts say, such as how long ago something was.
func (t *Tab) Outline(ctx context.Context) string {
	page, err := t.Read(ctx)
	if err != nil || page.Dialog != nil {
		return ""
	}
	var parts []string
	for _, n := range page.Nodes {
		if parts = append(parts, n.Role); n.Control {
			parts = append(parts, urls.Stable(n.Name), fmt.Sprint(n.Disabled))
		}
	}
	return urls.RoutePath(page.URL) + " " + textfmt.Digest(strings.Join(parts, "\n"))
}
