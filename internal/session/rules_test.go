package session_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
)

// ruleCases is one rule's markup. What fires is keyed by a pattern that its finding must match.
type ruleCases struct {
	fires map[string]string
	quiet []string
}

const (
	long    = "A sentence that is a good deal longer than the narrow box that it was put in"
	square  = `data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAACAAAAAgAQMAAABJtOi3AAAAA1BMVEUzZpk7I4HSAAAADElEQVR4nGNgGNwAAACgAAGwBmIYAAAAAElFTkSuQmCC`
	spinner = `<style>@keyframes turn{to{rotate:1turn}}.spinner{width:20px;height:20px;border:2px solid;animation:turn 1s infinite}</style>`
)

var pageRules = map[string]ruleCases{
	finding.LowContrast: {
		fires: map[string]string{
			`medium.*"Plain".*1\.6:1, needs 4\.5:1`: `<p style="color:#ccc">Plain</p>`,
			`"Modern"`:                              `<p style="color:oklch(0.85 0.05 240)">Modern</p>`,
			`"Faded"`:                               `<div style="opacity:.3"><p>Faded</p></div>`,
			`"Layered"`:                             `<div style="background:#000"><p style="background:rgb(255 255 255/.8);color:#fff">Layered</p></div>`,
			`"Gradient".*pixels`:                    `<p style="background:linear-gradient(#eee,#ddd);color:#fff">Gradient</p>`,
			`"Photo".*pixels`:                       `<div style="position:relative"><img alt="" src="` + square + `" width=120 height=120><b style="position:absolute;left:9px;top:40px;color:#37a">Photo</b></div>`,
			`high.*"Invisible"`:                     `<p style="color:#fdfdfd">Invisible</p>`,
			`low.*"Nearly"`:                         `<p style="color:#808080">Nearly</p>`,
			`"Large".*needs 3:1`:                    `<h1 style="color:#c4c4c4">Large</h1>`,
			`"Typed"`:                               `<input aria-label=Typed value=abc style="color:#d5d5d5">`,
			`"Shadowed"`:                            `<div><template shadowrootmode=open><p style="color:#bbb">Shadowed</p></template></div>`,
			`"Clear shadow"`:                        `<p style="color:#cbb;text-shadow:0 0 0 transparent">Clear shadow</p>`,
			`"Dropped"`:                             `<p style="color:#bcb;filter:drop-shadow(0 0 1px #fff)">Dropped</p>`,
			`"Framed"`:                              `<iframe title=f srcdoc="<p style='color:#cbc'>Framed</p>"></iframe>`,
			`"Far down"`:                            `<p style="margin-top:3000px;color:#bcc">Far down</p>`,
			`"Price 12".*50 times`:                  `<ul>` + strings.Repeat(`<li style="color:#cac">Price 12</li>`, 50) + `</ul>`,
		},
		quiet: []string{
			`<p style="color:#767676">Just enough</p>`, `<h1 style="color:#949494">Large enough</h1>`,
			`<button disabled style="color:#ddd">Disabled</button>`, `<a class=logo href=/home style="color:#ddd">Brand</a>`,
			`<p style="background:linear-gradient(#123,#345);color:#fff">Light on a dark gradient</p>`,
			`<div style="position:relative"><div style="position:absolute;inset:0;background:#123"></div><p style="position:relative;color:#fff">On a sibling's ground</p></div>`,
			`<p style="background:linear-gradient(#123,#345);background-clip:text;color:transparent">Gradient letters</p>`,
			`<a href=#out style="position:absolute;left:-9999px;color:#fff">Skip to content</a>`,
			`<p style="color:#fff;text-shadow:0 0 2px #000">Edged</p>`, `<p style="color:#ddd">· | ·</p>`, `<p hidden style="color:#eee">Hidden</p>`, `<input aria-label=Hint placeholder="A pale hint">`,
		},
	},
	finding.TextOverlap: {
		fires: map[string]string{
			`"Title".*printed over "Subtitle"`: `<h2 style="margin:0">Title</h2><p style="margin:-24px 0 0">Subtitle</p>`,
			`"Price tag"`:                      `<div style="position:relative">Product name<span style="position:absolute;left:20px">Price tag</span></div>`,
			`"Second cell"`:                    `<div style="display:grid;grid-template-columns:60px 200px;white-space:nowrap"><span>A first cell that spills</span><span>Second cell</span></div>`,
			`"Next row"`:                       `<div style="width:150px"><div style="height:18px">` + long + `</div><div>Next row</div></div>`,
		},
		quiet: []string{
			`<div style="position:relative">Inbox of mail<b style="position:absolute;left:20px;background:#900;color:#fff">12</b></div>`,
			`<h1 style="line-height:.9;width:200px">Tight lines <em>of a heading</em></h1>`,
			`<div style="position:relative">Echo<span aria-hidden=true style="position:absolute;left:1px">Echo</span></div>`,
			`<div style="position:relative">Shown<span style="position:absolute;left:0;opacity:0">On hover</span></div>`,
			`<div style="height:20px;overflow:auto"><p>Scrolls<p>under<p>what follows</div><div>What follows</div>`,
			`<p>x<sup>2</sup> and <ruby>漢<rt>kan</rt></ruby></p>`,
		},
	},
	finding.ClippedText: {
		fires: map[string]string{
			`"Sideways.*past the side`: `<div style="width:90px;overflow:hidden;white-space:nowrap">Sideways ` + long + `</div>`,
			`"Down.*past the bottom`:   `<div style="width:150px;height:28px;overflow:hidden">Down ` + long + `</div>`,
			`"Save all changes"`:       `<button style="width:50px;height:30px;overflow:hidden;white-space:nowrap">Save all changes</button>`,
			`"Flex`:                    `<div style="display:flex;width:90px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">Flex ` + long + `</div>`,
		},
		quiet: []string{
			`<div style="width:90px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">` + long + `</div>`,
			`<div style="width:150px;display:-webkit-box;-webkit-line-clamp:2;-webkit-box-orient:vertical;overflow:hidden">` + long + `</div>`,
			`<div style="width:90px;overflow:auto;white-space:nowrap">` + long + `</div>`,
			`<div style="width:150px;height:28px;overflow:hidden">` + long + `</div><button aria-expanded=false>Show more</button>`,
			`<span style="position:absolute;width:1px;height:1px;overflow:hidden;white-space:nowrap">For screen readers</span>`,
			`<div style="height:0;overflow:hidden">A closed panel</div>`,
			`<div style="width:200px;overflow:hidden"><div style="display:flex;transform:translateX(-50px);white-space:nowrap"><p>First slide here<p>Second slide here<p>Third</div></div>`,
		},
	},
	finding.Overflow: {
		fires: map[string]string{
			`#wide.*scroll sideways`:   `<div id=wide style="width:1500px;background:#eee">Wide</div>`,
			`"Unbreak.*out of its box`: `<div style="width:80px;border:1px solid">Unbreakable_long_identifier</div>`,
			`"Tall.*out of its box`:    `<div style="width:300px;height:20px;margin-bottom:40px;background:#eee">Tall ` + long + `</div>`,
			`"Chart".*out of its box`:  `<div style="width:60px;border:1px solid"><img alt=Chart src="` + square + `" width=100 height=100></div>`,
		},
		quiet: []string{
			`<div style="overflow-x:auto"><table style="width:1500px"><tr><td>Wide, in a scroller</table></div>`,
			`<div style="position:relative;width:80px;border:1px solid">Card<span style="position:absolute;right:-40px">Ribbon</span></div>`,
			`<nav style="position:fixed;left:100%;width:300px">A closed drawer</nav>`,
			`<div style="width:80px">Spills_where_no_box_shows</div>`,
		},
	},
	finding.DistortedImage: {
		fires: map[string]string{
			`"Wide".*120x40 from 32x32`: `<img alt=Wide src="` + square + `" width=120 height=40>`,
			`"Squeezed"`:                `<div style="display:flex;height:90px"><img alt=Squeezed src="` + square + `" style="width:32px"></div>`,
			`"Vector"`:                  `<img alt=Vector src=/dot.svg width=40 height=120>`,
		},
		quiet: []string{
			`<img alt=Cover src="` + square + `" width=120 height=40 style="object-fit:cover">`, `<img alt=Scaled src="` + square + `" width=99 height=100>`,
			`<img alt=Keeps width=120 height=40 src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9' width='9' height='9'/%3E">`,
		},
	},
	finding.SmallTarget: {
		fires: map[string]string{
			`low.*"Edit".*14x14`: `<button aria-label=Edit style="width:14px;height:14px;padding:0"></button><button aria-label=Copy style="width:14px;height:14px;padding:0"></button>`,
		},
		quiet: []string{
			`<button aria-label=Alone style="width:14px;height:14px;padding:0;margin:20px"></button>`,
			`<p>See <a href=/home>1</a> <a href=/home>2</a> in a sentence</p>`,
			`<label><input type=checkbox>A</label><label><input type=checkbox>B</label>`,
		},
	},
	finding.MissingName: {
		fires: map[string]string{
			`#icon`:            `<button id=icon style="padding:9px"><svg width=16 height=16><path d="M0 0h9v9"/></svg></button>`,
			`#field`:           `<span>Not a label</span><input id=field>`,
			`#photo.*alt text`: `<img id=photo src=/dot.svg>`,
			`#linked`:          `<a id=linked href=/home><img alt="" src=/dot.svg></a>`,
			`#dangling`:        `<select id=dangling aria-labelledby=nothing><option>A</select>`,
		},
		quiet: []string{
			`<button style="padding:9px"><svg width=16 height=16><title>Close</title></svg></button>`, `<button title=Menu style="padding:20px"></button>`,
			`<span id=l>By reference</span><input aria-labelledby=l>`, `<label>Wrapped <input></label>`, `<img alt="" src=/dot.svg>`, `<img role=presentation src=/dot.svg>`,
			`<a href=/home><img alt=Home src=/dot.svg></a>`, `<input type=submit>`,
			`<button style="padding:20px"><span style="position:absolute;width:1px;height:1px;overflow:hidden">Search</span></button>`,
		},
	},
	finding.BadValue: {
		fires: map[string]string{
			`high.*"Total: \$NaN"`: `<p>Total: $NaN</p>`,
			`"Hello, undefined!"`:  `<p>Hello, undefined!</p>`,
			`\[object Object\]`:    `<p>Owner: [object Object]</p>`,
			`Invalid Date`:         `<p>Due Invalid Date</p>`,
			`user\.name`:           `<p>Welcome {{ user.name }}</p>`,
			`"Your total is NaN"`:  `<p>Your total is NaN</p>`,
			`"Sent to undefined"`:  `<p class=postcode>Sent to undefined</p>`,
			`"City"`:               `<input aria-label=City value=undefined>`,
		},
		quiet: []string{
			`<p>It returns <code>undefined</code></p>`, `<p>The result is undefined when the list is empty.</p>`, `<p>Reject the null hypothesis</p>`,
			`<p>NaNoWriMo in Nanjing</p>`, `<p>Write "{{name}}" for a secret</p>`, `<p hidden>NaN</p>`,
			`<div style="display:flex;gap:4px"><span>Parent</span><span>is</span><span>null</span></div>`,
		},
	},
	finding.StuckLoading: {
		fires: map[string]string{
			`"Loading…"`:                `<section><p>Loading…</p></section>`,
			`high.*under "In progress"`: `<section class=a><h2>In progress</h2><p>Loading…</p></section>`,
			`low.*marked as busy`:       `<ul aria-busy=true><li>March<li>April</ul>`,
			`under "Sales"`:             spinner + `<article><h2>Sales</h2><div class=spinner></div></article>`,
		},
		quiet: []string{
			`<p id=late>Loading…</p><script>setTimeout(()=>late.textContent='Ready',2000)</script>`,
			`<p id=slow>Loading…</p><script>fetch('/wait/6000').then(()=>slow.textContent='Ready')</script>`,
			`<h2>Loading docks</h2>`, `<progress aria-label=Quota value=3 max=9></progress>`,
		},
	},
}

