package logbook

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Book is the logs of one run. It is safe for concurrent use.
type Book struct {
	// origin is left off the URLs that are on it.
	origin string

	mu         sync.Mutex
	console    log[adapters.Console]
	network    log[traffic]
	navigation log[string]
	output     log[string]
	open       map[string]*entry[traffic]
}

// traffic is an exchange or a socket message.
type traffic struct {
	exchange *adapters.Exchange
	socket   *adapters.SocketMessage
}

// Open creates the log files of the run in folder.
func Open(folder evidence.Folder, origin string) (*Book, error) {
	b := &Book{origin: origin, open: map[string]*entry[traffic]{}}
	var errs [4]error
	b.console.file, errs[0] = folder.Append(evidence.ConsoleLog)
	b.network.file, errs[1] = folder.Append(evidence.NetworkLog)
	b.navigation.file, errs[2] = folder.Append(evidence.NavigationLog)
	b.output.file, errs[3] = folder.Append(evidence.AppLog)
	if err := errors.Join(errs[:]...); err != nil {
		b.Close()
		return nil, fmt.Errorf("cannot write to the workspace: %w", err)
	}
	return b, nil
}

// Flush writes out the requests that have not ended.
func (b *Book) Flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.network.since(0) {
		if x := e.item.exchange; x != nil && !x.Done {
			b.network.write(details(*x, b.origin, true), true)
		}
	}
}

// Close closes the files.
func (b *Book) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, _, _, _ = b.output.file.Close(), b.console.file.Close(), b.network.file.Close(), b.navigation.file.Close()
}

// Console records a console line.
func (b *Book) Console(c adapters.Console) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.Level != "error" {
		c.Stack = slices.Clone(c.Stack[:min(1, len(c.Stack))])
	}
	b.console.add(c, c.Level == "error")
	b.console.write(ConsoleLine(c, b.origin)+"\n", c.Level == "error")
}

// Exchange records a request, or what more is known of one.
func (b *Book) Exchange(x adapters.Exchange) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.open[x.ID]
	if e == nil {
		e = b.network.add(traffic{}, x.Method != "GET" || x.Top)
		b.open[x.ID] = e
	}
	if e.item.exchange = &x; Failed(x) {
		b.network.promote(e)
	}
	if x.Done {
		delete(b.open, x.ID)
		b.network.write(details(x, b.origin, !IsAsset(x)), Failed(x))
	}
}

// Socket records a WebSocket message.
func (b *Book) Socket(m adapters.SocketMessage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.network.add(traffic{socket: &m}, m.Kind != "sent" && m.Kind != "received")
	b.network.write(socketLine(m)+"\n", m.Kind == "error")
}

// Navigation records a move, a window or a dialog.
func (b *Book) Navigation(line string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.navigation.add(line, false)
	b.navigation.write(line+"\n", false)
}

// Output records a line of the app's process.
func (b *Book) Output(line string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.output.add(line, false)
	b.output.write(line+"\n", false)
}

// Mark is a moment in the network log.
type Mark int

// Now returns the present moment.
func (b *Book) Now() Mark {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Mark(b.network.seq)
}

// Since returns the requests that began after a moment, and the socket messages since then.
func (b *Book) Since(m Mark) (requests []adapters.Exchange, messages []adapters.SocketMessage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.network.since(int(m)) {
		if e.item.exchange != nil {
			requests = append(requests, *e.item.exchange)
		} else {
			messages = append(messages, *e.item.socket)
		}
	}
	return requests, messages
}

// Clear empties what later reads of the "console" or "network" log return. The files and the findings keep it all.
func (b *Book) Clear(which string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if which == "console" {
		b.console.clear()
	} else {
		b.network.clear()
	}
}

// ReadConsole returns a page of the console.
func (b *Book) ReadConsole(r Read) (string, error) {
	level, known := map[string]string{
		"": "", "all": "", "errors": "error", "error": "error", "warning": "warning", "warn": "warning", "info": "info", "log": "log", "debug": "debug",
	}[r.Filter]
	if !known {
		return "", fmt.Errorf("%s is not a console filter; use errors, warning, info, log, debug or all", textfmt.Quote(textfmt.Clip(r.Filter, 40)))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.console.page(r, func(c adapters.Console) string {
		if level != "" && c.Level != level {
			return ""
		}
		return ConsoleLine(c, b.origin) + "\n"
	})
}

// ReadNetwork returns a page of the traffic. Static assets are only counted, unless they failed or are asked for. A
// query adds the headers.
func (b *Book) ReadNetwork(r Read) (string, error) {
	if !slices.Contains([]string{"", "all", "errors", "error"}, r.Filter) {
		return "", fmt.Errorf("%s is not a network filter; use errors or all", textfmt.Quote(textfmt.Clip(r.Filter, 40)))
	}
	onlyErrors := r.Filter != "" && r.Filter != "all"
	b.mu.Lock()
	defer b.mu.Unlock()
	assets := 0
	text, err := b.network.page(r, func(t traffic) string {
		switch x := t.exchange; {
		case x == nil && (!onlyErrors || t.socket.Kind == "error"):
			return socketLine(*t.socket) + "\n"
		case x == nil, onlyErrors && !Failed(*x):
			return ""
		case IsAsset(*x) && r.Filter == "" && r.Query == "":
			assets++
			return ""
		default:
			return details(*x, b.origin, r.Query != "")
		}
	})
	if assets > 0 {
		text += fmt.Sprintf("(%s not shown; filter=all lists them)\n", textfmt.Count(assets, "static asset"))
	}
	return text, err
}

// ReadNavigation returns a page of the moves, windows and dialogs.
func (b *Book) ReadNavigation(r Read) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.navigation.page(r, func(line string) string { return line + "\n" })
}

// ReadOutput returns a page of what the app's process has printed.
func (b *Book) ReadOutput(r Read) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.output.page(r, func(line string) string { return line + "\n" })
}
