package rules_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/uidebug/uidebug/internal/explain/verify"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// example is one entry of a rule's NAME.txtar. Its name is "fires", "quiet" or "mutable", and may go on after a colon.
// Ahead of its markup it may have these lines:
//
//	step: STEP      what is done to the page. Without any, the page checks alone look at it
//	want: PATTERN   what its finding, or else the replies to its steps, must match; with a "!", must not
//	alone           it needs a page of its own
//	widths          the page checks look at it across a range of widths, which ends its finding's line
//	script          its steps are a script's, and it is judged by the run's findings
//	audit: FLAGS    an audit judges it, with "reads", "writes" or "faults". See oracles_test.go
type example struct {
	name, html, audit string
	steps, wants      []string
	alone, script     bool
	widths            bool
}

// examplesOf returns those of a rule's examples of a kind that an audit does, or does not, judge.
func examplesOf(t *testing.T, rule, kind string, audited bool) (all []example) {
	archive, err := txtar.ParseFile(strings.ReplaceAll(rule, "-", "_") + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		e := example{name: file.Name}
		for line := range strings.Lines(string(file.Data)) {
			switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
			case "step":
				e.steps = append(e.steps, value)
			case "want":
				e.wants = append(e.wants, value)
			case "audit":
				e.audit = value
			case "widths":
				e.widths = true
			case "alone", "script":
				e.alone, e.script = true, key == "script"
			default:
				e.html += line
			}
		}
		if strings.HasPrefix(e.name, kind) && (e.audit != "") == audited {
			all = append(all, e)
		}
	}
	return all
}

// eachRule runs a test on each rule that code decides, and that an audit does or does not have to find.
func eachRule(t *testing.T, audited bool, test func(t *testing.T, rule string)) {
	for _, rule := range rules.Names() {
		// The pages of open-page need a login, and are in the audit's own tests.
		if rules.Of(rule).ByModel || rule == rules.OpenPage.Name {
			continue
		}
		has := func(kind string) bool { return len(examplesOf(t, rule, kind, audited)) > 0 }
		switch {
		case !has("mutable") && len(examplesOf(t, rule, "mutable", !audited)) > 0:
		case !has("mutable") || !has("fires") || !has("quiet"):
			t.Errorf("%s needs an example that fires, a quiet one and a mutable one", rule)
		default:
			t.Run(rule, func(t *testing.T) {
				t.Parallel()
				test(t, rule)
			})
		}
	}
}

func open(t *testing.T, site *fixture.Site, e example) *session.Run {
	spec := run.Spec{URL: site.URL + "/home", Target: "url"}
	if e.widths {
		spec.Widths = "400-820"
	}
	r := session.New(fixture.Spec(t, "", spec))
	t.Cleanup(func() { _ = r.Close() })
	if ending := r.Open(); ending != nil {
		t.Fatal(ending.Why)
	}
	return r
}

// findings treats the page "home" as an example says, and returns all that the run found.
func findings(t *testing.T, site *fixture.Site, e example) (*session.Run, *finding.Document) {
	r := open(t, site, e)
	if len(e.steps) > 0 {
		r.Act(session.Script, run.Call{Act: &run.Act{Steps: strings.Join(e.steps, "\n")}})
	}
	r.Finish(run.Closing{})
	record, err := journal.Read(r.Folder)
	if err = errors.Join(err, r.Close()); err != nil {
		t.Fatal(err)
	}
	return r, record.Document(r.Spec)
}

// look puts some examples on one page, each in a box of its own kind. Each want must be met by a finding of its own, and
// there may be no other.
func look(t *testing.T, rule string, some []example) {
	html, wants := "", []string{}
	for i, e := range some {
		if wants = append(wants, e.wants...); e.alone {
			html = e.html
		} else {
			html += fmt.Sprintf(`<div id=case-%c style="margin:40px 0">%s</div>`, 'a'+i, e.html)
		}
	}
	_, doc := findings(t, fixture.NewSite(t, map[string]string{"home": html}), some[0])
	var found []string
	for _, f := range doc.Findings() {
		element := cmp.Or(f.Element, &finding.Element{})
		found = append(found, fmt.Sprintf("%s %s %s | %s | %d times | %s", f.Severity, f.Rule, element.Selector, f.What(), f.Count, f.Widths))
		if _, err := os.Stat(f.Screenshot); err != nil {
			t.Errorf("%s has no picture", f.What())
		}
	}
	for _, want := range wants {
		if i := slices.IndexFunc(found, func(line string) bool {
			return regexp.MustCompile(want).MatchString(line) && strings.Contains(line, rule)
		}); i >= 0 {
			found = slices.Delete(found, i, i+1)
		} else {
			t.Errorf("missed %s", want)
		}
	}
	if len(found) > 0 {
		t.Errorf("also found:\n%s", strings.Join(found, "\n"))
	}
}

