// Package adapters is the contract between a run and the app that it drives. Each kind of target is a subpackage.
// What a locator means, how a tree is shown and what counts as a fault are decided above this line, once.
package adapters

import (
	"context"
	"time"
)

// Target is an open app. Its methods are called one at a time, except Frame, and Close, which may interrupt any of them.
type Target interface {
	// Capabilities lists the extras that this target has.
	Capabilities() []Capability
	// Snapshot reads the UI, or the part of it that q asks for.
	Snapshot(ctx context.Context, q Query) (*Snapshot, error)
	// Act does one thing, once, and waits for the work that it caused.
	Act(ctx context.Context, a Action) (*Outcome, error)
	// Screenshot takes a new picture.
	Screenshot(ctx context.Context, s Shot) ([]byte, error)
	// Frame returns what is on the screen, cheaply. It may be called during any other call, though not during itself.
	Frame(ctx context.Context) Frame
	// Conceal has all later pictures leave out the secrets that find finds.
	Conceal(find Concealer)
	// Close ends a managed target, and only disconnects from an attached one.
	Close() error
}

// Capability names an extra.
type Capability string

// The extras. Those with an interface of the same name are reached by asserting a Target to it.
const (
	CanEvents  Capability = "events"
	CanWindows Capability = "windows"
	CanHitTest Capability = "hit-testing"
	CanStorage Capability = "storage"
	CanEval    Capability = "eval"
	CanProfile Capability = "profiling"
	CanHTML    Capability = "html"
	CanExamine Capability = "page-checks"
	CanExplain Capability = "source"
	CanFilm    Capability = "film"
	CanNetwork Capability = "network"
	CanLog     Capability = "logs"
	// CanHold is a target all of whose writes go by an Interceptor, and whose storage can be kept and reverted.
	CanHold Capability = "holding-writes"
	// CanEmulate is a target that takes Surroundings, and keys that are Held.
	CanEmulate Capability = "emulation"
	// CanDebug is a target whose scripts can be paused, and so named while they run.
	CanDebug Capability = "debugger"
	// CanSeek is a target whose tree has only what is in view, so that `scroll to` must look for its element.
	CanSeek Capability = "seeking"
)

// Windows is a target with more than one window or tab.
type Windows interface {
	Windows(ctx context.Context) ([]Window, error)
}

// Window is one window or tab. Its number stays the same for as long as it is open.
type Window struct {
	Number     int
	Title, URL string
	Current    bool
}

// Storage is a target with cookies and web storage.
type Storage interface {
	Storage(ctx context.Context) ([]Stored, error)
}

// Stored is one entry in the area "cookie", "local" or "session".
type Stored struct{ Area, Key, Value string }

// HTML is a target that has markup. A ref of 0 means the whole document.
type HTML interface {
	HTML(ctx context.Context, ref int) (string, error)
}

// Portable is a target whose state can be carried to another host.
type Portable interface {
	Checkpoint(ctx context.Context) ([]byte, error)
	// Restore applies a checkpoint to a target that has just been opened, and returns the address to open in it.
	Restore(ctx context.Context, checkpoint []byte) (string, error)
}

// Profile is a target that can record its own performance.
type Profile interface {
	// Record starts a "trace" or a "profile". The function that it returns stops it and gives the file's content.
	Record(ctx context.Context, kind string) (stop func(context.Context) ([]byte, error), err error)
}

// Concealer says where each of some texts, which are shown in that order, has a secret.
type Concealer func(texts []string) [][]Span

// Span is a part of a text, in bytes.
type Span struct{ Start, End int }

// Frame is a JPEG picture of the screen. Data is empty if none came before the context ended.
type Frame struct {
	Data []byte
	// Width is the width of the viewport in the units of a Rect.
	Width float64
}

// Shot says what to take a picture of: the viewport, unless Clip or FullPage is set.
type Shot struct {
	// Clip is in viewport coordinates, and may reach outside the viewport.
	Clip     *Rect
	FullPage bool
	PNG      bool
	Quality  int
	// MaxSide scales the picture down so that neither side is longer.
	MaxSide int
	// Part, if set, is told how much of the page a FullPage picture has.
	Part *Part
}

// Part is a stretch of a page's height.
type Part struct{ From, To, Of float64 }

// Rect is a box in viewport coordinates.
type Rect struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	W float64 `json:"w"`
	H float64 `json:"h"`
}

// Point is a position in viewport coordinates.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Centre is the middle of the box.
func (r Rect) Centre() Point { return Point{X: r.X + r.W/2, Y: r.Y + r.H/2} }

// Contains reports whether a point is in the box.
func (r Rect) Contains(p Point) bool {
	return p.X >= r.X && p.X < r.X+r.W && p.Y >= r.Y && p.Y < r.Y+r.H
}

// Intersect returns the part of the box that is in another, or the zero Rect.
func (r Rect) Intersect(other Rect) Rect {
	x, y := max(r.X, other.X), max(r.Y, other.Y)
	w, h := min(r.X+r.W, other.X+other.W)-x, min(r.Y+r.H, other.Y+other.H)-y
	if w <= 0 || h <= 0 {
		return Rect{}
	}
	return Rect{X: x, Y: y, W: w, H: h}
}

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Options is what a run asks of any target. Each adapter takes what applies to it.
type Options struct {
	// URL is the run's address. An attached browser picks its tab by it; none navigates to it.
	URL string
	// Scratch is a folder for the target's files, which the caller removes.
	Scratch string
	// Width and Height are the viewport. An attached target keeps its own when they are 0.
	Width, Height int
	Surroundings  Surroundings
	Credentials   Credentials
	// Sink receives the app's events.
	Sink func(Event)
	// Intercept, if set, rules on each navigation. With InterceptAll it rules on all that scripts send too.
	Intercept    Interceptor
	InterceptAll bool
	// InterceptLater leaves it unasked until a Divert.
	InterceptLater bool
	// NoLinkLocal keeps a browser that we start from the addresses at which clouds serve a machine's credentials.
	NoLinkLocal bool
	// Cover has a Coverer count what runs, which slows the app.
	Cover bool
	// FirstRef is where refs begin.
	FirstRef int
}
