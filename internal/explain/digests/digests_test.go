package digests

import (
	"strings"
	"testing"
)

func TestOnlyARealChangeCounts(t *testing.T) {
	var before Log
	before.Asset("http://a:1/app.js?t=1", "aa")
	before.Asset("http://a:1/@vite/client", "token")
	before.Answer("GET", "http://a:1/api/items", 200, "[]")
	before.Answer("GET", "http://a:1/api/time", 200, "1")
	before.Answer("GET", "http://a:1/api/time", 200, "2")
	found := len(before.Entries)
	before.Asset("http://a:1/app.js?t=2", "bb")

	for want, sees := range map[string]func(*Log){
		"": func(now *Log) {
			now.Asset("https://b/app.js", "aa")
			now.Asset("https://b/@vite/client", "another")
			now.Asset("https://b/lazy.js", "cc")
			now.Answer("GET", "https://b/api/time", 200, "3")
		},
		"/app.js":        func(now *Log) { now.Asset("http://a:1/app.js?t=2", "bb") },
		"GET /api/items": func(now *Log) { now.Answer("GET", "http://a:1/api/items", 200, "[1]") },
		"GET /api/time":  func(now *Log) { now.Answer("GET", "http://a:1/api/time", 500, "") },
	} {
		var now Log
		if sees(&now); strings.Join(now.Changes(before.Entries, found), " ") != want {
			t.Errorf("the change is %q, not %q", strings.Join(now.Changes(before.Entries, found), " "), want)
		}
	}
}
