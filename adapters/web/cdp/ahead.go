package cdp

import (
	"slices"
	"sync"
)

// early is a browser that was started before its run could ask for it. It has loaded nothing.
type early struct {
	options   Options
	started   chan struct{}
	chrome    *chrome
	transport Transport
}

// waiting holds them by their scratch folders.
var waiting sync.Map

// Ahead starts the browser that Open is about to be asked for, with a fresh profile. The function that it returns ends
// that browser if it was never taken.
func Ahead(o Options) (drop func()) {
	e := &early{options: o, started: make(chan struct{})}
	waiting.Store(o.Scratch, e)
	go func() {
		defer close(e.started)
		e.chrome, e.transport, _ = launch(o) // Open tries again, and reports the error.
	}()
	return func() { takeEarly(o.Scratch).drop() }
}

func takeEarly(scratch string) *early {
	found, ok := waiting.LoadAndDelete(scratch)
	if !ok {
		return nil
	}
	e := found.(*early)
	if <-e.started; e.chrome == nil {
		return nil
	}
	return e
}

func (e *early) drop() {
	if e != nil {
		e.chrome.stop()
		_ = e.transport.Close()
	}
}

// obtain returns the browser that was started ahead if it is the one that is asked for, and else starts that.
func obtain(o Options) (*chrome, Transport, error) {
	e := takeEarly(o.Scratch)
	if e != nil && e.options.Executable == o.Executable && slices.Equal(flags(e.options, e.options.Profile), flags(o, o.Profile)) {
		return e.chrome, e.transport, nil
	}
	e.drop()
	return launch(o)
}
