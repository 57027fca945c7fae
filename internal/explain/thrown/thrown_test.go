package thrown

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/uidebug/uidebug/adapters"
)

func told(e Error) string {
	if len(e.Stack) == 0 {
		return e.Message
	}
	return fmt.Sprintf("%s @ %s:%d:%d of %d", e.Message, e.Stack[0].URL, e.Stack[0].Line, e.Stack[0].Column, len(e.Stack))
}

var logs = map[string]string{
	"⨯ TypeError: no name\n    at Row (app/(desk)/page.jsx:7:50)\n>  7 |   return x\n GET / 200 in 5ms":                                  "TypeError: no name @ app/(desk)/page.jsx:7:50 of 1",
	"Error: late\n    at async file:///srv/my%20app/a.mjs:1:2\n    at x (/srv/my app/b.ts:3:4) {":                                        "Error: late @ file:///srv/my%20app/a.mjs:1:2 of 2",
	"  ✖ TypeError (500): no shelf\n    at Object.handler server/api/count.get.js:5:22\n    … 5 frames":                                  "TypeError (500): no shelf @ server/api/count.get.js:5:22 of 1",
	"Traceback (most recent call last):\n  File \"/lib/x.py\", line 1, in a\n    a()\n  File \"/app/v.py\", line 9, in b\nKeyError: 'k'": "KeyError: 'k' @ /app/v.py:9:0 of 2",
	"NoMethodError: undefined\napp/models/cart.rb:12:in `total'":                                                                         "NoMethodError: undefined @ app/models/cart.rb:12:0 of 1",
	"panic: nil map\nmain.save()\n\t/src/main.go:31 +0x1d":                                                                               "panic: nil map @ /src/main.go:31:0 of 1",
	"PHP Fatal error: Uncaught Error in /var/www/cart.php:8\n#0 /var/www/index.php(3): go()":                                             "PHP Fatal error: Uncaught Error in /var/www/cart.php:8 @ /var/www/cart.php:8:0 of 2",
	"ready at http://localhost:3000\nWarning: see src/a.js:1:2 for more\nError: with no stack":                                           "",
}

func TestLogs(t *testing.T) {
	for log, want := range logs {
		if got := told(append(InLog(strings.Split(log, "\n")), Error{})[0]); got != want {
			t.Errorf("%q gave %q", log, got)
		}
	}
}

func TestBodies(t *testing.T) {
	for body, want := range map[string]string{
		"0:{}\n1:E{\"digest\":\"4\",\"message\":\"no limit\",\"stack\":[[\"raise\",\"/a/.next/c.js\",78,157,0]]}":             "no limit @ about://React/Server//a/.next/c.js:78:157 of 1",
		`{"message":"no shelf","stack":["no shelf","at handler (/a/count.js:5:22)","at /a/node_modules/h3/i.mjs:1:2)","at cu`: "no shelf @ /a/count.js:5:22 of 2",
		`{"error":"x","stack":"TypeError: no\n    at f (/a/b.js:1:2)"}`:                                                       "TypeError: no @ /a/b.js:1:2 of 1",
		`<pre>TypeError: no &#39;x&#39;<br> &nbsp; &nbsp;at file:///a/server.js:12:27<br></pre>`:                              "TypeError: no 'x' @ file:///a/server.js:12:27 of 1",
		`<table><tr><th>Exception Location:</th>` + "\n" + `<td><span>/a/views.py</span>, line 12, in cart</td></tr>`:         " @ /a/views.py:12:0 of 1",
		`{"message":"Out of stock"}`:          "",
		`<script>at x (/a/b.js:1:2)</script>`: "",
	} {
		if got := told(InBody(body)); got != want {
			t.Errorf("%q gave %q", body, got)
		}
	}
}

func TestErrorsAreToldApartAmongOtherLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines, want, got []string
		for _, log := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(logs))), 0, 5).Draw(t, "logs") {
			if lines = append(append(lines, strings.Split(log, "\n")...), rapid.StringMatching(`[a-z 0-9]{0,20}`).Draw(t, "noise")); logs[log] != "" {
				want = append(want, logs[log])
			}
		}
		for _, e := range InLog(lines) {
			got = append(got, told(e))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func FuzzInBody(f *testing.F) {
	for log := range logs {
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if e := InBody(body); len(e.Stack) > maxFrames+1 || slices.ContainsFunc(e.Stack, func(at adapters.Location) bool { return at.URL == "" }) {
			t.Errorf("%q gave %v", body, e)
		}
	})
}
