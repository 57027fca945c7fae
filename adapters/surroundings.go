package adapters

import "time"

// Surroundings is what a browser is made to tell the app of its user and their machine. The zero value is the truth.
type Surroundings struct {
	// Scheme is "dark" or "light", and Network is Offline or Slow.
	Scheme, Network  string
	ReducedMotion    bool
	Device           Device
	Locale, Timezone string
	Position         Position
	// Clock is how far the app's clock is ahead of the machine's.
	Clock   time.Duration
	Granted Grants
}

// The states of the network, other than the true one.
const (
	Offline = "offline"
	Slow    = "slow"
)

// Position is a place on Earth, if it is Known.
type Position struct {
	Latitude, Longitude float64
	Known               bool
}

// Grants is what the app may use without asking.
type Grants struct{ Clipboard, Location, Notifications bool }

// Credentials is what a site that is not open to everyone asks of each request.
type Credentials struct {
	Headers map[string]string
	// User and Password answer a server that asks for them.
	User, Password string
	// For reports whether an address may have them.
	For func(address string) bool
}

// The Failure of a request that was made Offline, and of a page whose server asked for a user and a password and got none.
const (
	NoNetwork  = "net::ERR_INTERNET_DISCONNECTED"
	LoginAsked = "net::ERR_INVALID_AUTH_CREDENTIALS"
)

// Given reports whether there are any.
func (c Credentials) Given() bool { return len(c.Headers) > 0 || c.HasLogin() }

// HasLogin reports whether there is a user or a password.
func (c Credentials) HasLogin() bool { return c.User+c.Password != "" }
