package rules

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// DoubleSubmit is a form that a double click sends twice.
var DoubleSubmit = declare(Rule{
	Name: "double-submit", Kind: flow, Severity: finding.Medium,
	FiresOn: "A form for something new that a double click sends twice by script",
	NotOn:   "An edit, a login, or requests that share an id by which the server can tell them for one",
})

var _ = declareOracle(Oracle{
	Name: "doubling", Subject: "a double click sends it once", Mocks: true,
	Match: func(t *Trial) bool { return creation(t) != nil && !t.Faulty },
	Test: func(lab Lab, c adapters.Control) {
		write := creation(rehearse(lab, c))
		if write == nil {
			return
		}
		c = lab.Afresh()
		lab.Do(steps.Step{Verb: "mock", Key: write.Method, Path: urls.Path(write.URL), Option: steps.MockDelay, Pause: 300 * time.Millisecond})
		lab.Do(granting(*write))
		t := lab.Use(c, Input{Twice: true})
		sent := slices.DeleteFunc(slices.Clone(t.Writes), func(x adapters.Exchange) bool {
			return requestName(x) != requestName(*write) || !t.carries(x) || x.Aborted
		})
		switch {
		case len(sent) == 1, len(sent) > 1 && keyOf(sent[0]) != "" && keyOf(sent[0]) == keyOf(sent[1]):
			lab.Kept(DoubleSubmit)
		case len(sent) > 1:
			lab.Broken(DoubleSubmit, Breach{
				What:   fmt.Sprintf("A double click on %s sends %s twice", t.label(), requestName(*write)),
				Expect: steps.Cond{Kind: steps.CondSent, Method: write.Method, Text: urls.Path(write.URL), Number: 1},
			})
		}
	},
})

// creation returns the request by which a button has sent a form that was empty, or nil.
func creation(t *Trial) *adapters.Exchange {
	fields := t.Before.fields(t.Control)
	if t.Control.Editable || slices.ContainsFunc(fields, func(f adapters.Control) bool { return f.Type == "password" || f.Role == "searchbox" }) ||
		!slices.ContainsFunc(fields, func(f adapters.Control) bool { return f.Value == "" || slices.Contains(t.Typed, f.Value) }) {
		return nil
	}
	for i, x := range t.Writes {
		// An address that ends in a record's number is that of an edit.
		if path := urls.Path(x.URL); x.Method == http.MethodPost && isForData(x) && t.carries(x) && !isNumeral(path[strings.LastIndex(path, "/")+1:]) {
			return &t.Writes[i]
		}
	}
	return nil
}

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// keyOf returns the id that the page has given a request or its record.
func keyOf(x adapters.Exchange) string {
	return cmp.Or(adapters.Header(x.RequestHeaders, "idempotency-key"), adapters.Header(x.RequestHeaders, "x-idempotency-key"), uuid.FindString(x.RequestBody))
}

// rehearse returns what using a control sends. It uses the control only if that is not known already.
func rehearse(lab Lab, c adapters.Control) *Trial {
	if t := lab.Met(); t != nil {
		return t
	}
	return lab.Use(c, Input{})
}
