package rules_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/uidebug/uidebug/internal/explain/verify"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// edit is a new text of the page, and the verdict that each finding must get on it.
type edit struct{ what, html, want string }

// siteOf serves a page from a file's address, which a source can name.
func siteOf(t *testing.T, html string) *fixture.Site {
	return fixture.NewSite(t, map[string]string{"home.html": html, "home": "<script>location.replace('/home.html')</script>"})
}

func judgeEdits(t *testing.T, site *fixture.Site, r *session.Run, doc *finding.Document, edits []edit) {
	var pool verify.Pool
	defer pool.Close()
	request := run.Verify{Cases: []run.Case{{Run: *doc}}, Spec: run.Spec{Project: r.Spec.Project, Folder: t.TempDir(), Scratch: r.Spec.Scratch, Linger: time.Hour}}
	for _, e := range edits {
		site.Put("home.html", e.html)
		verified := pool.Run(t.Context(), request)
		if len(verified.Results) != len(doc.Findings()) || e.want == finding.VerifiedPass && len(verified.New) > 0 ||
			slices.ContainsFunc(verified.Results, func(result finding.Result) bool { return result.Verdict != e.want }) {
			t.Errorf("%s: want %s, got %+v", e.what, e.want, verified)
		}
	}
}

func TestABoxThatLeavesAnotherAtSomeWidthsHasASourceAndIsVerifiedAtAllOfThem(t *testing.T) {
	t.Parallel()
	page := func(class, width string) string {
		return fmt.Sprintf(`<!doctype html><style>
.%[1]s{width:%s;border:1px solid;position:relative}
</style><div style="width:50%%;border:1px solid"><div id=it class=%[1]s>Plan<b style="position:absolute;top:0;right:-20px;background:#ff0">New</b></div></div>`, class, width)
	}
	site := siteOf(t, page("card", "300px"))
	r, doc := findings(t, site, example{widths: true})
	if len(doc.Findings()) != 1 || doc.Visual[0].Source == nil || doc.Visual[0].Source.Line != 2 || !slices.Contains(doc.Visual[0].Repro, "viewport 400x720") {
		t.Fatalf("found %+v", doc.Findings())
	}
	judgeEdits(t, site, r, doc, []edit{
		{"renamed", page("tile", "300px"), finding.VerifiedFail},
		{"fixed at the repro's width only", page("card", "300px") + "<style>@media (max-width:500px){.card{width:auto}}</style>", finding.VerifiedFail},
		{"fixed", page("card", "auto"), finding.VerifiedPass},
	})
}

func TestAControlWithNoBoxToBeSeenIsFixedByANameAndNotByHidingIt(t *testing.T) {
	t.Parallel()
	page := func(name, around string) string {
		return fmt.Sprintf(`<h1>Map</h1><div %[2]s><button id=parked %[1]s style="position:absolute;left:-9999px"></button>
			<img alt=Regions src=/dot.svg usemap=#m><map name=m><area id=north %[1]s coords=0,0,99,49 href=/home></map></div>`, name, around)
	}
	site := siteOf(t, page("", ""))
	r, doc := findings(t, site, example{})
	if len(doc.Findings()) != 2 {
		t.Fatalf("found %+v", doc.Findings())
	}
	judgeEdits(t, site, r, doc, []edit{
		{"hidden", page("", "style=visibility:hidden"), finding.Inconclusive},
		{"named", page("aria-label=North", ""), finding.VerifiedPass},
	})
}
