package session

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/urls"
)

// marks lists the steps of the flow, from 0, that the audit took with care, so that a verification can take the same.
type marks struct{ risky, madeUp, credentials []int }

func upTo(marked []int, count int) []int {
	return slices.DeleteFunc(slices.Clone(marked), func(i int) bool { return i >= count })
}

// repro returns the steps from a fresh start to here, or nil if they are too many.
func (s *Session) repro(more ...string) []string {
	if len(s.flow) >= maxRepro {
		return nil
	}
	return append(slices.Clip(s.flow), more...)
}

// screen tells the state that the app is in from any other that a user could tell it from.
func (s *Session) screen(ctx context.Context) string {
	page, err := s.read(ctx)
	if err != nil || page.Dialog != nil {
		return ""
	}
	sum := sha256.New()
	for _, n := range page.Nodes {
		_, _ = fmt.Fprintln(sum, n.Role, n.Name, n.Text, n.Value, n.Checked, n.Pressed, n.Expanded, n.Selected, n.Disabled)
	}
	return fmt.Sprintf("%s %x", urls.RoutePath(page.URL), sum.Sum(nil)[:6])
}

// strolls reports whether the step only moved about in the app, and left nothing in it changed.
func (m *move) strolls() bool {
	sent, _ := m.book.Since(m.lastAction)
	if slices.ContainsFunc(sent, func(x adapters.Exchange) bool {
		return writes.Is(adapters.Request{Method: x.Method, Body: x.RequestBody})
	}) || m.watch.happened().fault != "" {
		return false
	}
	if n := m.node; m.step.Verb == "click" && n != nil {
		return n.Role == "link" || n.Role == "tab" || n.Expanded != ""
	}
	return slices.Contains([]string{"open", "back", "forward", "scroll", "hover"}, m.step.Verb)
}
