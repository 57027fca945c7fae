package rules

import (
	"context"
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
)

// slivers is a screen of small, nameless buttons in a column. Those at its ends are cut off.
type slivers struct{ count int }

func (slivers) Capture(context.Context) (image.Image, error) { return nil, ErrNoChecks }

func (s slivers) Read(context.Context) (*flat.Tree, error) {
	tree := &flat.Tree{Size: adapters.Rect{W: 400, H: 400}}
	for i := range s.count {
		node := adapters.Node{Role: "button", Control: true, Box: adapters.Rect{Y: float64(8 * i), W: 400, H: 8}}
		tree.Items = append(tree.Items, flat.Item{Node: node, Key: fmt.Sprint(i), View: tree.Size, Cut: i == 0 || i == s.count-1})
	}
	return tree, nil
}

func TestARowThatIsCutOffIsExcusedAndExcusesNoOther(t *testing.T) {
	for count, want := range map[int][]string{2: nil, 3: {"missing-name", "small-target"}} {
		tree, _ := (&flat.Target{Source: slivers{count}}).Tree(t.Context())
		var reported []string
		flaws := examineTree(tree, adapters.Scope{})
		for _, flaw := range flaws {
			if flaw.Excuse == "" {
				reported = append(reported, flaw.Rule)
			}
		}
		if !slices.Equal(reported, want) || len(flaws) != len(want)+2 {
			t.Errorf("of %d rows and %d flaws, %q are reported", count, len(flaws), reported)
		}
	}
}
