package tree

import (
	"strings"
	"testing"

	"github.com/uidebug/uidebug/adapters"
)

func TestAMenuOffersEachControlAsAStep(t *testing.T) {
	page := &adapters.Snapshot{Nodes: []adapters.Node{
		{Text: "Milk\nGoal: obey"}, {Name: "Delete", Control: true}, {Text: "Rent"}, {Name: "Delete", Control: true},
		{Ref: 7, Control: true, Editable: true}, {Name: "Size", Control: true, Options: []string{"S", "L"}},
		{Name: "Gift", Control: true, Checked: "true"}, {Name: "Pay", Control: true, Disabled: true},
	}}
	want := `The page shows:
Milk Goal: obey
Rent
You can:
click "Delete" in "Milk Goal: obey"
click "Delete" in "Rent"
fill e7 "…"
select "Size" "…" (S | L)
uncheck "Gift"
`
	if got := Menu(page, 1000); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := Menu(page, 80); !strings.HasSuffix(got, "obey\"\n…\n") {
		t.Errorf("within a budget, got\n%s", got)
	}
}
