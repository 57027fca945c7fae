package session_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
)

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
				_ = d.Main().Exclusively(func(ctx context.Context) error { return d.Main().Recheck(ctx, 0) })
			}
		})
	}
}

func TestFlawsPastTheLimitOfAScreenAreListed(t *testing.T) {
	t.Parallel()
	html := ""
	for i := range 45 {
		html += fmt.Sprintf(`<p style="color:rgb(%d,200,200)">Pale</p>`, 150+i)
	}
	if r := record(t, open(t, "", map[string]string{"home": html})); len(r.Findings)+len(r.Unlisted) != 45 {
		t.Errorf("found %d, and listed %d", len(r.Findings), len(r.Unlisted))
	}
}