// examined opens a page, lets the page checks finish, and returns a line for each finding.
func examined(t *testing.T, html string, spec run.Spec) (lines []string) {
	t.Helper()
	site := fixture.NewSite(t, map[string]string{"home": html})
	spec.URL = site.URL + "/home"
	s, ending := start(t, "", spec)
	if ending != nil {
		t.Fatal(ending.Why)
	}
	for _, f := range record(t, driven{s, site}).Findings {
		lines = append(lines, fmt.Sprintf("%s %s %s | %s %s", f.Severity, f.Rule, f.Element.Selector, f.What(), f.Widths)+fmt.Sprintf("| %d times", f.Count))
		if f.Screenshot == "" || !s.Folder.Has(f.Screenshot) {
			t.Errorf("%s has no picture", f.What())
		}
	}
	return lines
}

// apart puts each piece of markup in a box of its own kind, so that no two count as one cause.
func apart(pieces []string) string {
	var b strings.Builder
	for i, piece := range pieces {
		fmt.Fprintf(&b, `<div id=case-%c style="margin:40px 0">%s</div>`, 'a'+i, piece)
	}
	return b.String()
}

func TestPageRules(t *testing.T) {
	t.Parallel()
	for rule, cases := range pageRules {
		t.Run(rule+" fires", func(t *testing.T) {
			t.Parallel()
			patterns := slices.Sorted(maps.Keys(cases.fires))
			var pieces []string
			for _, pattern := range patterns {
				pieces = append(pieces, cases.fires[pattern])
			}
			found := examined(t, apart(pieces), run.Spec{})
			for _, pattern := range patterns {
				matches := regexp.MustCompile(pattern).MatchString
				if i := slices.IndexFunc(found, func(line string) bool { return matches(line) && strings.Contains(line, rule) }); i >= 0 {
					found = slices.Delete(found, i, i+1)
				} else {
					t.Errorf("missed %s", pattern)
				}
			}
			if len(found) > 0 {
				t.Errorf("also found:\n%s", strings.Join(found, "\n"))
			}
		})
		t.Run(rule+" keeps quiet", func(t *testing.T) {
			t.Parallel()
			if found := examined(t, apart(cases.quiet), run.Spec{}); len(found) > 0 {
				t.Errorf("false alarms:\n%s", strings.Join(found, "\n"))
			}
		})
	}
}

