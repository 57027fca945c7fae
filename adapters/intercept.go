package adapters

import "time"

// Interceptor rules on what the app is about to send. It may be called from any goroutine, and must not block or call
// the adapter.
type Interceptor func(Request) Ruling

// Kinds of Request.
const (
	// KindWindow is the navigation of a window, and KindFrame that of a frame.
	KindWindow = "window"
	KindFrame  = "frame"
	// KindFetch is a script's request, from a page or any kind of worker.
	KindFetch = "fetch"
	// KindBeacon is a request whose answer the app never sees.
	KindBeacon = "beacon"
	// KindMessage is a message on a socket or a data channel.
	KindMessage = "message"
	// KindSocket is the opening of a socket whose messages the browser cannot put to the interceptor.
	KindSocket = "socket"
)

// Request is something that the app is about to send.
type Request struct {
	Kind string
	// Method is "WS" for a message or a socket.
	Method, URL, Body string
	Headers           map[string]string
}

// Ruling is what becomes of a request. The zero value passes it on.
type Ruling struct {
	// Tag marks the request's Exchange, so that what we did to it is not taken for the app's doing.
	Tag string
	// Fail fails it as a broken network would, and Answer answers it. Either way no server hears of it. A navigation
	// that fails leaves its page as it was, and a message is dropped.
	Fail   bool
	Answer *Answer
	// Delay puts the ruling off, and an action waits for the request as for a slow server.
	Delay time.Duration
	// Hold puts off the Answer until it is closed, and no action waits for the request meanwhile. A script that blocks
	// until its answer comes gets it at once.
	Hold <-chan struct{}
	// GiveUp, on a socket that fails, has the adapter let go of the target, since the app cannot be judged without it.
	GiveUp bool
}

// Answer is a response that an interceptor makes up.
type Answer struct {
	Status     int
	Type, Body string
}

// Tags that more than one layer reads.
const (
	// TagOutside marks a navigation that was stopped for where it leads.
	TagOutside = "outside"
	// TagHeld marks a write that was kept from its server.
	TagHeld = "held"
	// TagMock marks a request that a mock step answered or failed.
	TagMock = "mock"
	// TagOffline marks one that failed because the network was cut.
	TagOffline = "offline"
)
