// Package appserver is the app's own dev server: starting one for a run, reading its log, and finding one that is running.
package appserver

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	keptLines = 2000
	// lastLines is how many go with a failure. A stack may follow the line that matters.
	lastLines = 20
	// A server logs a request as it answers it, so the line may come a moment after the answer.
	quietAfter, quietLimit = 20 * time.Millisecond, 200 * time.Millisecond
)

// Server is a command that serves the app. It ends on Close, or with this process.
type Server struct {
	group *process.Group
	// listening holds since when each of its ports has been open. Only Await uses it.
	listening map[process.Listener]time.Time
	process   *process.Process

	mu    sync.Mutex
	lines []line
	// printed holds the addresses that it has printed, in order.
	printed []string
}

type line struct {
	at   time.Time
	text string
}

// escapes is what a program writes for a terminal to obey: colours, moves of the cursor, titles and links.
var escapes = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[ -/]*[0-~])`)

// Start runs a shell's command line in a folder. said is given each line that it prints, and returns it as it may be kept.
func Start(command, dir string, said func(string) string) (s *Server, err error) {
	s = &Server{listening: map[process.Listener]time.Time{}}
	if s.group, err = process.NewGroup(""); err != nil {
		return nil, err
	}
	cmd := process.Shell(command)
	// A dev server would open a browser of its own, and Python holds its lines back when they go to a pipe.
	cmd.Dir, cmd.Env = dir, process.Environ("BROWSER=none", "PYTHONUNBUFFERED=1")
	// Many a watcher exits once its input has ended.
	if _, err = cmd.StdinPipe(); err == nil {
		s.process, err = s.group.Start(cmd, func(text string) { s.take(text, said) })
	}
	if err != nil {
		s.group.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) take(text string, said func(string) string) {
	// Of a line that was drawn over, the last is what stands.
	text = strings.TrimRight(escapes.ReplaceAllString(text, ""), " \t\r")
	if text = textfmt.Lines(text[strings.LastIndexByte(text, '\r')+1:]); text == "" {
		return
	}
	addresses, kept := printedAddress.FindAllString(text, 5), said(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lines = append(s.lines[max(0, len(s.lines)-keptLines):], line{time.Now(), kept}); len(s.printed) < maxPrinted {
		s.printed = append(s.printed, addresses...)
	}
}

// Since returns the lines that were printed after a moment, and the moment from which to read on.
func (s *Server) Since(moment time.Time) (lines []string, next time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	from, _ := slices.BinarySearchFunc(s.lines, moment, func(l line, moment time.Time) int {
		return map[bool]int{true: 1, false: -1}[l.at.After(moment)]
	})
	for _, l := range s.lines[from:] {
		lines, moment = append(lines, l.text), l.at
	}
	return lines, moment
}

// Quiet waits until the server has stopped printing, for a moment at most.
func (s *Server) Quiet(ctx context.Context) {
	for began := time.Now(); time.Since(began) < quietLimit; {
		moment := time.Now()
		if adapters.Sleep(ctx, quietAfter) != nil {
			return
		}
		if lines, _ := s.Since(moment); len(lines) == 0 {
			return
		}
	}
}

func (s *Server) lastWords() string {
	lines, _ := s.Since(time.Time{})
	if len(lines) == 0 {
		return "It printed nothing."
	}
	lines = lines[max(0, len(lines)-lastLines):]
	for i := range lines {
		lines[i] = textfmt.Clip(lines[i], 200)
	}
	return "Its last lines:\n" + strings.Join(lines, "\n")
}

// Close ends the command, and all that it has started.
func (s *Server) Close() { s.group.CloseFamily() }
