package session_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func rows(n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, `<tr><td>Customer %d<td><button onclick="done(%d)">Edit %d</button>`, i, i, i)
	}
	return "<table>" + b.String() + "</table>"
}

func TestTreeShowsRolesNamesValuesAndState(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"inner": `<button>Pay</button>`, "home": `<h2>Account</h2><nav aria-label=Main><a href="/a">Away</a></nav>
		<label>Email <input type=email value="a@b.test" required></label><input type=password aria-label=Pin value=swordfish1>
		<label><input type=checkbox checked> News</label><select aria-label=Size><option>S<option selected>M</select>
		<button disabled data-testid=save>Save</button><div style="cursor:pointer">Card</div><p style="color:#777">Pale</p><p hidden>Gone</p>
		<iframe title=Checkout src="OTHER/inner"></iframe>`})
	first := d.observe(run.Observe{})
	fixture.Match(t, first, `page: "home"`, `heading "Account" \[level=2\]`, `navigation "Main"\n  - link "Away" \[ref=e\d+\] href="/a"`,
		`textbox "Email" \[ref=e\d+\] \[email\] \[required\] value="a@b.test"`, `value="<redacted, 10 chars>"`, `checkbox "News" \[ref=e\d+\] \[checked\]`,
		`combobox "Size" \[ref=e\d+\] value="M" options="S \| M"`, `button "Save" \[ref=e\d+\] \[testid=save\] \[disabled\]`, `clickable "Card" \[ref=e`,
		`iframe "Checkout" \[ref=e\d+\]\n  - button "Pay"`, "!Gone", "!swordfish")
	refs := regexp.MustCompile(`ref=e\d+`)
	if again := d.observe(run.Observe{}); fmt.Sprint(refs.FindAllString(again, -1)) != fmt.Sprint(refs.FindAllString(first, -1)) {
		t.Errorf("refs changed:\n%s", again)
	}
	fixture.Match(t, d.observe(run.Observe{Kind: "layout"}), `"Pale" box=\d+,\d+,\d+x\d+ contrast=4.47`)
	fixture.Match(t, d.observe(run.Observe{Kind: "text"}), "Account\n.*Email: a@b.test", "!ref=", "!swordfish")
	fixture.Match(t, d.observe(run.Observe{Kind: "html", Query: "testid=save"}), `^<button disabled="" data-testid="save">Save</button>$`)
	fixture.Match(t, d.observe(run.Observe{Kind: "html"}), "<h2>Account", "!swordfish")
	fixture.Match(t, d.observe(run.Observe{Kind: "dom"}), `"dom" is not a kind`)
}

// The oracle is Chrome's own accessibility tree, read through the cdp step.
func TestNamesAreChromes(t *testing.T) {
	t.Parallel()
	d := open(t, "", nil)
	for i, html := range []string{
		`<button id=x>Save <b>all</b></button>`, `<button id=x aria-label="Close">×</button>`, `<button id=x title=Tip></button>`,
		`<span id=a>One</span><span id=b hidden>Two</span><button id=x aria-labelledby="a b">No</button>`,
		`<label for=x>Email <i aria-hidden=true>*</i></label><input id=x>`, `<input id=x placeholder=Search>`, `<input id=x title=Tip placeholder=Search>`,
		`<label for=x>Send <input value=3> copies</label><input id=x type=checkbox>`, `<a id=x href=#><img src=/dot.svg alt=Home></a>`,
		`<a id=x href=#><div>Top</div><div>Bottom</div></a>`, `<style>#x::before{content:"Go "}</style><button id=x>on</button>`,
		`<button id=x><svg width=9 height=9><title>Menu</title></svg></button>`, `<input id=x type=submit>`, `<input id=x type=image alt=Send src=/dot.svg>`,
		`<button id=x>Pay<span style="display:none"> never</span></button>`, `<button id=x>A<br>B</button>`, `<fieldset id=x><legend>Ship</legend><input></fieldset>`,
		`<select id=x aria-label=Size><option>S</select>`, `<div id=x role=tab>Gen<span>eral</span></div>`, `<h2 id=x>Title <a href=#>link</a></h2>`,
	} {
		d.site.Put(fmt.Sprint(i), html)
		d.must(t, fmt.Sprint("open /", i))
		object := regexp.MustCompile(`"objectId":("[^"]+")`).FindStringSubmatch(d.must(t, `cdp Runtime.evaluate {"expression": "x"}`))
		answer := d.must(t, `cdp Accessibility.getPartialAXTree {"fetchRelatives": false, "objectId": `+object[1]+`}`)
		var want string
		if err := json.Unmarshal([]byte(regexp.MustCompile(`"name":{"type":"computedString","value":("[^"]*")`).FindStringSubmatch(answer)[1]), &want); err != nil {
			t.Fatal(err)
		}
		fixture.Match(t, d.observe(run.Observe{Query: "css=#x"}), `match\n- \w+ "`+regexp.QuoteMeta(strings.Join(strings.Fields(want), " "))+`"`)
	}
}