// drive takes each example's steps, all in one browser.
func drive(t *testing.T, some []example) {
	site := fixture.NewSite(t, map[string]string{"home": "<h1>Home</h1>"})
	r := open(t, site, example{})
	for i, e := range some {
		t.Run(e.name, func(t *testing.T) {
			site.Put(fmt.Sprint("case", i), e.html)
			opened := r.Act(session.Caller, run.Call{Act: &run.Act{Steps: fmt.Sprint("open /case", i)}})
			reply := r.Act(session.Caller, run.Call{Act: &run.Act{Steps: strings.Join(e.steps, "\n")}})
			if fixture.Match(t, reply.Text, e.wants...); opened.Failed || reply.Failed != slices.Contains(e.wants, "FAILED") {
				t.Error(opened.Text, reply.Text)
			}
			if strings.HasPrefix(e.name, "quiet") {
				fixture.Match(t, opened.Text+reply.Text, `!finding: \w+ (uncaught|console|failed|broken|dead|blocked|lost|frozen)`)
			}
		})
	}
}

func TestEachRuleFiresWhereItMustAndNowhereElse(t *testing.T) {
	t.Parallel()
	eachRule(t, false, func(t *testing.T, rule string) {
		var driven []example
		for _, kind := range []string{"fires", "quiet"} {
			var together, swept []example
			for _, e := range examplesOf(t, rule, kind, false) {
				switch {
				case e.alone:
					t.Run(e.name, func(t *testing.T) { t.Parallel(); look(t, rule, []example{e}) })
				case e.widths:
					swept = append(swept, e)
				case e.steps != nil:
					driven = append(driven, e)
				default:
					together = append(together, e)
				}
			}
			if together != nil {
				t.Run(kind, func(t *testing.T) { t.Parallel(); look(t, rule, together) })
			}
			if swept != nil {
				t.Run(kind+" across widths", func(t *testing.T) { t.Parallel(); look(t, rule, swept) })
			}
		}
		if driven != nil {
			drive(t, driven)
		}
	})
}

const analytics = `<script>const count=()=>navigator.sendBeacon('/wait/0');count();document.addEventListener('click',count)</script>`

func TestNoHarmlessChangeSilencesARuleOrPassesAsAFix(t *testing.T) {
	t.Parallel()
	eachRule(t, false, func(t *testing.T, rule string) {
		e := examplesOf(t, rule, "mutable", false)[0]
		page := func(words, class string) string {
			return strings.NewReplacer("WORDS", words, "CLASS", class).Replace(e.html)
		}
		site := fixture.NewSite(t, map[string]string{"home": page("Send the form", "plain")})
		r, doc := findings(t, site, e)
		if doc.Bugs, doc.Visual = slices.DeleteFunc(doc.Findings(), func(f finding.Finding) bool { return f.Rule != rule }), nil; len(doc.Bugs) != 1 {
			t.Fatalf("found %+v", doc.Bugs)
		}
		var pool verify.Pool
		defer pool.Close()
		request := run.Verify{Cases: []run.Case{{Run: *doc}}, Spec: run.Spec{Project: r.Spec.Project, Folder: t.TempDir(), Scratch: r.Spec.Scratch, Linger: time.Hour}}
		for change, html := range map[string]string{
			"other words and classes":     page("Preview post title, cancel order in progress", "interactive postcode editor logo-row"),
			"another language, a wrapper": `<div class="ä"><div>` + page("Änderungen speichern 保存", "knopf") + `</div></div>`,
			"analytics":                   page("Send the form", "plain") + analytics,
		} {
			site.Put("home", html)
			if result := pool.Run(t.Context(), request).Results[0]; result.Verdict != finding.VerifiedFail || !strings.Contains(result.Reasons[0], "still") && !strings.Contains(result.Reasons[0], "cannot reach") {
				t.Errorf("with %s: %s: %s", change, result.Verdict, result.Reasons)
			}
		}
	})
}
