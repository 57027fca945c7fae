package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/expect"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
)

// maxMocks bounds the mocks that are set at once.
const maxMocks = 100

// mocks is the mock steps that are in force. It is safe for concurrent use.
type mocks struct {
	mu  sync.Mutex
	all []steps.Step
	// failed is set once one of them has failed a request.
	failed bool
}

func (m *Move) mock(ctx context.Context) error {
	if !m.Can(adapters.CanExplain) {
		return errors.New("only a browser's requests can be mocked")
	}
	if err := m.send(ctx, adapters.Action{Verb: adapters.Divert}); err != nil {
		return err
	}
	return m.mocks.set(m.Step)
}

func (k *mocks) set(s steps.Step) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if s.Option == steps.MockClear {
		k.all, k.failed = nil, false
		return nil
	}
	k.all = slices.DeleteFunc(k.all, func(old steps.Step) bool {
		return old.Key == s.Key && old.Path == s.Path && (old.Option == steps.MockDelay) == (s.Option == steps.MockDelay)
	})
	if len(k.all) >= maxMocks {
		return fmt.Errorf("%d mocks are set already; use `mock clear`", maxMocks)
	}
	k.all = append(k.all, s)
	return nil
}

func (k *mocks) clear() { _ = k.set(steps.Step{Option: steps.MockClear}) }

func (k *mocks) state() (set, failed bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.all) > 0, k.failed
}

// rule answers a script's request by the newest mock for exactly its path, or else by the newest for a part of it.
func (k *mocks) rule(r adapters.Request) (ruling adapters.Ruling) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, matches := range []func(address, path string) bool{expect.IsUnder, expect.IsAt} {
		for _, s := range k.all {
			switch {
			case s.Key != r.Method || r.Kind != adapters.KindFetch && r.Kind != adapters.KindBeacon || !matches(r.URL, s.Path):
			case s.Option == steps.MockDelay:
				ruling.Delay = s.Pause
			case s.Option == steps.MockFail:
				ruling.Tag, ruling.Fail, ruling.Answer = adapters.TagMock, true, nil
			default:
				ruling.Tag, ruling.Fail, ruling.Answer = adapters.TagMock, false, &adapters.Answer{Status: s.Number, Type: "text/plain; charset=utf-8", Body: s.Value.Text()}
				if json.Valid([]byte(s.Value.Text())) {
					ruling.Answer.Type = "application/json"
				}
			}
		}
	}
	k.failed = k.failed || ruling.Fail || ruling.Answer != nil && ruling.Answer.Status >= http.StatusBadRequest
	return ruling
}

// excuses says why a fault is owed to a mock, or returns "". To log a failure is right, and to crash on one is not.
func (k *mocks) excuses(f finding.Finding) string {
	if _, failed := k.state(); failed && rules.ConsoleError.Made(f) {
		return "it follows a failure that a mock made"
	}
	// A service worker that passes a request on fails the page's own, of which no mock hears.
	if x := f.Clues.Request; x != nil && x.Status == 0 && k.rule(adapters.Request{Kind: adapters.KindFetch, Method: x.Method, URL: x.URL}).Fail {
		return "a mock failed it"
	}
	return ""
}
