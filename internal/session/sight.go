package session

import (
	"context"
	"fmt"

	"github.com/uidebug/uidebug/adapters"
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
	// prior is the tree as the last action found it, if it was read.
	prior *adapters.Snapshot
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

// View reads the target, with secrets hidden before anything can cut one in half.
func (t *Tab) View(ctx context.Context, q adapters.Query) (*adapters.Snapshot, error) {
	page, err := t.Target.Snapshot(ctx, q)
	if err != nil {
		return nil, err
	}
	page.Title = t.Secrets.Known(page.Title)
	t.Secrets.Conceal(len(page.Nodes), func(i int) *adapters.Node { return &page.Nodes[i] })
	for _, n := range page.Nodes {
		for i, text := range n.Chosen {
			n.Chosen[i] = t.Secrets.Known(text)
		}
	}
	t.sight.remember(page.Nodes)
	return page, nil
}

// Read returns the tree around the viewport.
func (t *Tab) Read(ctx context.Context) (*adapters.Snapshot, error) {
	page, err := t.View(ctx, adapters.Query{})
	if err != nil {
		return nil, err
	}
	if t.sight.current = page; t.sight.untouched == nil || t.sight.untouched.Document != page.Document {
		t.sight.untouched = page
	}
	return page, nil
}

// heading names a page on one line.
func (t *Tab) heading(page *adapters.Snapshot) string {
	line := fmt.Sprintf("page: %s %s\n", textfmt.Quote(textfmt.Clip(page.Title, 100)), textfmt.Clip(textfmt.Line(t.Secrets.Text(page.URL)), 300))
	if page.Dialog != nil {
		line += t.dialogNotice(*page.Dialog)
	}
	return line
}

func (t *Tab) dialogNotice(d adapters.Dialog) string {
	d.Message = textfmt.Clip(t.Secrets.Text(d.Message), 300)
	return (&adapters.DialogError{Dialog: d}).Error() + "\n"
}
