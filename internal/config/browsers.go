package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/team/queue"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// The browsers that a target may run in.
const (
	Chromium = "chromium"
	Firefox  = "firefox"
)

// IsFirefox reports whether the target runs in Firefox.
func (t Target) IsFirefox() bool { return t.IsBrowser() && t.Browser == Firefox }

// In returns the target as it runs in a browser, which with "" is its own.
func (t Target) In(browser string) Target {
	if browser != "" && t.IsBrowser() && t.IsFirefox() != (browser == Firefox) {
		// The program that it names is the other browser.
		t.Browser, t.ExecutablePath = browser, ""
	}
	return t
}

// Browsers reads a list of browsers, such as "chromium,firefox", for a run of the target.
func (t Target) Browsers(list string) (names []string, err error) {
	for _, given := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		name := strings.ToLower(given)
		if name == "chrome" {
			name = Chromium
		}
		switch {
		case name != Chromium && name != Firefox:
			return nil, fmt.Errorf("%s is not a browser that uidebug drives; use chromium, firefox, or chromium,firefox", textfmt.Quote(textfmt.Clip(given, 40)))
		case !t.IsBrowser():
			return nil, fmt.Errorf("target %q is no browser, so no browser can be chosen for it", t.Name)
		case name == Firefox && t.Attached():
			return nil, fmt.Errorf("target %q attaches to a running Chrome by its cdpUrl, which Firefox cannot stand in for; give the app's url instead", t.Name)
		case !slices.Contains(names, name):
			names = append(names, name)
		}
	}
	return names, nil
}

// NeedIn is Need for a run in a browser, and then perhaps in a second.
func (t Target) NeedIn(browser, second string) (queue.Need, error) {
	need, err := t.In(browser).Need()
	if second != "" {
		need.Capability = queue.Browsers
	}
	return need, err
}

// Needs lists what a team's runs of the target may need.
func (t Target) Needs() (all []queue.Need) {
	for _, browsers := range [][2]string{{}, {Chromium}, {Firefox}, {Chromium, Firefox}} {
		if _, err := t.Browsers(browsers[0] + "," + browsers[1]); err != nil {
			continue
		}
		if need, err := t.NeedIn(browsers[0], browsers[1]); err == nil && !slices.Contains(all, need) {
			all = append(all, need)
		}
	}
	return all
}
