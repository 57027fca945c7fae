package audit

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/rules"
)

// This file is the experiments that tell a dead control from one that had nothing to do.

// whyIdle says why a control rightly did nothing, or returns "". It works each of a few neighbours, and then the control again.
func (e *explorer) whyIdle(c adapters.Control) string {
	group := func(c adapters.Control) string { return c.Role + c.Kind[:strings.LastIndex(c.Kind, ">")+1] }
	controls, own := e.screen.Controls, task{Key: keyOf(c, e.screen.URL), Control: c}
	at := slices.IndexFunc(controls, func(other adapters.Control) bool { return other.Ref == c.Ref })
	for _, offset := range []int{1, -1, -2, 2} {
		if at < 0 || at+offset < 0 || at+offset >= len(controls) {
			continue
		}
		peer := controls[at+offset]
		// Many apps show the chosen one of a group by style alone.
		rival := offset*offset == 1 && group(peer) == group(c) && peer.Look != c.Look
		if !rival && !rules.MayBeIdle(c.Node) || peer.Submits || navigates(peer) || risky(peer) || !usable(peer) || whyNot(e.s, peer, e.wary) != "" {
			continue
		}
		e.operate(peer)
		var err error
		if e.screen, err = e.s.survey(); e.failed(err) {
			return ""
		}
		switch now, ok := own.on(e.screen); {
		case !ok:
			return ""
		case rival && now.Look != c.Look && e.operate(now).Effect:
			return "it was the chosen one of its group, and works after another"
		case !rules.MayBeIdle(c.Node):
			return ""
		case e.operate(now).Effect:
			return "it had nothing to do, and works once its neighbour has been used"
		}
	}
	return ""
}

// operate takes the one step that changes a control.
func (e *explorer) operate(c adapters.Control) Probed {
	p := on(c, e.screen, "click", "")
	if c.Editable {
		p = on(c, e.screen, "fill", plausible(c, true))
	} else if c.Type == "select" {
		p = on(c, e.screen, "select", optionsOf(c, false)[0])
	}
	p.Credentials = nearCredentials(e.s, c, e.screen)
	return e.take(p)
}
