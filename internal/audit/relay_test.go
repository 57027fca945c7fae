package audit

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestTurnsComeInOneOrderWhateverTheirWorkTakes(t *testing.T) {
	var first []int
	for try := range 20 {
		r := newRelay()
		var order []int
		var working sync.WaitGroup
		for i := range r.clocks {
			clock{relay: r, index: i}.set(0)
		}
		for i := range r.clocks {
			working.Go(func() {
				own, costs := clock{relay: r, index: i}, rand.New(rand.NewPCG(1, uint64(i)))
				defer own.set(out)
				for range 30 {
					own.await()
					order = append(order, i)
					own.spend(costs.IntN(5))
					time.Sleep(time.Duration(rand.IntN(100)) * time.Microsecond)
				}
			})
		}
		if working.Wait(); try == 0 {
			first = order
		}
		if len(order) != 30*len(r.clocks) || !slices.Equal(order, first) {
			t.Fatalf("the order was %v, and then %v", first, order)
		}
	}
}
