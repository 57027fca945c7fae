package adapters

import (
	"strings"
	"time"
)

// Event is something that happened in the app. An adapter passes each to the sink that it was opened with, from any
// goroutine. The sink must not block or call the adapter.
type Event interface{ event() }

// Console is a line that the app logged, or an error that it did not catch.
type Console struct {
	// Level is "error", "warning", "info", "log" or "debug".
	Level    string
	Text     string
	Uncaught bool
	// Alike, if set, is Text as Chrome would word it, so that an error is the same finding in each browser.
	Alike string
	// ID is set on an uncaught error, for Handled to refer to.
	ID string
	// FromBrowser marks the browser's own remarks, as opposed to the app's.
	FromBrowser bool
	// OurDoing marks what a toolkit logs because we asked about its tree.
	OurDoing bool
	// Stack is innermost first. Thrown is the stack of an error that was logged.
	Stack, Thrown []Location
}

// Thrown is an error as it is thrown, before anything could catch it. See Overhear.
type Thrown struct{ Text string }

// Misread is a request that was answered with a page, and whose answer the app tried to read as JSON.
type Misread struct{ URL string }

// Handled withdraws an uncaught error: a rejected promise that the app has caught after all.
type Handled struct{ ID string }

// Location is a place in a script. Line and Column count from 1.
type Location struct {
	Function, URL string
	Line, Column  int
}

// Exchange is an HTTP request and what is known of its answer. It is sent again, with the same ID, as more is known.
type Exchange struct {
	ID          string
	Method, URL string
	// Type is "document", "fetch", "xhr", "script", "image" and so on.
	Type string
	// Top marks the page of a window, as opposed to that of a frame.
	Top                             bool
	Started                         time.Time
	Duration                        time.Duration
	Status                          int
	RequestHeaders, ResponseHeaders map[string]string
	RequestBody, ResponseBody       string
	// Failure says why there is no answer. Aborted means that the app, the user or we gave up on it.
	Failure string
	Aborted bool
	Done    bool
	// Tag is that of the interceptor's ruling, if it did anything but pass the request on.
	Tag string
	// Initiator is the code, or the markup, that asked for it.
	Initiator []Location
	// Ticked marks one that a repeating timer sent, where the target can tell.
	Ticked bool
}

// Header returns one of a request's or a response's headers, however its name is spelt.
func Header(headers map[string]string, name string) string {
	for key, value := range headers {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// Carried is a header or a storage entry that may have a credential in it, and that no other event tells of.
type Carried struct{ Name, Value string }

// Noticed is the app reading an answer that an interceptor made.
type Noticed struct{}

// Loaded is a script, page, style sheet or picture that the app has loaded. Digest changes when its content does.
type Loaded struct{ Type, URL, Digest string }

// SocketMessage is a WebSocket frame, or the opening, failing or closing of the socket.
type SocketMessage struct {
	URL string
	// Kind is "open", "sent", "received", "error" or "closed".
	Kind string
	Data string
}

// Navigation is a window's move to a new address.
type Navigation struct {
	URL          string
	SameDocument bool
	// FormGet is set if a form caused it, with the GET method.
	FormGet bool
	// Refused is set if the move was not allowed, and so did not happen.
	Refused bool
}

// Dialog is a native dialog: "alert", "confirm", "prompt", "beforeunload" or "file chooser".
type Dialog struct{ Kind, Message string }

// WindowChange is a window that opened or closed.
type WindowChange struct {
	Number int
	URL    string
	// Title is set in place of URL by a native app.
	Title  string
	Closed bool
}

// Download is a file that the app saved. The receiver may move the file at Path, which is empty if the download failed.
// It is told of twice: as it has Begun, and at its end.
type Download struct {
	Name, URL, Path string
	Begun           bool
	// TooLarge marks one that was given up, as it is over MaxDownload.
	TooLarge bool
}

// MaxDownload is the largest file that an app may save.
const MaxDownload = 256 << 20

// BrokenImage is a picture that the app shows and that could not be loaded or decoded.
type BrokenImage struct {
	URL      string `json:"url"`
	Name     string `json:"name"`
	Selector string `json:"selector"`
	// Node is set for the first few.
	Node *Node `json:"node"`
}

// Freeze is work that kept the app from responding. Only a script has a Stack.
type Freeze struct {
	Duration time.Duration
	Stack    []Location
	// Worked is how much of that time the processor gave it, or 0 if that is not known.
	Worked time.Duration
	// Ended is set if the script had to be stopped.
	Ended bool
	// Request is the address of the synchronous request that the script waited for, if it did.
	Request string
}

// Output is a line that the app's process printed or logged.
type Output struct{ Text string }

// Crash is the death of the app, or of a part of it. What names its cause, the same way each time.
type Crash struct {
	What, Detail string
	Stack        []Location
}

// Panic is a bug of the adapter's own, by which it has missed something.
type Panic struct{ Fault string }

// Lost is the end of the target, from a crash or a broken connection.
type Lost struct{ Why string }

func (Console) event()       {}
func (Misread) event()       {}
func (Handled) event()       {}
func (Thrown) event()        {}
func (Exchange) event()      {}
func (SocketMessage) event() {}
func (Navigation) event()    {}
func (Dialog) event()        {}
func (WindowChange) event()  {}
func (Download) event()      {}
func (BrokenImage) event()   {}
func (Freeze) event()        {}
func (Loaded) event()        {}
func (Lost) event()          {}
func (Output) event()        {}
func (Crash) event()         {}
func (Noticed) event()       {}
func (Carried) event()       {}
func (Panic) event()         {}
