package bidi

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxText bounds a console line or socket frame on its way to redaction, after which it is cut much shorter.
const maxText = 32 << 10

// probeNews is something that page/probe.js tells.
type probeNews struct {
	Kind, What, Level, Name  string
	URL, Text, Stack, Thrown string
	FormGet                  bool
}

func (b *Browser) onProbeNews(from source, e *probeNews) {
	switch e.Kind {
	case "console":
		b.log(from, adapters.Console{Level: e.Level, Text: e.Text, Stack: parseStack(e.Stack), Thrown: parseStack(e.Thrown)})
	case "rejected":
		put(b.rejections, e.Text, parseStack(e.Stack))
	case "handled":
		b.Emit(adapters.Handled{ID: e.Text})
	case "request":
		b.noteSender(e.URL, e.Stack)
	case "socket":
		b.Emit(adapters.SocketMessage{URL: e.URL, Kind: e.What, Data: e.Text})
	case "stored":
		b.Emit(adapters.Carried{Name: e.Name, Value: textfmt.Head(e.Text, web.MaxBody)})
	case "slow":
		b.watch.ownWork = time.Now()
	case "window":
		b.WindowAsked(e.URL)
	case "move":
		if f := b.frames[from.Context]; f != nil {
			f.window.NavigationAsked(f.id, e.FormGet)
		}
	}
}

type logEntry struct {
	Type, Level, Text string
	Source            source
	StackTrace        struct {
		CallFrames []struct {
			FunctionName, URL        string
			LineNumber, ColumnNumber int
		}
	}
}

// Firefox tells of an uncaught error and of its own remarks alike. An error begins with its class, or has a stack.
var (
	thrownValue = regexp.MustCompile(`^(\w*(Error|Exception)\b|uncaught exception: )`)
	remark      = regexp.MustCompile(`^Content-Security-Policy\b`)
)

// onLogEntry takes the errors of a page, and the lines that the probe does not see: a worker's, and those of rare methods.
func (b *Browser) onLogEntry(e *logEntry) {
	line := adapters.Console{Level: cmp.Or(map[string]string{"warn": "warning"}[e.Level], e.Level), Text: textfmt.Head(e.Text, maxText)}
	for _, f := range e.StackTrace.CallFrames {
		line.Stack = append(line.Stack, adapters.Location{Function: f.FunctionName, URL: f.URL, Line: f.LineNumber + 1, Column: f.ColumnNumber + 1})
	}
	if line.Stack = appFrames(line.Stack); e.Type == "javascript" {
		if line.Stack == nil {
			line.Stack = b.rejections[e.Text]
		}
		delete(b.rejections, e.Text)
		line.Uncaught = thrownValue.MatchString(e.Text) || len(line.Stack) > 0 && !remark.MatchString(e.Text)
		line.FromBrowser, line.Text = !line.Uncaught, strings.TrimPrefix(line.Text, "uncaught exception: ")
		if line.ID = line.Text; line.Uncaught && line.Stack == nil && b.hostHasTold(e.Text) {
			return
		}
	}
	b.log(e.Source, line)
}

// hostHasTold reports whether an error is a shared worker's, which the host has the place of.
func (b *Browser) hostHasTold(text string) (told bool) {
	b.meanwhile(func(ctx context.Context) { _ = b.askHost(ctx, &told, "isWorkerError", text) })
	return told
}

// onWorkerError takes an error of a shared worker.
func (b *Browser) onWorkerError(e hostNews) {
	if thrownValue.MatchString(e.Text) {
		line := adapters.Console{Level: "error", Uncaught: true, Text: textfmt.Head(e.Text, maxText), Stack: []adapters.Location{{URL: e.URL, Line: e.Line, Column: e.Column}}}
		line.Alike = inChromesWords(line.Text, b.codeAt(line.Stack))
		b.Emit(line)
	}
}

var cutShort = regexp.MustCompile(`NetworkError when attempting|Error in (input|body) stream|error loading dynamically imported|The operation was aborted`)

// log tells of a line. Firefox fails the requests of a page as it begins to leave it, which is no fault of the app's.
func (b *Browser) log(from source, line adapters.Console) {
	if cutShort.MatchString(line.Text) && b.isLeft(from) {
		line.Uncaught, line.FromBrowser = false, true
	}
	if line.Level == "error" {
		line.Alike = inChromesWords(line.Text, b.codeAt(slices.Concat(line.Thrown, line.Stack)))
	}
	b.Emit(line)
}

// stackLine is a frame as Firefox writes it. Before a star is what the frame's callee waited for, such as a timer.
var stackLine = regexp.MustCompile(`(?m)^(?:[^@*\n]*\*)?([^@\n]*)@(.+):(\d{1,9}):(\d{1,9})$`)

func parseStack(text string) (stack []adapters.Location) {
	for _, m := range stackLine.FindAllStringSubmatch(textfmt.Head(text, maxText), -1) {
		stack = append(stack, adapters.Location{Function: m[1], URL: m[2], Line: adapters.Number(m[3]), Column: adapters.Number(m[4])})
	}
	return appFrames(stack)
}

// appFrames drops our own frames. Firefox names a nameless function by where it stands, as in "load/<", and Chrome does not.
func appFrames(stack []adapters.Location) (app []adapters.Location) {
	for _, f := range stack {
		if f.Function = f.Function[strings.LastIndex(f.Function, "/")+1:]; strings.HasSuffix(f.Function, "<") {
			f.Function = ""
		}
		if f.URL = textfmt.Head(f.URL, 2000); f.URL != page.URL && f.URL != "self-hosted" && len(app) < 24 {
			app = append(app, f)
		}
	}
	return app
}
