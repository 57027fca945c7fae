package screens

import (
	"regexp"
	"slices"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/uidebug/uidebug/adapters"
)

// This file is which feature of one shot is which of another.

// match is a feature's index in each shot, or -1 in the one that lacks it.
type match struct{ was, now int }

var number = regexp.MustCompile(`\d+([.,]\d+)*`)

func withoutNumbers(text string) string { return number.ReplaceAllString(text, "#") }

// likenesses are the ways in which two features may be the same one, surest first.
var likenesses = []func(f adapters.Feature) string{
	func(f adapters.Feature) string { return f.Selector + "\x00" + f.Name + "\x00" + f.Text },
	func(f adapters.Feature) string {
		if f.Name+f.Text == "" {
			return f.Selector
		}
		return f.Role + "\x00" + withoutNumbers(f.Name+"\x00"+f.Text)
	},
	func(f adapters.Feature) string { return f.Selector },
	func(f adapters.Feature) string { return f.Tag },
}

// pair matches the features of two shots, in reading order.
func pair(was, now *Shot) (all []match) {
	var within func(w0, w1, n0, n1, level int)
	within = func(w0, w1, n0, n1, level int) {
		if level == len(likenesses) || w0 == w1 || n0 == n1 {
			for i := w0; i < w1; i++ {
				all = append(all, match{i, -1})
			}
			for i := n0; i < n1; i++ {
				all = append(all, match{-1, i})
			}
			return
		}
		a, b := keys(was.Features[w0:w1], level), keys(now.Features[n0:n1], level)
		blocks := []difflib.Match{{Size: len(a)}}
		if !slices.Equal(a, b) {
			blocks = difflib.NewMatcherWithJunk(a, b, false, nil).GetMatchingBlocks()
		}
		w, n := w0, n0
		for _, block := range blocks {
			within(w, w0+block.A, n, n0+block.B, level+1)
			for i := range block.Size {
				all = append(all, match{w0 + block.A + i, n0 + block.B + i})
			}
			w, n = w0+block.A+block.Size, n0+block.B+block.Size
		}
	}
	within(0, len(was.Features), 0, len(now.Features), 0)
	return reunited(all, was, now)
}

func keys(features []adapters.Feature, level int) (all []string) {
	for _, f := range features {
		all = append(all, likenesses[level](f))
	}
	return all
}

// reunited joins what has gone from one place with its double that is new in another.
func reunited(all []match, was, now *Shot) []match {
	gone := map[string][]int{}
	for i, m := range all {
		if m.now < 0 {
			key := likenesses[0](was.Features[m.was])
			gone[key] = append(gone[key], i)
		}
	}
	for i, m := range all {
		if m.was >= 0 || m.now < 0 {
			continue
		}
		if key := likenesses[0](now.Features[m.now]); len(gone[key]) > 0 {
			from := gone[key][0]
			all[i].was, all[from].was, gone[key] = all[from].was, -1, gone[key][1:]
		}
	}
	return slices.DeleteFunc(all, func(m match) bool { return m == match{-1, -1} })
}
