package adapters

import "context"

// State is what keeps a user signed in to a browser's sites. Its JSON is that of Playwright's storageState.
type State struct {
	Cookies []StateCookie `json:"cookies"`
	Origins []StateOrigin `json:"origins"`
}

// StateCookie is a cookie, which lasts for the session if Expires is not above 0.
type StateCookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain"`
	Path     string  `json:"path"`
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite"`
}

// StateOrigin is the local storage of one origin.
type StateOrigin struct {
	Origin       string       `json:"origin"`
	LocalStorage []StateEntry `json:"localStorage"`
}

// StateEntry is one entry of that.
type StateEntry struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Stateful is a target that can give its State. The Seed action puts one in.
type Stateful interface {
	State(ctx context.Context) (*State, error)
}

// Clipboard is a target whose clipboard is the run's to read.
type Clipboard interface {
	Clipboard(ctx context.Context) (string, error)
	// EmptyClipboard leaves one that a person uses too as it is.
	EmptyClipboard(ctx context.Context) error
}

// Notifier is a target that can say which messages the last action showed for a moment, as a toast is shown.
type Notifier interface {
	Notices(ctx context.Context) []string
}
