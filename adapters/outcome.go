package adapters

import (
	"errors"
	"fmt"
	"time"
)

// Outcome is what came of an action.
type Outcome struct {
	// Box is where the element was when it was acted on.
	Box *Rect
	// Scrolled is set if the element had to be brought into view.
	Scrolled bool
	// Effect is set if anything at all followed from the action.
	Effect bool
	// InPage is set if the page itself did something, as opposed to the browser following a link.
	InPage bool
	// Unseen is set if none of the effect is one that a user could perceive, and OnlyAsked if all of it is requests.
	Unseen, OnlyAsked bool
	// Chance is set if the page drew a random number.
	Chance bool
	// Later is the longest timer that the action set, and that was not waited for.
	Later time.Duration
	// Hold is a timer that the press of a drag set, and that was not waited for. AfterHold waits for it.
	Hold time.Duration
	// Pending names the work that was still going on when the wait ended.
	Pending []string
	// Unanswered holds the URLs of the requests among that work.
	Unanswered []string
	// Fleeting is text that appeared and was gone again.
	Fleeting []string
	// Result is the value of a script or protocol call, the option that was chosen, or how a search ended.
	Result string
	// Field is the state of the field after Fill.
	Field *Field
}

// The Options with which a page's widgets are worked.
const (
	// ItsHolder has a Hover go to what is shown around a hidden element.
	ItsHolder = "holder"
	// AfterHold has a Drag stay still for as long as the page may be waiting for that.
	AfterHold = "hold"
	// Slide has a Fill bring a slider to a number.
	Slide = "slide"
)

// The Results of a search by scrolling, other than that there is no such element.
const (
	Found      = "found"
	Unfinished = "unfinished"
)

// Field is a text field after something was typed into it.
type Field struct {
	Before string `json:"before"`
	After  string `json:"after"`
	// Gone is set if the page removed the field, and Left if it moved the focus elsewhere.
	Gone bool `json:"gone"`
	Left bool `json:"left"`
	// Spread is set if the text went to several boxes, all of which After then holds.
	Spread bool `json:"spread"`
	// Editor is set if it may draw only the lines in view, and Exact if it holds a number, which no format excuses.
	Editor bool `json:"editor"`
	Exact  bool `json:"exact"`
	// Restricted is set if the field says that it does not take all text.
	Restricted bool `json:"restricted"`
	MaxLength  int  `json:"maxLength"`
}

// ErrStale means that a ref's element no longer exists.
var ErrStale = errors.New("the element is gone")

// ErrLost means that the target died or disconnected, so that nothing more can be done in this run.
var ErrLost = errors.New("the target is gone")

// NotReadyError means that nothing was sent, because the element cannot take the action now. It may be tried again.
type NotReadyError struct{ Why string }

func (e *NotReadyError) Error() string { return e.Why }

// DownError means that the app's server did not answer, as when it is starting.
type DownError string

func (e DownError) Error() string { return string(e) }

// BlockedError means that nothing was sent, because a pointer cannot reach the element. It may be tried again.
type BlockedError struct {
	// Cover names what the pointer would hit. It is empty if the element itself ignores the pointer.
	Cover string
	// Deliberate is set if a user would see why: the cover is a dialog, a menu or a banner. Mild is set if only
	// its name suggests so.
	Deliberate, Mild bool
	Box              *Rect
}

func (e *BlockedError) Error() string {
	if e.Cover == "" {
		return "it ignores the pointer (pointer-events: none)"
	}
	return "it is covered by " + e.Cover
}

// DialogError means that nothing was done, because a native dialog waits for its answer.
type DialogError struct{ Dialog Dialog }

func (e *DialogError) Error() string {
	return fmt.Sprintf("a %s dialog is open (%q); answer it with `dialog accept` or `dialog dismiss`", e.Dialog.Kind, e.Dialog.Message)
}

// ErrLookOnly is whatever would touch the page, or read what its user has entered or stored.
var ErrLookOnly = errors.New(`this tab is shared for looking only: no input, navigation or scripts, and no form values, markup, cookies, storage or bodies; ` +
	`its user can set "control": true on the target`)
