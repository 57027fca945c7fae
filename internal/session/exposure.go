package session

import (
	"sync"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/replay"
	"github.com/uidebug/uidebug/internal/secrets/redact"
)

// exposure remembers what a tab's stored pictures show, since some of that may turn out to be a secret only later.
type exposure struct {
	run *Run

	mu       sync.Mutex
	pictures []string
	// shown has the first and the last of the pictures that show each text.
	shown map[string][2]int
	// current has the texts of the pictures that are being taken. stored is set once one of those is on disk.
	current map[string]bool
	stored  bool
}

func (r *Run) newExposure() *exposure {
	e := &exposure{run: r, shown: map[string][2]int{}, current: map[string]bool{}}
	r.exposures.Store(e, true)
	return e
}

// conceal is the tab's adapters.Concealer.
func (e *exposure) conceal(texts []string) [][]adapters.Span {
	found := make([][]adapters.Span, len(texts))
	secrets := e.run.Secrets.Across(texts)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stored {
		e.stored = false
		clear(e.current)
	}
	for i, spans := range secrets {
		e.current[redact.Hide(texts[i], spans)] = true
		for _, span := range spans {
			found[i] = append(found[i], adapters.Span{Start: span.Start, End: span.End})
		}
	}
	return found
}

// store puts a picture that has just been taken into the run's folder.
func (e *exposure) store(key string, picture []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	at := len(e.pictures)
	e.pictures, e.stored = append(e.pictures, key), true
	for text := range e.current {
		first := at
		if among, known := e.shown[text]; known {
			first = among[0]
		}
		e.shown[text] = [2]int{first, at}
	}
	return e.run.Folder.Put(key, picture)
}

// scrub blurs the pictures that show what is now known to be a secret.
func (e *exposure) scrub() {
	e.mu.Lock()
	defer e.mu.Unlock()
	r, exposed := e.run, map[string]bool{}
	for text, among := range e.shown {
		if r.Secrets.Learnt(text) != text {
			for _, key := range e.pictures[among[0] : among[1]+1] {
				exposed[key] = true
			}
		}
	}
	for key := range exposed {
		picture, _ := r.Folder.Get(key)
		_ = r.Folder.Put(key, replay.Blur(picture))
		r.Log("%s is blurred, as it shows what turned out to be a secret", key)
	}
}