func TestBlankPages(t *testing.T) {
	t.Parallel()
	for html, want := range map[string]string{
		`<div id=root></div>`:                                                      "blank-page.*shows nothing at all",
		`<nav><a href=/home>Home</a></nav><main></main>`:                           "blank-page.*main area",
		`<div id=r></div><script>setTimeout(()=>r.textContent='Hi',1500)</script>`: "^$",
		`<canvas width=600 height=400></canvas>`:                                   "^$",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			fixture.Match(t, strings.Join(examined(t, html, run.Spec{}), "\n"), want)
		})
	}
}

func TestWhatIsBehindAModalIsNotJudged(t *testing.T) {
	t.Parallel()
	found := examined(t, `<p style="color:#ddd">Behind</p><dialog id=d aria-label=Terms><p style="color:#ccc">In front</p></dialog><script>d.showModal()</script>`, run.Spec{})
	fixture.Match(t, strings.Join(found, "\n"), "In front", "!Behind")
}

func TestARunThatEndsWhileItsScreenIsBeingCheckedHasAllTheFindings(t *testing.T) {
	t.Parallel()
	var pale []string
	for i := range 8 {
		pale = append(pale, fmt.Sprintf(`<p style="color:#ddd9d%d">Pale</p>`, i+1))
	}
	d := open(t, "", map[string]string{"home": apart(pale)})
	fixture.Eventually(t, "the checks have begun", func() bool {
		r, err := journal.Read(d.Folder)
		return err == nil && len(r.Findings) > 0
	})
	if found := record(t, d).Findings; len(found) != len(pale) {
		t.Errorf("found %d of %d", len(found), len(pale))
	}
}

func TestWidthsFindAFaultAtOneWidthAndGiveRanges(t *testing.T) {
	t.Parallel()
	found := examined(t, `<style>#gap{width:2000px;background:#eee}@media (max-width:767px),(min-width:769px){#gap{width:auto}}
		#card{width:25%;overflow:hidden;white-space:nowrap;font:16px monospace}</style><div id=gap>Gap</div><div id=card>Twelve chars</div>`, run.Spec{Widths: "320-1400"})
	fixture.Match(t, strings.Join(found, "\n"), `overflow #gap [^\n]* 768\|`, `clipped-text #card [^\n]* 320-4\d\d\|`)
	if len(found) != 2 {
		t.Errorf("found %q", found)
	}
}

func BenchmarkPageChecks(b *testing.B) {
	for _, rows := range []int{20, 2000, 20000} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			d := open(b, "", map[string]string{"home": "<h1>Orders</h1><table>" +
				strings.Repeat(`<tr><td><a href=/home>Order 1042</a><td>Ada Example<td>$12.50<td><button>Open</button>`, rows) + "</table>"})
			for b.Loop() {
				d.ExamineNow()
			}
		})
	}
}
