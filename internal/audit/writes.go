package audit

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is what held writes mean for an audit: which steps must never be sent, and when too little is left to judge.

// sharedChannel is how many controls must write to one address before that is taken to be how the app does everything.
const sharedChannel = 3

var inRecord = regexp.MustCompile(`(^|>)(li|tr|td|article)[.#]`)

// stalls counts the controls that were pressed, by whether all that came of them was a held write.
type stalls struct {
	Worked, Held int
	// ByChannel holds, for each address that the latter wrote to, those of them that may as well have been reading.
	ByChannel map[string]map[string]bool
	// Fed is set if a page showed what had come by a socket, or by a request that counts as a write.
	Fed bool
}

func (s *stalls) note(c adapters.Control, held []string, effect bool) {
	switch {
	case len(held) > 0:
		s.Held++
		// The rows of a list each have the same button, and a switch is there to save something.
		name := c.Name
		if c.Submits || inRecord.MatchString(c.Kind) {
			name = ""
		}
		for _, channel := range held {
			if s.ByChannel[channel] == nil {
				s.ByChannel[channel] = map[string]bool{}
			}
			if c.Checked == "" && c.Pressed == "" && (strings.HasPrefix(channel, "POST ") || strings.HasPrefix(channel, "WS ")) {
				s.ByChannel[channel][c.Kind+name] = true
			}
		}
	case effect && !c.Editable:
		s.Worked++
	}
}

// blind says why an audit that held these writes has not seen the app work, or returns "". A page with a few buttons
// that save is not such an app: one is that reads by the same means as it writes.
func (s *stalls) blind() string {
	socket, shared := false, false
	for channel, controls := range s.ByChannel {
		socket, shared = socket || strings.HasPrefix(channel, "WS "), shared || len(controls) >= sharedChannel
	}
	means := "by requests that count as writes"
	if socket {
		means = "over a socket"
	}
	readsSo := shared || socket && s.Fed || s.Held > 1 && (socket || s.Fed)
	if s.Held <= s.Worked || !readsSo {
		return ""
	}
	return fmt.Sprintf("the app works %s, so %d of the %s that responded could not be tested", means, s.Held, textfmt.Count(s.Held+s.Worked, "control"))
}

const (
	cannotHold = "not pressed, since this target's writes cannot be held back"
	needsLeave = "this target's writes cannot be held back, so only its first screen was checked. To have its controls pressed, " +
		"on data that you can lose, add --writes (over MCP, writes: true)"
)

// nearCredentials reports whether a control is, or may send, a field by which the user signs in.
func nearCredentials(s tab, c adapters.Control, screen Screen) bool {
	persona, _ := s.Settings.Persona(s.Spec.As)
	if !s.KeepsState() {
		return false
	}
	fields := slices.DeleteFunc(slices.Clone(screen.Controls), func(field adapters.Control) bool {
		return !field.Editable || field.Ref != c.Ref && !slices.Contains(c.Fields, field.Ref)
	})
	// A form that asks for nothing but an address may be the one that changes the user's own.
	if len(fields) == 1 && slices.ContainsFunc(persona.Names(), redact.IsEmail) && redact.IsEmail(plausible(fields[0], false)) {
		return true
	}
	return slices.ContainsFunc(fields, func(field adapters.Control) bool {
		return field.Type == "password" || slices.ContainsFunc(persona.Names(), func(name string) bool { return strings.EqualFold(name, field.Value) })
	})
}

var longWord = regexp.MustCompile(`\pL{4,}`)

// fedByWrites reports whether the page in hand shows what came by a socket, or in answer to something that counts as a write.
func (t tab) fedByWrites() (fed bool) {
	_ = t.Exclusively(func(ctx context.Context) error {
		requests, messages := t.Book.Since(0)
		var answers []string
		for _, x := range requests {
			if x.Tag == "" && t.App.Owns(x.URL) && writes.Is(adapters.Request{Method: x.Method, Body: x.RequestBody}) {
				answers = append(answers, x.ResponseBody)
			}
		}
		for _, m := range messages {
			if m.Kind == "received" {
				answers = append(answers, m.Data)
			}
		}
		if len(answers) == 0 {
			return nil
		}
		page, err := t.Read(ctx)
		if err != nil {
			return err
		}
		// A key says nothing of what the page shows.
		values := jsonKey.ReplaceAllString(strings.Join(answers, " "), "")
		fed = slices.ContainsFunc(page.Nodes, func(n adapters.Node) bool {
			text := strings.TrimSpace(cmp.Or(n.Text, n.Name))
			return slices.ContainsFunc(longWord.FindAllString(text, 5), func(word string) bool { return strings.Contains(values, word) })
		})
		return nil
	})
	return fed
}

var jsonKey = regexp.MustCompile(`"[\w-]+"\s*:`)
