package finding

import (
	"cmp"
	"strings"
)

// usualBrowser is the one that a document which names none was made in.
const usualBrowser = "chromium"

// Second is the browser in which a run was taken again.
type Second struct {
	Browser string `json:"browser"`
	// Unfinished says why the app could not be judged there, if it could not.
	Unfinished string `json:"unfinished,omitempty"`
	// Served is the document's Served, as that browser loaded the app.
	Served []string `json:"served,omitempty"`
}

// BrowserName is a browser's name as a sentence has it.
func BrowserName(browser string) string {
	browser = cmp.Or(browser, usualBrowser)
	return strings.ToUpper(browser[:1]) + browser[1:]
}

// BrowserOf returns the browser that saw a finding, or with the zero one, that the run began in.
func (d *Document) BrowserOf(f Finding) string { return cmp.Or(f.Browser, d.Browser, usualBrowser) }

// OnlyIn says, after a separator, that only one of a run's browsers shows the finding, or returns "".
func (f Finding) OnlyIn(separator string) string {
	if f.Only == "" {
		return ""
	}
	return separator + "only in " + BrowserName(f.Only)
}
