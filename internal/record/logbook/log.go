// Package logbook keeps a run's console, network and navigation logs: whole on disk up to a cap, and the newest part in
// memory, to be read by cursor. What it is given is already redacted.
package logbook

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// kept is how many entries each of a log's two rings holds.
	kept = 1000
	// maxFile caps a log file. Notable entries may take it to twice that.
	maxFile = 16 << 20
)

type entry[T any] struct {
	seq  int
	item T
}

// log holds notable entries apart from the rest, so that a flood of chatter does not push out the one error.
type log[T any] struct {
	notable, ordinary []*entry[T]
	seq, dropped      int
	file              *os.File
	written           int
}

func (l *log[T]) add(item T, notable bool) *entry[T] {
	l.seq++
	e := &entry[T]{seq: l.seq, item: item}
	if notable {
		l.push(&l.notable, e)
	} else {
		l.push(&l.ordinary, e)
	}
	return e
}

func (l *log[T]) push(ring *[]*entry[T], e *entry[T]) {
	if *ring = append(*ring, e); len(*ring) > kept {
		(*ring)[0] = nil
		*ring = (*ring)[1:]
		l.dropped++
	}
}

// promote makes an ordinary entry notable.
func (l *log[T]) promote(e *entry[T]) {
	if !slices.Contains(l.notable, e) {
		l.ordinary = slices.DeleteFunc(l.ordinary, func(other *entry[T]) bool { return other == e })
		l.push(&l.notable, e)
	}
}

func (l *log[T]) write(text string, notable bool) {
	limit := maxFile
	if notable {
		limit *= 2
	}
	if l.written >= limit {
		return
	}
	line := time.Now().Format("15:04:05.000 ") + text
	if l.written += len(line); l.written >= limit {
		line += fmt.Sprintf("(this file has reached %d MB; from here on it takes only errors, up to %d MB)\n", maxFile>>20, 2*maxFile>>20)
	}
	_, _ = l.file.WriteString(line) // The journal, not the log, is what a verdict rests on.
}

// since returns the entries after seq, in order.
func (l *log[T]) since(seq int) []*entry[T] {
	var all []*entry[T]
	for _, ring := range [][]*entry[T]{l.notable, l.ordinary} {
		for _, e := range ring {
			if e.seq > seq {
				all = append(all, e)
			}
		}
	}
	slices.SortFunc(all, func(a, b *entry[T]) int { return a.seq - b.seq })
	return all
}

func (l *log[T]) clear() { l.notable, l.ordinary, l.dropped = nil, nil, 0 }

// Read says which part of a log to return.
type Read struct {
	// Filter is "errors", "all", a console level, or "" for the usual view.
	Filter string
	// Query keeps the entries that contain it.
	Query string
	// Cursor asks for what came after it, oldest first. Without one, the newest entries are returned.
	Cursor string
	Budget int
}

// page writes the entries for which show returns text.
func (l *log[T]) page(r Read, show func(T) string) (string, error) {
	after, err := strconv.Atoi(cmp.Or(r.Cursor, "0"))
	if err != nil || after < 0 {
		return "", fmt.Errorf("%s is not a cursor of this log; use the number that the last read gave, or 0 for the start", textfmt.Quote(textfmt.Clip(r.Cursor, 40)))
	}
	budget := r.Budget - 300 - len(l.file.Name())
	entries := l.since(after)
	if r.Cursor == "" {
		slices.Reverse(entries)
	}
	var lines []string
	next, left := l.seq, 0
	for _, e := range entries {
		text := show(e.item)
		switch {
		case text == "" || r.Query != "" && !strings.Contains(strings.ToLower(text), strings.ToLower(r.Query)):
		case left > 0 || len(lines) > 0 && len(text) > budget:
			if left++; left == 1 && r.Cursor != "" {
				next = e.seq - 1
			}
		default:
			if len(text) > budget {
				text = textfmt.Head(text, max(budget-40, 60)) + "… (cut; raise budget for the rest)\n"
			}
			lines, budget = append(lines, text), budget-len(text)
		}
	}
	footer := fmt.Sprintf("(cursor=%d reads what comes next", next)
	if r.Cursor == "" {
		slices.Reverse(lines)
	}
	switch {
	case len(lines) == 0:
		lines = []string{"(nothing)\n"}
	case left > 0 && r.Cursor == "":
		footer += fmt.Sprintf("; %d older, from cursor=0", left)
	case left > 0:
		footer += fmt.Sprintf("; %d more", left)
	}
	if l.dropped > 0 {
		footer += fmt.Sprintf("; %d early entries are only in %s", l.dropped, l.file.Name())
	}
	return strings.Join(lines, "") + footer + ")\n", nil
}
