package writes_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit/writes"
)

func request(line string) adapters.Request {
	parts := append(strings.SplitN(line, " ", 3), "")
	return adapters.Request{Method: parts[0], URL: "http://app.test" + parts[1], Body: parts[2]}
}

func TestWhatIsAWrite(t *testing.T) {
	for line, want := range map[string]bool{
		"GET /a?query=lamp": false, "HEAD /a": false, "OPTIONS /a": false, "GET /graphql?query={a}": false,
		`POST /graphql {"query":"# mutation\nquery A { mutation }","variables":{}}`:               false,
		`POST /graphql [{"query":"{a}"},{"query":"fragment F on T {a} query {...F}"}]`:            false,
		`POST /graphql {"query":"query A {a} mutation B {b}","operationName":"A"}`:                false,
		`POST /graphql {"query":"query A {a} mutation B {b}","operationName":"B"}`:                true,
		`POST /graphql {"query":"query A {a} mutation B {b}"}`:                                    true,
		`POST /graphql [{"query":"{a}"},{"query":"mutation {b}"}]`:                                true,
		`POST /graphql {"extensions":{"persistedQuery":{"sha256Hash":"ab"}},"operationName":"A"}`: true,
		`POST /searches {"query":"query plans"}`:                                                  true, `POST /searches {"query":"{a}","name":"Mine"}`: true, `PUT /graphql {"query":"{a}"}`: true,
		"POST /a": true, "POST /a []": true, "DELETE /a": true, "PURGE /a": true, "WS /a {}": true,
		"GET /a?_method=DELETE": true, "GET /graphql?query=mutation{b}": true,
	} {
		if got := writes.Is(request(line)); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestAPatternNamesWholePaths(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{"/api/search", "POST /api/search?q=1", "POST /api/search/delete"},
		{" post  /api/search/ ", "POST /api/search", "DELETE /api/search"},
		{"/rpc/*.list", "POST /rpc/orders.list", "POST /rpc/ordersXlist"},
		{"*/query", "POST /a/b/query", "POST /query/run"},
		{"/api?op=get*", "POST /api?op=getUser", "POST /api?op=setUser"},
		{"http://app.test/a", "POST /a", "POST /b"},
	} {
		if p, err := writes.ParsePattern(c.pattern); err != nil || !p.Matches(request(c.matches)) || p.Matches(request(c.misses)) {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if _, err := writes.ParsePattern("search the list"); err == nil {
		t.Error("words were taken for a pattern")
	}
}

func FuzzAMutationIsNeverARead(f *testing.F) {
	f.Add("query A {a}", "/rpc/*")
	f.Add("fragment F on T {a}", "POST \xff")
	f.Fuzz(func(t *testing.T, more, pattern string) {
		body, _ := json.Marshal(map[string]string{"query": "mutation {b}\n" + more})
		r := request("POST /graphql " + string(body))
		if !writes.Is(r) {
			t.Errorf("%s is a read", body)
		}
		if p, err := writes.ParsePattern(pattern); err == nil && p.Matches(r) && !strings.Contains(pattern, "*") && !strings.Contains(pattern, "/graphql") {
			t.Errorf("%q matches", pattern)
		}
	})
}
