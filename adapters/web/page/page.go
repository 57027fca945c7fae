// Package page holds the scripts that run in a page. They are ES modules, which `make bundle` joins.
//
// They live in the page's own world, since timers, listeners and closed shadow roots can be seen nowhere else.
package page

import (
	_ "embed"
	"fmt"
	"time"
)

// URL is the scripts' name in stack traces, by which their frames are dropped.
const URL = "uidebug:agent"

// TickFrame is the function of timers.js that is in the stack of a request which a repeating timer sent.
const TickFrame = "sendOnTick"

// The objects that the scripts leave in a page.
const (
	AgentObject = `globalThis[Symbol.for('uidebug')]`
	TapObject   = `globalThis[Symbol.for('uidebug.tap')]`
	ProbeObject = `globalThis[Symbol.for('uidebug.probe')]`
)

var (
	//go:embed agent.bundle.js
	agent string
	//go:embed tap.bundle.js
	tap string
	//go:embed clock.bundle.js
	clock string
	//go:embed freeze.bundle.js
	freeze string

	//go:embed probe.bundle.js
	probe string
)

func once(object, bundle, arguments string) string { return object + " || " + run(bundle, arguments) }

func run(bundle, arguments string) string {
	return "(() => {'use strict';\n" + bundle + "bundle.start(" + arguments + ");})();undefined\n//# sourceURL=" + URL
}

// Agent is the script that reads a document, and waits in it.
var Agent = once(AgentObject, agent, "")

// Clock returns the script that sets the clock of a page or a worker ahead of the machine's.
func Clock(ahead time.Duration) string { return run(clock, fmt.Sprint(ahead.Milliseconds())) }

// Freeze returns the script that starts a page's clock at a moment, and seeds its random numbers.
func Freeze(at time.Time, seed int) string {
	return run(freeze, fmt.Sprint(at.UnixMilli(), ", ", seed))
}

// Probe returns the script that tells what a protocol does not, by calling the function that is named.
func Probe(tell string) string { return once(ProbeObject, probe, tell) }

// Tap returns the script that asks before each message that a socket sends. Its arguments are those of tap.js.
func Tap(binding, ownAnswer string, seesSharedWorkers bool) string {
	return once(TapObject, tap, fmt.Sprintf("%q, %q, %t", binding, ownAnswer, seesSharedWorkers))
}
