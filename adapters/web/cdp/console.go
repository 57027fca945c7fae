package cdp

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/page"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxText bounds a console line or socket frame on its way to redaction, after which it is cut much shorter.
const maxText = 32 << 10

// value is the part of a remote object that is needed to print it.
type value struct {
	Type, Subtype, Description, UnserializableValue string
	Value                                           json.RawMessage
	Preview                                         *struct {
		Overflow   bool
		Properties []struct{ Name, Type, Value string }
	}
}

type consoleCall struct {
	Type       string
	Args       []value
	Timestamp  unixMillis
	StackTrace *proto.RuntimeStackTrace
}

type unixMillis float64

func (s *session) isOld(at unixMillis) bool {
	return time.UnixMilli(int64(at)).Before(s.notAfter)
}

var levels = map[string]string{"error": "error", "assert": "error", "warning": "warning", "info": "info", "debug": "debug", "verbose": "debug"}

func (s *session) onConsole(e *consoleCall) {
	s.debugger.linesLogged++
	if s.foreign || s.isOld(e.Timestamp) || e.Type == "endGroup" || e.Type == "clear" {
		return
	}
	line := adapters.Console{Level: cmp.Or(levels[e.Type], "log"), Text: textfmt.Head(format(e.Args), maxText), Stack: stackOf(e.StackTrace)}
	for _, v := range e.Args {
		if v.Subtype == "error" && line.Thrown == nil {
			line.Thrown = adapters.ParseStack(textfmt.Head(v.Description, maxText))
		}
	}
	s.Emit(line)
}

var directive = regexp.MustCompile(`%[sdifoOc]`)

// format prints a console call's arguments as the console would.
func format(args []value) string {
	if len(args) == 0 {
		return ""
	}
	first, rest := args[0].String(), args[1:]
	if args[0].Type == "string" {
		first = directive.ReplaceAllStringFunc(first, func(d string) string {
			if len(rest) == 0 {
				return d
			}
			next := rest[0]
			if rest = rest[1:]; d == "%c" {
				return ""
			}
			return next.String()
		})
	}
	words := []string{first}
	for _, v := range rest {
		words = append(words, v.String())
	}
	return strings.Join(words, " ")
}

func (v value) String() string {
	var text string
	switch {
	case v.Type == "string" && json.Unmarshal(v.Value, &text) == nil:
		return text
	case v.Subtype == "error":
		return withoutStack(v.Description)
	case v.Preview != nil && (v.Subtype == "" || v.Subtype == "array"):
		return v.preview()
	}
	return cmp.Or(string(v.Value), v.UnserializableValue, v.Description, v.Subtype, v.Type)
}

// preview prints an object as JSON would, so that the redactor sees its keys.
func (v value) preview() string {
	var items []string
	for _, p := range v.Preview.Properties {
		item := p.Value
		if p.Type == "string" {
			item = textfmt.Quote(item)
		}
		if v.Subtype != "array" {
			item = textfmt.Quote(p.Name) + ": " + item
		}
		items = append(items, item)
	}
	if v.Preview.Overflow {
		items = append(items, "…")
	}
	if v.Subtype == "array" {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func withoutStack(description string) string {
	message, _, _ := strings.Cut(description, "\n    at ")
	return message
}

type exceptionDetails struct {
	Text, URL                             string
	ExceptionID, LineNumber, ColumnNumber int
	StackTrace                            *proto.RuntimeStackTrace
	Exception                             *value
}

type exceptionThrown struct {
	Timestamp        unixMillis
	ExceptionDetails exceptionDetails
}

func (s *session) onException(e *exceptionThrown) {
	if s.foreign || s.isOld(e.Timestamp) {
		return
	}
	d := e.ExceptionDetails
	stack := stackOf(d.StackTrace)
	// A promise that the browser itself rejects is placed at the start of the page, where no code is.
	unplaced := strings.Contains(d.Text, "in promise") && d.LineNumber+d.ColumnNumber == 0
	if len(stack) == 0 && d.URL != "" && d.URL != page.URL && !unplaced {
		stack = []adapters.Location{{URL: d.URL, Line: d.LineNumber + 1, Column: d.ColumnNumber + 1}}
	}
	s.Emit(adapters.Console{
		Level: "error", Uncaught: true, ID: s.id + strconv.Itoa(d.ExceptionID), Text: textfmt.Head(d.String(), maxText), Stack: stack,
	})
}

func (s *session) onExceptionRevoked(e *proto.RuntimeExceptionRevoked) {
	s.Emit(adapters.Handled{ID: s.id + strconv.Itoa(e.ExceptionID)})
}

func (d *exceptionDetails) String() string {
	if d.Exception == nil {
		return strings.TrimPrefix(d.Text, "Uncaught ")
	}
	return d.Exception.String()
}

var loadFailure = regexp.MustCompile(`status of (\d+)|(net::\w+)`)

func (s *session) onLogEntry(e *proto.LogEntryAdded) {
	// Of what an app asked for before we attached, only this is left.
	b, m := s.Browser, loadFailure.FindStringSubmatch(e.Entry.Text)
	if at := time.UnixMilli(int64(e.Entry.Timestamp)); b.options.App && e.Entry.Source == "network" && m != nil && at.Before(s.attached.Add(attaching)) && !s.heard[string(e.Entry.NetworkRequestID)] {
		b.Emit(adapters.Exchange{
			ID: "earlier " + e.Entry.URL, Method: "GET", URL: textfmt.Head(e.Entry.URL, 8<<10), Type: "other", Started: at, Status: adapters.Number(m[1]), Failure: m[2], Done: true,
		})
	}
	// A failed request is already an exchange, and a worker's lines come through its own session.
	if entry := e.Entry; entry.Source != "network" && entry.Source != "worker" && entry.Level != "verbose" && !s.isOld(unixMillis(entry.Timestamp)) {
		s.Emit(adapters.Console{
			Level: cmp.Or(levels[string(entry.Level)], "log"), Text: textfmt.Head(entry.Text, maxText), FromBrowser: true, Stack: stackOf(entry.StackTrace),
		})
	}
}

func stackOf(trace *proto.RuntimeStackTrace) []adapters.Location {
	var stack []adapters.Location
	for ; trace != nil; trace = trace.Parent {
		for _, f := range trace.CallFrames {
			if f.URL != page.URL && len(stack) < 24 {
				stack = append(stack, adapters.Location{Function: f.FunctionName, URL: textfmt.Head(f.URL, 2000), Line: f.LineNumber + 1, Column: f.ColumnNumber + 1})
			}
		}
	}
	return stack
}

// attaching is how long after we attach a request may end that began before.
const attaching = 2 * time.Second
