package steps_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// lines pairs a line as it may be written with its usual form, where that differs.
var lines = [][2]string{
	{`open /login`}, {`open /a#b # why`, `open /a#b`}, {`GoTo "/a b"`, `open "/a b"`}, {`back`}, {`window 2`}, {`window "Pay"`}, {`viewport 390×844`, `viewport 390x844`},
	{`scroll down`}, {`scroll "List" bottom`}, {`scroll to e4`}, {`Click BUTTON 'Ada's hat'`, `click button "Ada's hat"`}, {`click “Sign in”`, `click "Sign in"`},
	{"click\u00a0\t\"A # b\"", `click "A # b"`}, {`click "Add" in "Lamp" nth=2`}, {`click "Add" nth=2 in row "Lamp" in table`}, {`click css=#pay`}, {`click css=".a > b"`},
	{`click testid=x`}, {`click at=3,4`}, {`click button "Pay" [ref=e12]`, `click e12`}, {`drag "A" to "B"`}, {`fill textbox "a"`}, {`fill "A" in "B" "c"`},
	{`fill "A" "x{{pin}}\{{y}} \"q\" \\ \n"`}, {`select "Size" "L"`}, {`type "hi"`}, {`press Control+A`}, {`upload "Photo" a/b.png`, `upload "Photo" "a/b.png"`},
	{`dialog accept "Ada"`}, {`dialog dismiss`}, {`cookie a "b"`}, {`storage local a "b"`}, {`clear network`}, {`eval "1 + 1"`}, {`cdp Page.reload`, `cdp Page.reload {}`},
	{`cdp A.b {"c": "# d"} # e`, `cdp A.b {"c": "# d"}`}, {`wait 0.5s`, `wait 500ms`}, {`wait no text "Loading"`}, {`expect testid=n text "1"`}, {`expect row count 0`},
	{`wait text "A" within 2m`}, {`wait for "A" hidden WITHIN 90 s`, `wait "A" hidden within 1m30s`},
	{`expect "A" value ""`}, {`expect request post /api 200`, `expect request POST "/api" 200`}, {`expect no errors`}, {`expect url "/a"`}, {`expect button "A" disabled`},
	{`emulate Reduced-Motion`, `emulate reduced-motion`}, {`emulate offline`}, {`emulate device iphone15 pro Landscape`, `emulate device "iPhone 15 Pro landscape"`},
	{`emulate locale de_de`, `emulate locale "de-DE"`}, {`emulate timezone "Asia/Tokyo"`}, {`emulate location -48.10, 11.6`, `emulate location -48.1,11.6`},
	{`clock "2027-01-31T23:59"`}, {`clock 2027-01-31`, `clock "2027-01-31"`}, {`clock +2h`}, {`clock +36H`, `clock +1d12h`}, {`clock +90s`, `clock +1m30s`}, {`grant location`},
	{`click "A" in "B" with shift+CMD`, `click "A" in "B" with Shift+Meta`}, {`drag "A" to "B" with mod`, `drag "A" to "B" with Mod`}, {`save state "a b.json"`},
	{`expect clipboard "a"`}, {`wait download "a.csv" within 2m`},
}

func TestLinesParseToTheirUsualForm(t *testing.T) {
	for _, c := range lines {
		want := c[0]
		if c[1] != "" {
			want = c[1]
		}
		if got, err := steps.Parse("# first\r\n\r\n"+c[0], 1); err != nil || got[0].String() != want || got[0].Line != 3 {
			t.Errorf("%s: got %v, %v", c[0], got, err)
		}
	}
}

