package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

func projectOf(t *testing.T, files map[string]string) string {
	dir := fixture.Project(t, "")
	for name, text := range files {
		if path := filepath.Join(dir, name); os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal(path)
		}
	}
	return dir
}

func TestAServersStackLeadsIntoTheProject(t *testing.T) {
	indexMap := `{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":{"version":3,"sources":["../../node_modules/x.js"],"mappings":"AAAA"}},` +
		`{"offset":{"line":0,"column":10},"map":{"version":3,"sources":["../../lib/cart.js"],"mappings":"AACE"}}]}`
	project := projectOf(t, map[string]string{
		"lib/cart.js": "a()\n  fail()\n", "shop/views.py": "a\nb\n", "server.py": "a\nb\n",
		".next/server/c.js": "library();fail()\n//# sourceMappingURL=c.js.map", ".next/server/c.js.map": indexMap,
	})
	r := &Resolver{Project: project, Owns: func(string) bool { return false }}
	for _, c := range []struct {
		file         string
		line, column int
		want         string
	}{
		{"lib/cart.js", 2, 3, "^lib/cart.js:2:3 exact"},
		{"file://" + project + "/lib/cart.js", 2, 3, "^lib/cart.js:2:3 exact"},
		{"/usr/src/app/shop/views.py", 2, 0, "^shop/views.py:2:1 heuristic"},
		{"/usr/lib/python3.12/http/server.py", 2, 0, "third-party"},
		{".next/server/c.js", 1, 11, "^lib/cart.js:2:3 symbolicated"},
		{".next/server/c.js", 1, 1, "third-party"},
		{"/elsewhere/.next/server/d.js", 1, 1, "not in this project"},
		{"/elsewhere/lib/other.js", 1, 1, "no file of this project"},
		{"lib/cart.js", 90, 1, "third-party"},
	} {
		stack := []adapters.Location{{URL: project + "/node_modules/x.js", Line: 1}, {URL: c.file, Line: c.line, Column: c.column}}
		fixture.Match(t, told(r.Vouch(r.OnServer(t.Context(), stack))), c.want)
	}
}

func TestASharedComponentIsPlacedAtItsUse(t *testing.T) {
	const use = `<Pay className="wide" label="Pay now">Pay now</Pay>`
	for _, c := range []struct{ definition, class, want string }{
		{"function Pay({ a, ...rest }) {\n<button className=\"pale\" {...rest} />", "", "use.jsx:1 in pay.jsx:2"},
		{"function Pay({ children }) {\n<button>{children}</button>", "", "use.jsx:1 in pay.jsx:2"},
		{"function Pay({ label }) {\n<button>{label}</button>", "", "use.jsx:1 in pay.jsx:2"},
		{"function Pay() {\n<button>Pay now</button>", "", "pay.jsx:2"},
		{"function Pay() { const { listeners } = useDrag()\n<button {...listeners}>Pay now</button>", "", "pay.jsx:2"},
		{"function Pay(props) {\n<button className=\"pale\" {...props} />", "pale", "pay.jsx:2"},
		{"function Pay(props) {\n<button className=\"pale\" {...props} />", "wide", "use.jsx:1 in pay.jsx:2"},
		{"function Pay(props) {\n<button className={variants()} {...props} />", "tall", "pay.jsx:2"},
	} {
		r := &Resolver{App: loaded{}, Project: projectOf(t, map[string]string{"pay.jsx": c.definition, "use.jsx": use}), Owns: func(string) bool { return true }}
		el := button("Pay now", 0, 1)
		el.Label, el.Origin.Makers = "Pay now", []adapters.Maker{{File: "pay.jsx", Line: 2, Column: 1}, {File: "use.jsx", Line: 1, Column: 1, Outer: true}}
		found, err := r.Carrier(t.Context(), el, c.class)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf("%s:%d", found.File, found.Line)
		if d := found.Definition; d != nil {
			got += fmt.Sprintf(" in %s:%d", d.File, d.Line)
		}
		if got != c.want {
			t.Errorf("%q with the class %q gave %s", c.definition, c.class, got)
		}
	}
}

func TestAGeneratedSheetIsNoSource(t *testing.T) {
	const sheet = "/*! tailwindcss v4.1.0 */\n.note { color: red }\n.pale { color: #ccc }\n"
	r := &Resolver{App: loaded{}, Project: projectOf(t, map[string]string{"static/out.css": sheet, "in.css": "@import 'tailwindcss';\n.note { color: red }"}), Owns: func(string) bool { return true }}
	for selector, want := range map[string]string{".note": "^in.css:2:9", ".pale": "generated"} {
		d := &adapters.Declaration{Selector: selector, Property: "color", Sheet: sheet, Line: 3, Column: 9, URL: "http://app/static/out.css"}
		fixture.Match(t, told(r.Declaration(t.Context(), d, "http://app/")), want)
	}
}

func TestExcerpts(t *testing.T) {
	r := &Resolver{Project: projectOf(t, map[string]string{"a.js": "zero\r\n\tone\r\n\r\n\t\tuse('plum')\r\n\tfour\r\n", ".env": "KEY=plum\n"})}
	hide := strings.NewReplacer("plum", "***").Replace
	if got := r.Excerpt(&finding.Source{File: "a.js", Line: 4}, hide); got != "  2 | one\n> 4 |   use('***')\n  5 | four" {
		t.Errorf("got %q", got)
	}
	if got := r.Excerpt(&finding.Source{File: ".env", Line: 1}, hide); got != "" {
		t.Errorf("it shows %q", got)
	}
}
