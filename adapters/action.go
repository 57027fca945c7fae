package adapters

import "time"

// Verb is a kind of action.
type Verb string

// The verbs, with the fields of Action that each reads.
const (
	Open         Verb = "open" // Text
	Back         Verb = "back"
	Forward      Verb = "forward"
	Reload       Verb = "reload"
	SwitchWindow Verb = "window"     // Number
	Resize       Verb = "viewport"   // Width, Height
	Scroll       Verb = "scroll"     // Option is a direction, or "to"; Ref is optional
	Click        Verb = "click"      // Ref or At, like all pointer verbs
	DoubleClick  Verb = "dblclick"   //
	RightClick   Verb = "rightclick" //
	LongPress    Verb = "longpress"  //
	Hover        Verb = "hover"      //
	Drag         Verb = "drag"       // and ToRef or ToAt
	Focus        Verb = "focus"      // Ref; as the Tab key would, and so not at all if that could not
	Emulate      Verb = "emulate"    // Surroundings, for all windows; Skip; Width and Height, if the current one is to have a size
	Fill         Verb = "fill"       // Ref, Text, Mask
	Type         Verb = "type"       // Text, Mask
	Press        Verb = "press"      // Text
	Select       Verb = "select"     // Ref of a native list, Text
	Upload       Verb = "upload"     // Ref, Text
	AnswerDialog Verb = "dialog"     // Option is "accept" or "dismiss"; Text
	Store        Verb = "store"      // Option is the area; Key, Text
	Forget       Verb = "forget"     // drops all cookies, and the storage of the origin in Text; a native app is to start afresh
	Tidy         Verb = "tidy"       // closes every window but the current one
	Eval         Verb = "eval"       // Text
	Protocol     Verb = "cdp"        // Key, Text
	Pause        Verb = "pause"
	Resume       Verb = "resume"
	// Keep notes what the page's origin has stored. Revert leaves the page and puts that back; its Text is the app's origin.
	Keep   Verb = "keep"
	Revert Verb = "revert"
	// Seed leaves the page, and gives the browser a State.
	Seed Verb = "seed"
	// Overhear has a Thrown sent for each error from now on, or with the Option "off" no longer.
	Overhear Verb = "overhear"
	// Divert puts all that scripts send to the interceptor from now on.
	Divert Verb = "divert"
	// Settle does nothing, and waits for what is left of the last action's work.
	Settle Verb = "settle"
)

// LeaveDialog is the Kind of a page's question whether to leave it.
const LeaveDialog = "beforeunload"

// Action is one thing to do.
type Action struct {
	Verb          Verb
	Ref, ToRef    int
	At, ToAt      *Point
	Option        string
	Key, Text     string
	Number        int
	Width, Height int
	// Held are the keys that are down during a pointer verb.
	Held         []string
	Surroundings Surroundings
	// Skip is time that passes at once, so that the timers which fall due in it run.
	Skip  time.Duration
	State *State
	// MayStay leaves a page's question whether to leave it for an AnswerDialog. Otherwise the page is left.
	MayStay bool
	// Mask hides the field's content in pictures from now on.
	Mask bool
	// Brief has it wait for no long timer. A Settle then waits for the rest.
	Brief bool
	// Sought has a Scroll go through the lists that draw only the rows in view, until there is such an element.
	Sought *Find
	// Linger is how long to keep watching when the action seems to have had no effect.
	Linger time.Duration
}