func TestABadLineGivesItsNumberAndTheNearestForm(t *testing.T) {
	for line, want := range map[string]string{
		`clik "A"`: `"clik" is not a verb.*write: click button`, `click Save`: "put a name in quotes", `click #pay`: "css=#pay", `click "A`: "quote is not closed",
		`fill "A"`: "both an element and the text", `fill "A" b`: "must come last", `click "A" nth=0`: "nth counts from 1", `wait 5`: "not a time", `wait 2m`: "30s at most",
		`wait text "A" within`: "the time", `wait text "A" within 1h`: "10m at most", `wait text "A" within -1s`: "not a time",
		`expect "A"`: "one of text, value", `expect request GET "/a" 99`: "100 to 599", `viewport big`: "WIDTHxHEIGHT", `cdp A.b {`: "not JSON", `type "a" "hunter2"`: "one string too many",
		`emulate ofline`: "nearest is offline", `emulate device "iFone 15"`: `nearest is "iPhone 15"`, `emulate locale german`: "not a locale", `emulate timezone "Local"`: "not a time zone",
		`emulate location 91,0`: "-90 to 90", `emulate location NaN,0`: "-90 to 90", `clock "2027-02-30"`: `not a date.*write: clock "2027`, `clock -2h`: `begins with \+`, `clock +2`: "not a time to skip",
		`clock +99999d`: "ten years", `grant camera`: "one of clipboard", `click "A" with Shfit`: "nearest is Shift", `save a.json`: "write: save state", `expect clipboard ""`: "is empty",
	} {
		_, err := steps.Parse("back\n"+line, 5)
		if err == nil {
			t.Fatalf("%s was accepted", line)
		}
		fixture.Match(t, err.Error(), "^line 2: ", want, "!hunter2")
	}
	if _, err := steps.Parse(strings.Repeat("back\n", 51), steps.MaxActLines); err == nil {
		t.Error("51 steps were accepted")
	}
}

func TestAnyTextSurvivesBeingWrittenAsAStep(t *testing.T) {
	fixture.Seed(t)
	text := rapid.StringOfN(rapid.OneOf(rapid.RuneFrom([]rune("\"'“”\\{}# \n\t=n")), rapid.RuneFrom(nil, unicode.L, unicode.P, unicode.S)), 0, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		name, value := "a"+text.Draw(t, "name"), text.Draw(t, "value")
		step := steps.Step{Verb: "fill", Target: &steps.Locator{Name: name, In: &steps.Locator{CSS: name}}, Value: steps.Literal(value)}
		got, err := steps.Parse(step.String(), 1)
		if err != nil || !reflect.DeepEqual(got[0].Target, step.Target) || got[0].Value.Text() != value || got[0].Value.HasSecret() {
			t.Fatalf("%s came back as %v, %v", step, got, err)
		}
	})
}

func TestAClockStepSurvivesBeingWrittenAndMovesTheClockAsItSays(t *testing.T) {
	fixture.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		now, at := time.Unix(rapid.Int64Range(1e9, 2e9).Draw(t, "now"), 0), time.Unix(rapid.Int64Range(1e6, 7e9).Draw(t, "at"), 0)
		skip := time.Duration(rapid.Int64Range(1, 3e11).Draw(t, "skip")) * time.Millisecond
		zone, _ := time.LoadLocation(rapid.SampledFrom([]string{"Asia/Tokyo", "America/Phoenix", "UTC"}).Draw(t, "zone"))
		script, err := steps.Parse(fmt.Sprintf("emulate timezone %s\nclock %q\n%s", zone, at.In(zone).Format(time.DateTime), steps.Step{Verb: "clock", Skip: skip}), 3)
		var around adapters.Surroundings
		for _, step := range script {
			around = step.Change(around, now)
		}
		if got := now.Add(around.Clock); err != nil || !got.Equal(at.Add(skip)) {
			t.Fatalf("%v gives %v, %v", script, got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, c := range lines {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, script string) {
		parsed, _ := steps.Parse(script, 10)
		for _, step := range parsed {
			if again, err := steps.Parse(step.String(), 1); err != nil || again[0].String() != step.String() {
				t.Errorf("%q came back as %q, %v", step, again, err)
			}
		}
	})
}
