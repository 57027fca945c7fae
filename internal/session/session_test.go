package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// driven is an open session on a real browser.
type driven struct {
	*session.Run
	site *fixture.Site
}

func start(t testing.TB, settings string, spec run.Spec) (*session.Run, *run.Ending) {
	t.Helper()
	s := session.New(fixture.Spec(t, settings, spec))
	if spec.Mode == run.Audit {
		audit.Prepare(s, false)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s, s.Open()
}

// open starts a manual run on the page "home".
func open(t testing.TB, settings string, pages map[string]string) driven {
	t.Helper()
	site := fixture.NewSite(t, pages)
	if pages["home"] == "" {
		site.Put("home", "<h1>Home</h1>")
	}
	s, ending := start(t, strings.ReplaceAll(settings, "SITE", site.URL), run.Spec{URL: site.URL + "/home"})
	if ending != nil {
		t.Fatal(ending.Why)
	}
	return driven{s, site}
}

func (d driven) act(steps string) run.Reply {
	return d.Act(session.Caller, run.Call{Act: &run.Act{Steps: steps}})
}

func (d driven) must(t testing.TB, steps string) string {
	t.Helper()
	reply := d.act(steps)
	if reply.Failed {
		t.Fatal(reply.Text)
	}
	return reply.Text
}

func (d driven) observe(o run.Observe) string {
	return d.Observe(session.Caller, o).Text
}

// pageCase is a page, what is done to it, and what the last reply must and must not say.
type pageCase struct {
	name, html string
	// calls are separated by " ;; ". The default clicks "Go".
	calls string
	fails bool
	says  []string
}

func says(patterns ...string) []string { return patterns }

// noMisbehaviour lets through the findings of the page checks, which come whenever a run is idle.
const noMisbehaviour = `!finding: \w+ (uncaught|console|failed|broken|dead|blocked|lost|frozen)`

// tryCases runs the cases in one browser. Unless a case expects a finding, it must have none about its behaviour.
func tryCases(t *testing.T, shared map[string]string, cases []pageCase) {
	d := open(t, "", shared)
	if err := os.WriteFile(filepath.Join(d.Spec.Project, "note.txt"), []byte("hello"), 0o644); err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d.site.Put(fmt.Sprint("case", i), c.html)
			all := d.must(t, fmt.Sprint("window 1\nopen /case", i))
			if c.calls == "" {
				c.calls = `click "Go"`
			}
			var reply run.Reply
			for call := range strings.SplitSeq(c.calls, " ;; ") {
				reply = d.act(call)
				all += reply.Text
			}
			if reply.Failed != c.fails {
				t.Errorf("failed is %v:\n%s", reply.Failed, all)
			}
			fixture.Match(t, reply.Text, c.says...)
			if !strings.Contains(strings.Join(c.says, " "), "finding") {
				fixture.Match(t, all, noMisbehaviour)
			}
		})
	}
}
