package web

import (
	"context"

	"github.com/uidebug/uidebug/adapters"
)

// Realm is where a document's scripts run. Its methods fail with ErrMoved once the document has gone.
type Realm interface {
	// Call calls a function and decodes what it resolves to (script.callFunction). An argument is plain data, or a Handle.
	Call(ctx context.Context, function string, arguments []any, out any) error
	// Post is Call that waits for nothing.
	Post(function string, arguments ...any)
	// Run runs a script of ours, and Evaluate one of the user's, whose value it prints (script.evaluate).
	Run(ctx context.Context, script string) error
	Evaluate(ctx context.Context, script string) (string, error)

	// FrameElement returns the element that holds a frame (browsingContext.locateNodes).
	FrameElement(ctx context.Context, frame string) (Handle, error)
	// ClosedRoots returns the closed shadow roots, which no script can reach.
	ClosedRoots(ctx context.Context) []Handle
	// Resource returns the text of something that the document has loaded, or "".
	Resource(ctx context.Context, address string) string

	// SetFile gives a file to the input that an element is, labels or holds, and reports whether there is one (input.setFiles).
	// The ref 0 is the input from which the page's script answers a picker.
	SetFile(ctx context.Context, ref int, path string) (bool, error)
	// DragFile sends one event of a file's drag from outside the window: "dragEnter", "dragOver", "drop" or "dragCancel".
	DragFile(ctx context.Context, event string, at adapters.Point, path string) error
	// CatchPicker has a file picker told of, and not shown, until release is called.
	CatchPicker() (release func())
}

// Handle is a node in the protocol's own terms.
type Handle any