func TestAHugePageFitsAndIsAllInReach(t *testing.T) {
	d := open(t, "", map[string]string{"home": rows(20000)})
	top := d.observe(run.Observe{})
	if fixture.Match(t, top, `"Edit 1"`, `199\d\d more rows \[cursor=e\d+\]`); len(top) > 8000 {
		t.Errorf("the tree has %d bytes", len(top))
	}
	last := regexp.MustCompile(`"Edit (\d+)"[^"]*$`).FindStringSubmatch(strings.Split(top, "more rows")[0])[1]
	next := d.observe(run.Observe{Cursor: regexp.MustCompile(`cursor=(e\d+)`).FindStringSubmatch(top)[1], Budget: 1000})
	var n int
	_, _ = fmt.Sscan(last, &n)
	if fixture.Match(t, next, fmt.Sprintf(`^[^E]*Edit %d"`, n+1), `there is more \[cursor=`); len(next) > 1000 {
		t.Errorf("the page has %d bytes", len(next))
	}
	fixture.Match(t, d.observe(run.Observe{Query: "Customer 15000"}), `button "Edit 15000" \[ref=e`)
	reply := d.must(t, "click \"Edit 19999\"\nexpect text \"RESULT 19999\"")
	if len(reply) > 8000 {
		t.Errorf("the reply has %d bytes", len(reply))
	}
}

func TestLogsOutliveNavigationsAndReadByCursor(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{
		"inner": `<script>console.info('from the frame')</script>`,
		"home": `<img src=/dot.svg alt=""><img src=/gone.png alt=""><iframe src="OTHER/inner"></iframe><script>console.log('first', {a: 1})
			fetch('/status/201', {method: 'POST', headers: {authorization: 'Bearer abcdef'}, body: '{"name":"Ada","password":"pw"}'})</script>`,
		"next": `<script>console.warn('second')</script>`,
	})
	cursor := regexp.MustCompile(`cursor=(\d+)`).FindStringSubmatch(d.observe(run.Observe{Kind: "console"}))[1]
	d.must(t, "open /next")
	fixture.Match(t, d.observe(run.Observe{Kind: "console"}), `\[log\] first {"a": 1} at /home:1`, "from the frame", "second")
	fixture.Match(t, d.observe(run.Observe{Kind: "console", Cursor: cursor}), "second", "!first")
	fixture.Match(t, d.observe(run.Observe{Kind: "console", Filter: "errors"}), `\(nothing\)`)
	fixture.Match(t, d.observe(run.Observe{Kind: "network"}), `POST /status/201 → 201`, `> {"name":"Ada","password":"<redacted, 2 chars>"}`, `< {"reason"`,
		"gone.png → 404", "!dot.svg", `1 static asset not shown`)
	fixture.Match(t, d.observe(run.Observe{Kind: "network", Query: "/status"}), `(?i)authorization: <redacted, 13 chars>`)
	fixture.Match(t, d.observe(run.Observe{Kind: "navigation"}), "/home.*/next")
	fixture.Match(t, d.observe(run.Observe{Kind: "windows"}), `1 "next" .* \[current\]`)
	d.must(t, "clear console\ncookie theme \"dark\"\ncookie session \"abc\"\nstorage local cart \"3\"")
	fixture.Match(t, d.observe(run.Observe{Kind: "console"}), `\(nothing\)`)
	fixture.Match(t, d.observe(run.Observe{Kind: "storage"}), `cookie "theme" = "dark"`, `cookie "session" = "<redacted`, `local "cart" = "3"`)
}

func heap() uint64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return m.HeapAlloc
}

func TestAFloodDoesNotGrowUsOrHideTheError(t *testing.T) {
	d := open(t, "", map[string]string{"home": `<button onclick="if(!n)console.error('the one');for(let i=0;i<20000;i++)console.log('line',n++);done('logged '+n)">Go</button>
		<script>let n=0;new EventSource('/stream')</script>`})
	before := heap()
	// On a slow machine, all of it in one handler would be stopped as a hang.
	d.must(t, strings.Repeat("click \"Go\"\n", 5)+`wait text "RESULT logged 100000"`)
	if grown := int64(heap() - before); grown > 8<<20 {
		t.Errorf("the heap grew by %d MB", grown>>20)
	}
	fixture.Match(t, d.observe(run.Observe{Kind: "console"}), "line 99999", `early entries are only in \S+console.log`)
	fixture.Match(t, d.observe(run.Observe{Kind: "console", Filter: "errors"}), "the one")
}

func TestLook(t *testing.T) {
	d := open(t, "", map[string]string{"home": `<button style="width:200px;height:50px">Go</button><div style="height:9000px"></div>`})
	for _, c := range []struct {
		look   run.Look
		format string
		size   func(image.Point) bool
	}{
		{run.Look{}, "jpeg", func(p image.Point) bool { return p == image.Pt(1280, 720) }},
		{run.Look{Target: `"Go"`, Format: "png"}, "png", func(p image.Point) bool { return p == image.Pt(200, 50) }},
		{run.Look{FullPage: true}, "jpeg", func(p image.Point) bool { return p.Y > 1900 && p.Y < 2000 }},
	} {
		reply := d.Picture(session.Caller, c.look)
		data, _ := os.ReadFile(reply.Image)
		got, format, err := image.DecodeConfig(bytes.NewReader(data))
		if err != nil || format != c.format || !c.size(image.Pt(got.Width, got.Height)) {
			t.Errorf("%+v gave a %s of %dx%d (%v): %s", c.look, format, got.Width, got.Height, err, reply.Text)
		}
	}
	eyes := fixture.NewModel(t, fixture.Say("A grey button."))
	t.Setenv("OPENAI_BASE_URL", eyes.URL)
	fixture.Match(t, d.Picture(session.Caller, run.Look{Question: "What is there?"}).Text, "^A grey button.$")
	fixture.Match(t, eyes.Requests()[0][:400], "data:image/jpeg;base64|What is there")
}
