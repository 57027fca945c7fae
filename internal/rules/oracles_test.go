package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/audit/audittest"
	"github.com/uidebug/uidebug/internal/explain/verify"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// dressed is an example as a page with the helpers of testdata/kit.js. BROKEN is false only once it has been fixed.
func dressed(e example, words, class string, broken bool) string {
	return `<script src=/kit.js></script><h1>Shop</h1>` + strings.NewReplacer("WORDS", words, "CLASS", class, "BROKEN", fmt.Sprint(broken)).Replace(e.html)
}

func pageName(i int) string { return fmt.Sprintf("case-%c", 'a'+i) }

// auditOf audits some examples at once, each on a page that the first links to.
func auditOf(t *testing.T, some []example) (*fixture.Site, *session.Run, *finding.Document) {
	kit, err := os.ReadFile("testdata/kit.js")
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{"kit.js": string(kit)}
	for i, e := range some {
		pages[pageName(i)] = dressed(e, "Send the form", "plain", true)
		pages["home"] += fmt.Sprintf("<h2><a href=/%s>%[1]s</a></h2>", pageName(i))
	}
	site := fixture.NewSite(t, pages)
	r := session.New(fixture.Spec(t, "", run.Spec{URL: site.URL + "/home", Target: "url", Mode: run.Audit, Writes: some[0].audit == "writes", Faults: some[0].audit == "faults"}))
	defer r.Close()
	_, served := fixture.Get(t, site.URL+"/"+pageName(0))
	for name, text := range map[string]string{pageName(0) + ".html": served, "kit.js": string(kit)} {
		if err := os.WriteFile(filepath.Join(r.Spec.Project, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	audit.Prepare(r, false)
	if ending := r.Open(); ending != nil {
		t.Fatal(ending.Why)
	}
	r.Finish(run.Closing{Ending: audittest.Whole(r)})
	record, err := journal.Read(r.Folder)
	if err != nil {
		t.Fatal(err)
	}
	if sent := site.Writes(); len(sent) > 0 && some[0].audit != "writes" {
		t.Errorf("it sent %q", sent)
	}
	return site, r, record.Document(r.Spec)
}

// A page that fires has exactly the findings that it wants, and a quiet one has none above low. The mutable one is then
// changed in harmless ways, which must not pass as a fix, and fixed, which must.
func TestEachOracleFiresWhereItMustAndKnowsAFix(t *testing.T) {
	t.Parallel()
	eachRule(t, true, func(t *testing.T, rule string) {
		all := slices.Concat(examplesOf(t, rule, "mutable", true), examplesOf(t, rule, "quiet", true), examplesOf(t, rule, "fires", true))
		for _, flags := range []string{"reads", "writes", "faults"} {
			some := slices.DeleteFunc(slices.Clone(all), func(e example) bool { return e.audit != flags })
			if len(some) == 0 {
				continue
			}
			site, r, doc := auditOf(t, some)
			on := func(i int) []finding.Finding {
				return slices.DeleteFunc(doc.Findings(), func(f finding.Finding) bool {
					return !strings.Contains(f.URL, pageName(i)) || f.Severity == finding.Low && f.Rule != rule
				})
			}
			for i, e := range some {
				judge(t, rule, e, on(i), doc.Coverage.Left)
			}
			if strings.HasPrefix(some[0].name, "mutable") && !t.Failed() {
				doc.Bugs, doc.Visual = slices.DeleteFunc(on(0), func(f finding.Finding) bool { return f.Rule != rule }), nil
				recheck(t, site, r, doc, some[0])
			}
		}
	})
}

func judge(t *testing.T, rule string, e example, found []finding.Finding, left []string) {
	var lines []string
	for _, f := range found {
		lines = append(lines, fmt.Sprintf("%s %s: %s <%s>", f.Severity, f.Rule, f.What(), strings.Join(f.Repro, "; ")))
		if f.Rule == rule && (f.Source == nil && e.name == "mutable" || !strings.HasPrefix(f.Repro[len(f.Repro)-1], "expect ")) {
			t.Errorf("%s: it has no source (%s), or its repro ends in no expect: %s", e.name, f.Unmapped, lines[len(lines)-1])
		}
	}
	for _, want := range e.wants {
		if i := slices.IndexFunc(lines, regexp.MustCompile(want).MatchString); i >= 0 {
			lines = slices.Delete(lines, i, i+1)
		} else {
			t.Errorf("%s: missed %s; left out:\n%s", e.name, want, strings.Join(left, "\n"))
		}
	}
	if len(lines) > 0 {
		t.Errorf("%s: also found:\n%s", e.name, strings.Join(lines, "\n"))
	}
}

func recheck(t *testing.T, site *fixture.Site, r *session.Run, doc *finding.Document, e example) {
	var pool verify.Pool
	defer pool.Close()
	request := run.Verify{Cases: []run.Case{{Run: *doc}}, Spec: run.Spec{Project: r.Spec.Project, Folder: t.TempDir(), Scratch: r.Spec.Scratch, Linger: time.Hour}}
	for _, c := range []struct{ html, want string }{
		{`<div class="ä"><div>` + dressed(e, "Änderungen speichern 保存", "interactive logo-row", true) + `</div></div>` + analytics, finding.VerifiedFail},
		{dressed(e, "Send the form", "plain", false), finding.VerifiedPass},
	} {
		site.Put(pageName(0), c.html)
		if result := pool.Run(t.Context(), request).Results[0]; result.Verdict != c.want {
			t.Errorf("want %s, got %s: %s", c.want, result.Verdict, result.Reasons)
		}
	}
}
