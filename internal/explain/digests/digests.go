// Package digests records what an app's code, assets and responses were, so that a later run can tell whether they changed.
package digests

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	maxEntries = 3000
	// maxAnswers bounds the entries for one request, since a poll may never get the same answer twice.
	maxAnswers = 4
)

// Log is a list of entries, each "DIGEST NAME", with one for each change. The zero value is empty.
type Log struct {
	Entries []string
	latest  map[string]string
	answers map[string]int
}

var (
	// tooling is a dev server's own code, which differs from one start to the next.
	tooling     = regexp.MustCompile(`/@vite/|/\.vite/deps/|/@react-refresh`)
	cacheBuster = regexp.MustCompile(`[?&](t|v|_)=[\w.]*`)
)

// nameOf leaves out the origin, so that the app is the same one on any host or port.
func nameOf(address string) string {
	if u, err := url.Parse(address); err == nil && strings.HasPrefix(u.Scheme, "http") {
		address = u.RequestURI()
	}
	return cacheBuster.ReplaceAllString(address[:min(len(address), 200)], "")
}

// Asset notes the digest of a script, page, style sheet or picture. It returns the entry, or "" if it is no news.
func (l *Log) Asset(address, digest string) string {
	if tooling.MatchString(address) {
		return ""
	}
	return l.add(nameOf(address), digest)
}

// Answer notes how a request of the app's was answered.
func (l *Log) Answer(method, address string, status int, body string) string {
	name := method + " " + nameOf(address)
	if l.answers[name] >= maxAnswers && statusOf(l.latest[name]) == fmt.Sprint(status) {
		return ""
	}
	sum := sha256.Sum256([]byte(body))
	entry := l.add(name, fmt.Sprintf("%d:%x", status, sum[:3]))
	if entry != "" {
		l.answers[name]++
	}
	return entry
}

func (l *Log) add(name, digest string) string {
	if l.latest == nil {
		l.latest, l.answers = map[string]string{}, map[string]int{}
	}
	if l.latest[name] == digest || len(l.Entries) >= maxEntries {
		return ""
	}
	l.latest[name], l.Entries = digest, append(l.Entries, digest+" "+name)
	return digest + " " + name
}

func statusOf(digest string) string { return strings.Split(digest, ":")[0] }

// Changes names what is served differently now from when before had this many entries.
// What only one side has loaded proves nothing: a new file always comes with a change to one that refers to it.
func (l *Log) Changes(before []string, count int) (names []string) {
	was := map[string][]string{}
	for i, entry := range before {
		// What was loading as the fault was seen may have been noted just after it.
		if digest, name, _ := strings.Cut(entry, " "); i < count || was[name] == nil {
			was[name] = append(was[name], digest)
		}
	}
	for _, entry := range l.Entries {
		digest, name, _ := strings.Cut(entry, " ")
		now, earlier := l.latest[name], was[name]
		var changed bool
		switch {
		case len(earlier) == 0:
			changed = strings.Contains(name, ".hot-update.")
		case l.answers[name] == 0:
			// A page that has had hot updates still holds the older versions, in no order.
			changed = now != earlier[len(earlier)-1] && !slices.Contains(l.Entries, earlier[len(earlier)-1]+" "+name) || !slices.Contains(earlier, digest)
		// An answer that differed from one time to the next before says nothing by differing again.
		case len(earlier) > 1 || l.answers[name] > 1:
			changed = !slices.ContainsFunc(earlier, func(digest string) bool { return statusOf(digest) == statusOf(now) })
		default:
			changed = now != earlier[0]
		}
		if changed && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
