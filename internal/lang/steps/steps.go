// Package steps is the step language: the lines that callers, models, criteria, repros and flows all speak.
package steps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// Limits on one script.
const (
	MaxFileLines = 5000
	MaxActLines  = 50
)

// Step is one parsed line.
type Step struct {
	Line   int
	Verb   string
	Target *Locator
	To     *Locator // where drag drops
	// Option is the verb's keyword: a direction, accept or dismiss, local or session, console or network.
	Option string
	// Key names a cookie, a storage entry, a CDP method or a mock's HTTP method. Path is a mock's, or the file that is saved.
	Key, Path string
	// Value is the verb's text: a URL, keys, an option, a path, a script, a window's title, what to type.
	Value Value
	// Number is a window's number, or a mock's status.
	Number        int
	Width, Height int
	Cond          *Cond
	Pause         time.Duration
	// Skip is how far a clock step moves the clock on, if it names no time.
	Skip time.Duration
	// Held are the keys that are down during a pointer verb.
	Held []string
	// Within is the limit that a wait for a condition names, if it does.
	Within time.Duration
}

// Value is text in which some parts may stand for secrets.
type Value []Part

// Part is literal text or, with Secret set, the name of a secret.
type Part struct {
	Text   string
	Secret bool
}

// Literal is a Value with no secret in it.
func Literal(s string) Value { return Value{{Text: s}} }

// Text returns the value with its placeholders as they were written.
func (v Value) Text() string {
	var b strings.Builder
	for _, p := range v {
		if p.Secret {
			b.WriteString("{{" + p.Text + "}}")
		} else {
			b.WriteString(p.Text)
		}
	}
	return b.String()
}

// HasSecret reports whether any part stands for a secret.
func (v Value) HasSecret() bool {
	for _, p := range v {
		if p.Secret {
			return true
		}
	}
	return false
}

func (v Value) quoted() string {
	var b strings.Builder
	for i, p := range v {
		if p.Secret {
			b.WriteString("{{" + p.Text + "}}")
			continue
		}
		q := textfmt.Quote(p.Text)
		q = q[1 : len(q)-1]
		if i+1 < len(v) && strings.HasSuffix(q, "{") {
			q = q[:len(q)-1] + `\{`
		}
		b.WriteString(q)
	}
	return `"` + b.String() + `"`
}

// Locator picks an element. One of Ref, CSS, TestID and At is set, or else Role, Name or both.
type Locator struct {
	Ref    int
	Role   string
	Name   string
	CSS    string
	TestID string
	At     *Point
	Nth    int
	In     *Locator
}

// Point is a position in the viewport.
type Point struct{ X, Y int }

func (l Locator) String() string {
	var words []string
	switch {
	case l.Ref != 0:
		words = append(words, "e"+strconv.Itoa(l.Ref))
	case l.CSS != "":
		words = append(words, "css="+word(l.CSS))
	case l.TestID != "":
		words = append(words, "testid="+word(l.TestID))
	case l.At != nil:
		words = append(words, fmt.Sprintf("at=%d,%d", l.At.X, l.At.Y))
	default:
		if l.Role != "" {
			words = append(words, l.Role)
		}
		if l.Name != "" {
			words = append(words, textfmt.Quote(l.Name))
		}
	}
	if l.Nth > 0 {
		words = append(words, "nth="+strconv.Itoa(l.Nth))
	}
	if l.In != nil {
		words = append(words, "in", l.In.String())
	}
	return strings.Join(words, " ")
}

// Kinds of condition. Those about an element's state are the state's own word, such as "visible".
const (
	CondText      = "text"
	CondValue     = "value"
	CondCount     = "count"
	CondURL       = "url"
	CondTitle     = "title"
	CondRequest   = "request"
	CondNoErrors  = "no errors"
	CondSent      = "sent" // a request, by how often
	CondSorted    = "sorted"
	CondNotice    = "notice"
	CondClipboard = "clipboard"
	CondDownload  = "download"
)

// Cond is something that holds on a page or does not.
type Cond struct {
	Kind   string
	Not    bool
	Target *Locator
	Text   string
	Method string
	// Number is a count or an HTTP status.
	Number int
}

// Negative reports whether the condition holds on a page where nothing has happened yet.
func (c Cond) Negative() bool {
	return c.Not || c.Kind == CondNoErrors || c.Kind == "hidden" || c.Kind == CondCount && c.Number == 0 || c.Kind == CondSent
}

func (c Cond) String() string {
	var words []string
	if c.Kind == CondSent {
		return fmt.Sprintf("request %s %s count %d", c.Method, textfmt.Quote(c.Text), c.Number)
	}
	if c.Target != nil {
		words = append(words, c.Target.String())
	}
	if c.Not {
		words = append(words, "no")
	}
	words = append(words, c.Kind)
	switch c.Kind {
	case CondText, CondValue, CondURL, CondTitle, CondClipboard, CondDownload:
		words = append(words, textfmt.Quote(c.Text))
	case CondSorted:
		words = append(words, c.Text)
	case CondCount:
		words = append(words, strconv.Itoa(c.Number))
	case CondRequest:
		words = append(words, c.Method, textfmt.Quote(c.Text), strconv.Itoa(c.Number))
	}
	return strings.Join(words, " ")
}

// String writes the step so that it parses back to the same step.
func (s Step) String() string {
	return strings.Join(append([]string{s.Verb}, verbs[s.Verb].format(s)...), " ")
}

// IsAction reports whether the step does something to the app, as opposed to checking it or moving the view.
func (s Step) IsAction() bool { return !verbs[s.Verb].passive }

// Lasts is the longest that a wait step takes, and 0 for any other.
func (s Step) Lasts() time.Duration {
	if s.Verb == "wait" && s.Cond != nil {
		return cmp.Or(s.Within, MaxWait)
	}
	return s.Pause
}

// Privileged reports whether the step reaches past the UI. Those are never open to a model.
func (s Step) Privileged() bool { return verbs[s.Verb].privileged }

// Stages reports whether the step fakes or takes away what the app depends on. A model could pass any goal with one.
func (s Step) Stages() bool {
	return s.Verb == "mock" || s.SignsOut() || s.Surrounds() && !slices.Contains(looks, s.Option)
}

// SignsOut reports whether the step drops the browser's cookies and storage.
func (s Step) SignsOut() bool { return s.Verb == "clear" && s.Option == "session" }

// word quotes s only if it would not come back as one bare word.
func word(s string) string {
	if s == "" || s[0] == '#' && len(s) == 1 || s != textfmt.Line(s) || strings.ContainsAny(s, " \\[]()\ufffd"+openingQuotes) {
		return textfmt.Quote(s)
	}
	return s
}

// SealedComment begins a line of a flow that has the sealed value of one of its {{name}}s.
const SealedComment = "# sealed: "

var sealedLine = regexp.MustCompile(`(?m)^\s*` + SealedComment + `([\w.-]+=[\w-]+)\s*$`)

// Sealed returns the sealed values that a flow has, each as name=cipher.
func Sealed(flow string) (entries []string) {
	for _, m := range sealedLine.FindAllStringSubmatch(flow, -1) {
		entries = append(entries, m[1])
	}
	return entries
}
