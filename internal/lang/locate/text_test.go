package locate

import "testing"

func TestANumberMatchesOnlyWhole(t *testing.T) {
	for _, c := range []struct {
		text, part string
		want       bool
	}{
		{"10 items", "1", false}, {"1,200", "200", false}, {"1,200", "1", false}, {"1,000", "1", false}, {"Total: $5.99", "$5", false},
		{"$5.05", "$5", false}, {"0.5", "5", false}, {"Due -10.00", "10.00", false}, {"−$10", "$10", false}, {"-$10", "10", false},
		{"Total: $5.00", "$5", true}, {"You have 5.", "5", true}, {"1, 2, 3", "2", true}, {"SKU-10", "10", true}, {"5-10", "10", true},
		{"Due -10", "-10", true}, {"12 of 2", "2", true}, {"Pen - $3", "$3", true},
	} {
		if Contains(c.text, c.part) != c.want {
			t.Errorf("%q in %q: want %v", c.part, c.text, c.want)
		}
	}
}
