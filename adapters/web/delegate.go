package web

import (
	"context"
	"encoding/json"

	"github.com/uidebug/uidebug/adapters"
)

// This file is what a protocol must supply. It is shaped on WebDriver BiDi, whose names the comments give.
//
// A method that takes a context is called without the browser's lock, and may wait. One that takes none may be called
// with the lock held, and must not. The delegate tells of events through the methods of Browser and Window that say so.

// Delegate is a browser as one protocol reaches it.
type Delegate interface {
	// CatchUp returns once every event that has arrived has been told of. The lock is not held.
	CatchUp()
	// Titles returns the title of each window by its id, without waiting for any page.
	Titles(ctx context.Context) (map[string]string, error)
	// Surround changes the surroundings of every window, frame and worker, and of those to come (the emulation module).
	Surround(ctx context.Context, to adapters.Surroundings) error
	// Verbs are the actions that only this protocol has.
	Verbs() map[adapters.Verb]Verb
}

// Context is a window's top-level browsing context.
type Context interface {
	// Navigate returns once the page has begun to arrive (browsingContext.navigate). With direct, no service worker answers.
	Navigate(ctx context.Context, address string, direct bool) error
	// Traverse and Reload return before the navigation that they start (traverseHistory, reload).
	Traverse(ctx context.Context, delta int) error
	Reload(ctx context.Context) error
	// ForgetHistory leaves the page in hand as the only one to go back to.
	ForgetHistory(ctx context.Context)
	BypassCache(ctx context.Context, on bool) error      // network.setCacheBehavior
	Resize(ctx context.Context, width, height int) error // setViewport
	Activate(ctx context.Context) error
	Close()

	// Point and Press send real input, and a key stays down until it is let go (input.performActions).
	// Insert enters a text at once, as if it were pasted.
	Point(ctx context.Context, events []Pointer) error
	Press(ctx context.Context, events []Key) error
	Insert(ctx context.Context, text string) error

	// Layout and Capture make a screenshot (captureScreenshot). Film returns the window as it was last painted.
	Layout(ctx context.Context) (Layout, error)
	Capture(ctx context.Context, c Capture) ([]byte, error)
	Film(ctx context.Context) (adapters.Frame, error)

	// Preload runs a script ahead of the app's own in each new document, until remove is called (script.addPreloadScript).
	Preload(ctx context.Context, script string) (remove func(), err error)

	// Cookies returns those of the page in hand, or all of the browser's (storage.getCookies, setCookie, deleteCookies).
	Cookies(ctx context.Context, all bool) ([]Cookie, error)
	SetCookie(ctx context.Context, c Cookie) error
	ClearCookies()
	// ClearStorage drops an origin's caches and service workers, and with data all that it has stored.
	ClearStorage(ctx context.Context, origin string, data bool) error
}

// Paused is a request that waits to be ruled on (network.continueRequest, failRequest, provideResponse).
type Paused interface {
	Continue()
	Fail()
	Answer(status int, phrase string, headers [][2]string, body string)
	// Park has the request told of once more, at a point from which it could not be sent even if we died.
	Park()
}

// Pointer is a mouse event: "move", "down", "up" or "wheel". A "pause" is the ClickGap within a double click.
type Pointer struct {
	Type string
	adapters.Point
	// Button is "left" or "right". On a move it is the one that is held.
	Button string
	Clicks int
	Delta  adapters.Point
}

// Key is a key that goes down or up. Its Name is one character, or one of KeyNames.
type Key struct {
	Name string
	Up   bool
}

// Layout is the part of a page that is in view, the size of the whole, and how many pixels there are to the unit.
type Layout struct {
	View, Content adapters.Rect
	Density       float64
}

// Capture asks for a picture of the viewport, or of Clip, which is in the page's coordinates and may lie Beyond it.
type Capture struct {
	Clip        *adapters.Rect
	Scale       float64
	Beyond, PNG bool
	Quality     int
}

// Cookie is one that lasts for the session unless Expires, in seconds since 1970, is above 0.
type Cookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain,omitempty"`
	Path     string  `json:"path"`
	Expires  float64 `json:"expires,omitempty"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
	// Partition is the protocol's own.
	Partition json.RawMessage `json:"partitionKey,omitempty"`
}
