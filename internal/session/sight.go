package session

import (
	"context"
	"fmt"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxRemembered bounds the refs that are remembered so that a stale one can be explained.
const maxRemembered = 4000

// sight is what has been read of the UI.
type sight struct {
	// shown is the tree that the next reply's changes are counted from.
	shown *adapters.Snapshot
	// current is the tree as it was read since the last action, or nil.
	current *adapters.Snapshot
	// untouched is the first tree that was read of the document in hand.
	untouched *adapters.Snapshot
	// fleeting is the text that came and went with the last action.
	fleeting      []string
	recent, older map[int]adapters.Node
}

func (s *sight) remember(nodes []adapters.Node) {
	if s.recent == nil || len(s.recent) > maxRemembered/2 {
		s.recent, s.older = map[int]adapters.Node{}, s.recent
	}
	for _, n := range nodes {
		if n.Control {
			s.recent[n.Ref] = adapters.Node{Role: n.Role, Name: textfmt.Clip(n.Name, 80)}
		}
	}
}

func (s *sight) known(ref int) (adapters.Node, bool) {
	n, ok := s.recent[ref]
	if !ok {
		n, ok = s.older[ref]
	}
	return n, ok
}

// view reads the target, with secrets hidden before anything can cut one in half.
func (s *Session) view(ctx context.Context, q adapters.Query) (*adapters.Snapshot, error) {
	page, err := s.target.Snapshot(ctx, q)
	if err != nil {
		return nil, err
	}
	page.Title = s.Secrets.Known(page.Title)
	s.conceal(len(page.Nodes), func(i int) *adapters.Node { return &page.Nodes[i] })
	s.sight.remember(page.Nodes)
	return page, nil
}

// conceal hides the secrets in some nodes, and those that are spread over several.
func (s *Session) conceal(count int, node func(int) *adapters.Node) {
	var values, texts []*string
	for i := range count {
		n := node(i)
		if n.Value != "" {
			// A field says what it holds, by its kind or its label.
			if values = append(values, &n.Value); n.Secret {
				s.Secrets.Field("password", n.Value)
			} else {
				s.Secrets.Known(n.Name + ": " + n.Value)
			}
		}
		for _, text := range []*string{&n.Name, &n.Text} {
			if *text != "" {
				texts = append(texts, text)
			}
		}
		if n.Href, n.Placeholder = s.Secrets.Text(n.Href), s.Secrets.Known(n.Placeholder); n.Identity != nil && s.Secrets.Known(n.Identity.Near) != n.Identity.Near {
			n.Identity.Near = ""
		}
	}
	for _, together := range [][]*string{values, texts} {
		shown := make([]string, len(together))
		for i, text := range together {
			shown[i] = *text
		}
		for i, spans := range s.Secrets.Across(shown) {
			*together[i] = redact.Hide(shown[i], spans)
		}
	}
}

// read returns the tree around the viewport.
func (s *Session) read(ctx context.Context) (*adapters.Snapshot, error) {
	page, err := s.view(ctx, adapters.Query{})
	if err != nil {
		return nil, err
	}
	if s.sight.current = page; s.sight.untouched == nil || s.sight.untouched.Document != page.Document {
		s.sight.untouched = page
	}
	return page, nil
}

// heading names a page on one line.
func (s *Session) heading(page *adapters.Snapshot) string {
	line := fmt.Sprintf("page: %s %s\n", textfmt.Quote(textfmt.Clip(page.Title, 100)), textfmt.Clip(textfmt.Line(s.Secrets.Text(page.URL)), 300))
	if page.Dialog != nil {
		line += s.dialogNotice(*page.Dialog)
	}
	return line
}

func (s *Session) dialogNotice(d adapters.Dialog) string {
	d.Message = textfmt.Clip(s.Secrets.Text(d.Message), 300)
	return (&adapters.DialogError{Dialog: d}).Error() + "\n"
}
