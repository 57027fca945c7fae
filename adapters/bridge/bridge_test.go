package bridge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
)

func shown(markup string, listed []element) (texts string, s *screen) {
	document, err := goquery.NewDocumentFromReader(strings.NewReader(markup))
	if err != nil {
		return "", &screen{Tree: &flat.Tree{}}
	}
	hide(document, 800, func(string) string { return "" })
	s = newScreen(document, listed, 1)
	for _, it := range s.Items {
		if !it.Hidden && !it.Unlisted {
			texts += it.Text
		}
	}
	return texts, s
}

func TestStylesDecideWhatIsShown(t *testing.T) {
	for styles, want := range map[string]string{
		``: "ab", `.a{display:none}`: "b", `#a{display:block} .a{display:none}`: "ab", `#a{display:block} p{display:none!important}`: "",
		`@media (max-width:40em){.a{display:none}}`: "ab", `@layer x{@media (width >= 600px){.a{visibility:hidden}}}`: "b", `@media print{p{display:none}}`: "ab",
		`body{color:red; & .a{display:none}}`: "b", `.a::before,.a:hover{display:none} /* p{display:none} */`: "ab", `[hidden]{display:flex}`: "abc",
	} {
		if got, _ := shown(`<style>`+styles+`</style><p id=a class=a>a<p>b<p hidden>c`, nil); got != want {
			t.Errorf("%s shows %q, want %q", styles, got, want)
		}
	}
}

func TestAQuestionToAFrozenPageEndsWhenTheNextArrives(t *testing.T) {
	s := &Server{}
	b := &Bridge{server: s, options: Options{Sink: func(adapters.Event) {}}, answers: map[string]chan *message{}}
	s.runs = []*Bridge{b}
	arrive := func() *peer {
		app := &peer{isApp: true, gone: t.Context(), queue: make(chan []byte, 1)}
		s.take(app, &message{Type: "hello"}, nil)
		return app
	}
	frozen := arrive()
	go func() {
		<-frozen.queue
		arrive()
	}()
	if _, err := b.ask(t.Context(), "request_ui_tree", nil); !errors.Is(err, errMoved) {
		t.Errorf("it ended with %v", err)
	}
}

func FuzzMessages(f *testing.F) {
	f.Add(`{"type":"hello","url":"http://a/"}` + "\n" + `{"type":"network_request","requestId":"1","url":"%"}` + "\n" + `{"type":"network_response","requestId":"1"}`)
	f.Add(`{"type":"ui_tree","items":[{"stableId":"a","value":3},{"stableId":"a"}],"html":"<style>a{display:none}</style><a data-debug-bridge-id=a href>x</a><select><option>"}`)
	f.Add(`{"type":"error","stack":"f@http://a/b.js:1:2","error":{"code":18}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		s := &Server{}
		app := &peer{isApp: true, gone: context.Background()}
		s.runs = []*Bridge{{server: s, options: Options{Sink: func(adapters.Event) {}}}}
		for line := range strings.Lines(lines) {
			m, err := parse([]byte(line))
			if err != nil {
				return
			}
			s.take(app, m, []byte(line))
			if _, read := shown(m.HTML, m.Items); len(read.targets) != len(read.Items) {
				t.Errorf("%d items have %d keys", len(read.Items), len(read.targets))
			}
		}
	})
}

func TestASentenceIsFoundAcrossItsElements(t *testing.T) {
	_, s := shown(`<p>Error: <span id=x data-cy=why>bad</span></p>`, nil)
	if !slices.ContainsFunc(s.Items, func(it flat.Item) bool { return it.Prose && it.Text == "Error: bad" }) ||
		!slices.ContainsFunc(s.Items, func(it flat.Item) bool { return it.TestID == "why" }) {
		t.Errorf("the items are %+v", s.Items)
	}
}

func TestAFrameThatIsShownMakesTheTreePartial(t *testing.T) {
	for markup, want := range map[string]bool{`<p>a`: false, `<iframe></iframe>`: true, `<iframe style="display:none"></iframe>`: false, `<div hidden><iframe></iframe></div>`: false} {
		if _, s := shown(markup, nil); (s.Partial != "") != want {
			t.Errorf("%s: partial is %q", markup, s.Partial)
		}
	}
}
