// Package repl is a manual run for a person: steps and a few commands, a line at a time.
package repl

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfile"
)

// Help lists the commands.
const Help = `Any step works, such as:  click button "Save"   fill "Email" "ada@example.test"   expect text "Saved"
  ui [CURSOR]          the page as a tree
  find QUERY           elements by locator or text
  text, html [QUERY]   the page's text or markup
  layout [QUERY]       the tree with boxes and contrast
  source [QUERY]       the tree with where each element was written
  inspect [L]          an element's source, styles and listeners, and what is in its way
  hmr                  the dev server's last update and build errors
  console [LEVEL]      the console; also: console errors
  network [FILTER]     requests; FILTER is errors, all, or text to look for
  state                cookies and storage
  logs [TEXT]          what the app has printed
  vitals               LCP, CLS, INP and the longest tasks
  windows, navigation  the windows; where they have been
  screenshot [L]       save a picture of the window, of L, or with "full" of the page
  help, quit
`

// callFor returns what a line asks for.
func callFor(line string) run.Call {
	word, rest, _ := strings.Cut(line, " ")
	rest = strings.TrimSpace(rest)
	switch word = strings.ToLower(word); word {
	case "ui":
		return run.Call{Observe: &run.Observe{Cursor: rest}}
	case "find":
		return run.Call{Observe: &run.Observe{Query: rest}}
	case "inspect":
		return run.Call{Inspect: &run.Inspect{Target: rest}}
	case "text", "html", "layout", "source", "hmr", "windows", "navigation", "logs", "vitals":
		return run.Call{Observe: &run.Observe{Kind: word, Query: rest}}
	case "state":
		return run.Call{Observe: &run.Observe{Kind: "storage", Query: rest}}
	case "console", "network":
		if slices.Contains(strings.Fields("all errors error warn warning info log debug"), rest) {
			return run.Call{Observe: &run.Observe{Kind: word, Filter: rest}}
		}
		return run.Call{Observe: &run.Observe{Kind: word, Query: rest}}
	case "screenshot":
		if rest == "full" {
			return run.Call{Look: &run.Look{FullPage: true}}
		}
		return run.Call{Look: &run.Look{Target: rest}}
	}
	return run.Call{Act: &run.Act{Steps: line}}
}

// Run starts a manual run and serves lines until they end. It returns the run's findings, and how many lines failed.
func Run(ctx context.Context, project *client.Laptop, request client.Request, in, out *os.File) (*finding.Document, int, error) {
	started, err := project.Start(ctx, request)
	if err != nil {
		return nil, 0, err
	}
	c, err := newConsole(in, out)
	if err != nil {
		return nil, 0, err
	}
	r := &repl{project: project, id: started.ID, console: c, logs: follow(started.Folder)}
	r.serve(ctx)
	c.restore()
	ctx = context.WithoutCancel(ctx)
	if _, err := project.End(ctx, r.id, "the REPL was closed"); err != nil {
		return nil, 0, err
	}
	doc, err := project.Findings(ctx, r.id, 0, nil)
	return doc, r.failures, err
}

type repl struct {
	project  *client.Laptop
	id       string
	console  *console
	logs     *follower
	failures int
}

func (r *repl) serve(ctx context.Context) {
	lines, next := make(chan string), make(chan struct{}, 1)
	go func() {
		defer close(lines)
		for range next {
			line, err := r.console.read()
			if err != nil {
				if errors.Is(err, bufio.ErrTooLong) {
					r.console.print("A line is over the limit of 1 MB. The rest was not read.\n")
					r.failures++
				}
				return
			}
			lines <- line
		}
	}()
	defer close(next)
	if !r.console.piped {
		r.do(ctx, "ui")
		r.console.print("Type help for the commands.\n")
	}
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for next <- struct{}{}; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			r.console.print(r.logs.news(false))
		case line, open := <-lines:
			if r.console.print(r.logs.news(false)); !open || !r.do(ctx, line) {
				return
			}
			next <- struct{}{}
		}
	}
}

// do serves one line, and reports whether to go on.
func (r *repl) do(ctx context.Context, line string) bool {
	line = strings.TrimSpace(textfile.UTF8([]byte(line)))
	switch {
	case line == "" || line[0] == '#':
		return true
	case line == "quit" || line == "exit":
		return false
	case line == "help" || line == "?":
		r.console.print(Help)
		return true
	}
	call := callFor(line)
	reply, err := r.project.Call(ctx, r.id, call)
	if err != nil {
		reply = run.Reply{Failed: true, Text: err.Error()}
	}
	if reply.Failed {
		r.failures++
	}
	if indented := new(bytes.Buffer); call.Inspect != nil && json.Indent(indented, []byte(reply.Text), "", "  ") == nil {
		reply.Text = indented.String()
	}
	// The reply to a step has already told of what came with it.
	r.console.print(strings.TrimRight(reply.Text, "\n") + "\n" + r.logs.news(call.Act != nil))
	return reply.Ending == nil && !errors.Is(err, client.ErrEnded)
}
