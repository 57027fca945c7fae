package process

import (
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

var (
	critical = regexp.MustCompile(`(?:^|: )((?:[\w-]+-|\*\* ?)?(?:CRITICAL|ERROR)) \*\*: (?:[\d:.]+: )?(.*)`)
	// ourDoing is what a toolkit may log because it was asked about its tree.
	ourDoing    = regexp.MustCompile(`(?i)\b(atk|atspi|spi|dbind|gail)[_-]|_accessible|accessible_|Gtk\w*Accessible|at_spi|at_context`)
	pythonFrame = regexp.MustCompile(`^\s+File "(.+)", line (\d+), in (\S+)`)
)

// Output turns an app's lines into events: each is logged, and some tell of a fault. It takes one line at a time.
type Output struct {
	Sink func(adapters.Event)

	// trace holds the frames of a Python traceback until its last line, which names the error.
	trace   []adapters.Location
	tracing bool
}

// Line takes the next line.
func (o *Output) Line(line string) {
	o.Sink(adapters.Output{Text: line})
	switch m := critical.FindStringSubmatch(line); {
	case strings.HasPrefix(line, "Traceback (most recent call last)"):
		o.tracing, o.trace = true, nil
	case o.tracing && strings.HasPrefix(line, " "):
		if m := pythonFrame.FindStringSubmatch(line); m != nil && len(o.trace) < 100 {
			o.trace = append([]adapters.Location{{URL: m[1], Line: adapters.Number(m[2]), Column: 1, Function: m[3]}}, o.trace...)
		}
	case o.tracing:
		o.tracing = false
		o.Sink(adapters.Console{Level: "error", Uncaught: true, Text: line, Stack: o.trace})
	case m != nil:
		o.Sink(adapters.Console{Level: "error", Text: m[1] + ": " + m[2], OurDoing: ourDoing.MatchString(line)})
	}
}

// Watch tells of the app's end, unless expected says that it was asked for. Any but a clean exit is a crash.
func (p *Process) Watch(sink func(adapters.Event), expected func() bool) {
	<-p.Exited
	switch {
	case expected():
	case p.ProcessState.Success():
		sink(adapters.Output{Text: "(the app has exited)"})
	case p.Signal() != "":
		sink(adapters.Crash{What: p.Signal(), Detail: p.LastWords()})
	default:
		sink(adapters.Crash{What: p.ProcessState.String(), Detail: p.LastWords()})
	}
}
