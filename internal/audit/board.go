package audit

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"slices"

	"github.com/uidebug/uidebug/internal/record/finding"
)

// board is all that an audit's tabs share. It is plain data, from which another worker can go on.
type board struct {
	Agenda      agenda
	Doubts      doubts
	Stalls      stalls
	Wall        wall
	Atlas       atlas
	Experiments experiments
	Loads       loads
	// Visits holds how the first page of each route was seen, in the order found.
	Visits  []visit
	Screens map[string]bool
	// Loaded holds how each address has looked once it had loaded with no fault.
	Loaded  map[string]string
	Actions int
	Notes   []string
	// Input is the guards', as of the last batch.
	Input input
}

func newBoard() *board {
	return &board{
		Agenda: agenda{
			Known: map[string]bool{}, Taken: map[string]int{}, Kinds: map[string]int{},
			Pages: map[string]bool{}, Leads: map[string]string{}, Unlisted: map[string]int{}, Series: map[string]*series{},
		},
		Doubts:      doubts{Missed: map[string]int{}, Timed: map[string]bool{}},
		Stalls:      stalls{ByChannel: map[string]map[string]bool{}},
		Atlas:       atlas{Stays: map[int]int{}},
		Experiments: experiments{Known: map[string]bool{}, Called: map[string]int{}, Vain: map[string]int{}, Left: map[string][]string{}},
		Loads:       loads{Known: map[string]bool{}},
		Loaded:      map[string]string{},
		Screens:     map[string]bool{},
		Input:       input{Shaped: map[string]bool{}},
	}
}

func (b *board) encode() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(b)
	return data.Bytes(), err
}

func decodeBoard(data []byte) (*board, error) {
	b := newBoard()
	return b, gob.NewDecoder(bytes.NewReader(data)).Decode(b)
}

func (b *board) note(line string) {
	if !slices.Contains(b.Notes, line) && len(b.Notes) < maxListed {
		b.Notes = append(b.Notes, line)
	}
}

// cover records how far the audit has come. Only the last record has the map.
func (b *board) cover(s tab, places ...finding.Place) {
	coverage := b.Agenda.coverage()
	coverage.Map, coverage.SeenOnce = places, len(b.Doubts.Open)
	if coverage.Blind = cmp.Or(b.Agenda.blind(), b.Stalls.blind()); s.Spec.As == "" {
		coverage.Blind = cmp.Or(coverage.Blind, b.Wall.blind())
	}
	coverage.Screens, coverage.Left = len(b.Screens), slices.Concat(b.Notes, b.Doubts.unconfirmed(), coverage.Left, b.Experiments.lines())
	s.cover(coverage)
}
