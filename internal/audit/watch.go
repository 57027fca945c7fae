package audit

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/uidebug/uidebug/internal/audit/writes"
)

// watch is what the guards of an audit's tabs share.
type watch struct {
	known *writes.Known
	// written counts the writes that have been ruled on, and sent those that were sent.
	written, sent atomic.Int32

	mu    sync.Mutex
	input input
}

// input is what the audit has put into the app.
type input struct {
	// Invented holds the texts that have been typed.
	Invented []string
	// Shaped holds the addresses with a query that the audit's steps, and no link, have led to.
	Shaped map[string]bool
}

// seen returns the input so far, which later input leaves as it is.
func (w *watch) seen() input {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.input
}

func (w *watch) typed(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.input.Invented, text) {
		w.input.Invented = append(w.input.Invented, text)
	}
}

func (w *watch) shaped(address string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.input.Shaped = maps.Clone(w.input.Shaped)
	w.input.Shaped[address] = true
}

func (w *watch) restore(saved input) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.input = saved
}
