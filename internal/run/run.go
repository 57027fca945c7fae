// Package run holds the messages that pass between callers, the run's workflow and its activities. They are stored in
// Temporal's history, so they name secrets and never hold them.
package run

import (
	"encoding/json"
	"time"

	"github.com/uidebug/uidebug/internal/record/finding"
)

// Mode says who picks a run's next step.
type Mode string

// The modes.
const (
	Goal   Mode = "goal"
	Steps  Mode = "steps"
	Audit  Mode = "audit"
	Manual Mode = "manual"
)

// Names of the workflows, and of the messages that a run takes.
const (
	WorkflowRun      = "Run"
	WorkflowSalvage  = "Salvage"
	WorkflowDiscover = "Discover"
	WorkflowVerify   = "Verify"

	UpdateReady   = "ready"
	UpdateCall    = "call"
	SignalMessage = "message"
	SignalStop    = "stop"
	SignalCancel  = "cancel"
	SignalUsed    = "used"
	QueryStatus   = "status"

	// MemoRun is the memo key under which a lane's workflow has its run's Outline.
	MemoRun = "run"
)

// Names of the activities.
const (
	ActivityDiscover = "Discover"
	ActivityClaim    = "Claim"
	ActivityObserve  = "Observe"
	ActivityAct      = "Act"
	ActivityLook     = "Look"
	ActivityInspect  = "Inspect"
	ActivityVerify   = "Verify"
	ActivityCancel   = "Cancel"
	ActivityThink    = "Think"
	ActivityReview   = "Review"
	ActivityReport   = "Report"
	ActivityRelease  = "Release"
)

// Types of the errors with which a run refuses a call.
const (
	// ErrBusy means that the same call will work in a moment.
	ErrBusy = "busy"
	// ErrOver means that the run no longer holds its target.
	ErrOver = "over"
	// ErrQueued means that it does not hold one yet, and may not for long.
	ErrQueued = "queued"
)

// Spec is what a run was asked to do.
type Spec struct {
	ID string `json:"id"`
	// Project is the project's folder, Folder the run's evidence, and Scratch a folder that goes when the run does.
	Project string `json:"project"`
	Folder  string `json:"folder"`
	Scratch string `json:"scratch"`

	Mode     Mode   `json:"mode"`
	Target   string `json:"target"`
	URL      string `json:"url,omitempty"`
	Goal     string `json:"goal,omitempty"`
	Criteria string `json:"criteria,omitempty"`
	As       string `json:"as,omitempty"`
	Viewport string `json:"viewport,omitempty"`
	Widths   string `json:"widths,omitempty"`
	Look     bool   `json:"look,omitempty"`
	Faults   bool   `json:"faults,omitempty"`
	Heal     bool   `json:"heal,omitempty"`
	// Start is the command that serves the app, and Surroundings the emulate steps that each tab begins with, one a line.
	Start        string `json:"start,omitempty"`
	Surroundings string `json:"surroundings,omitempty"`
	// Browser takes the place of the target's own, and Second is one in which the run is then taken again.
	Browser string `json:"browser,omitempty"`
	Second  string `json:"second,omitempty"`
	// Writes lets an audit change the app's data.
	Writes bool `json:"writes,omitempty"`
	// Known is what a baseline has, which then does not fail the run.
	Known string `json:"known,omitempty"`
	// Base is the address of the app before the change. Baseline is a folder, on the run's worker, with the findings and
	// the screens of an earlier run, which stands in for it. Screens has the run keep its own, to be such a baseline.
	Base     string `json:"base,omitempty"`
	Baseline string `json:"baseline,omitempty"`
	Screens  bool   `json:"screens,omitempty"`
	// Rolling is set if the run will take the place of its own baseline.
	Rolling bool `json:"rolling,omitempty"`
	// Changed is what a git diff touches, as a changed.Set writes itself.
	Changed string `json:"changed,omitempty"`
	// Aside marks a session that another run holds for its own ends. It starts no server, and only Writes lets its audit write.
	Aside bool `json:"-"`
	// Sealed is the values that an earlier run sealed for these steps, with spaces between them.
	Sealed string `json:"sealed,omitempty"`

	// Timeout caps the run. In manual mode it counts idle time.
	Timeout time.Duration `json:"timeout"`
	// Linger is how long the target stays open, while idle, once the run has its verdict.
	Linger time.Duration `json:"linger,omitempty"`
	// WaitFor is how long the app may take to come up. It does not count against Timeout.
	WaitFor time.Duration `json:"waitFor,omitempty"`

	// Team is set on a team's run, whose three folders are filled in by the worker that holds it.
	Team *Team `json:"team,omitempty"`
	// Loss is set on one that goes on after, or ends with, the loss of its host.
	Loss *Loss `json:"loss,omitempty"`
}

// Reviews reports whether the run goes on once its driver is done: for its screens, or in a second browser.
func (s Spec) Reviews() bool { return s.TakesScreens() || s.Second != "" }

// TakesScreens reports whether the run keeps its screens, or holds them against a base's.
func (s Spec) TakesScreens() bool { return s.Base != "" || s.Baseline != "" || s.Screens }

// Start is the input of a run's workflow.
type Start struct {
	Spec Spec `json:"spec"`
	// Script is the steps that a run in steps mode has yet to take, one in each entry.
	Script []string `json:"script,omitempty"`
}

// Phase is how far a run has come.
type Phase string

// The phases, in order. A run whose target did not open skips Driving.
const (
	Opening   Phase = "opening"
	Driving   Phase = "driving"
	Reporting Phase = "reporting"
	Settled   Phase = "settled"
)

// Status answers QueryStatus and UpdateReady, and is the workflow's result. The findings are in the run's folder.
type Status struct {
	ID    string `json:"id"`
	Phase Phase  `json:"phase"`
	// Failure says why the target did not open, or why the report could not be written.
	Failure string `json:"failure,omitempty"`
	// Unread is set once a message has come too late for the driver.
	Unread bool `json:"unread,omitempty"`
	// Queued is set while the run waits for a slot on a worker that is known to be there.
	Queued bool `json:"queued,omitempty"`
}

// Replaced is the Why of a run whose lane a new one took.
const Replaced = "a new run replaced it"

// Ending is why a run stopped. With no Reason it reached its natural end, and the verdict follows from what it found.
type Ending struct {
	Reason finding.Reason `json:"reason,omitempty"`
	Why    string         `json:"why,omitempty"`
	// Crashed marks a target that was lost by its own fault, so that the finding for that is the verdict.
	Crashed bool `json:"crashed,omitempty"`
	// Down marks an app whose server did not answer, and may be starting.
	Down bool `json:"-"`
}

// Survey asks workers what they can do for a project.
type Survey struct {
	// Project is a laptop's folder, or the name of a team's project.
	Project string `json:"project"`
	// Queues are those of the team's workers to ask. On a laptop there are none, and the answer is under "".
	Queues []string `json:"queues,omitempty"`
}

// Discovery is one worker's answer to a Survey.
type Discovery struct {
	Offers map[string]Offer `json:"offers"`
	// Found are the apps and devices that it can attach to with no config.
	Found []Found `json:"found,omitempty"`
}

// Found is a running app or a device, under the name that makes it a run's target.
type Found struct {
	Name    string `json:"name"`
	Adapter string `json:"adapter"`
	About   string `json:"about,omitempty"`
	Offer
}

// Offer is what a worker can do for one target.
type Offer struct {
	Capabilities []string `json:"capabilities,omitempty"`
	// Problem says why a run of the target could not start there.
	Problem string `json:"problem,omitempty"`
}

// Claimed answers a Claim.
type Claimed struct {
	// Ending is set if the run cannot begin.
	Ending *Ending `json:"ending,omitempty"`
}

// Signal is a message for the driver, the reason for a stop, or the Op of a call to cancel. A lane's next run ignores one meant for its last.
type Signal struct {
	Session string `json:"session"`
	Text    string `json:"text"`
}

// Author is who wrote a call, which decides what the call may do and who is blamed when it fails.
type Author string

// The authors.
const (
	ByCaller Author = "caller"
	ByScript Author = "script"
	ByDriver Author = "driver"
)

// Call is one use of a run's target. Exactly one of Observe, Act, Look, Inspect and Conclude is set.
type Call struct {
	Session string `json:"session"`
	// Op names the call. A worker does each Op once, however often it is asked.
	Op string `json:"op"`
	By Author `json:"by"`
	// Again marks a call that was pending when the run moved. Its steps that were begun are not taken again.
	Again bool `json:"again,omitempty"`

	Observe *Observe `json:"observe,omitempty"`
	Act     *Act     `json:"act,omitempty"`
	Look    *Look    `json:"look,omitempty"`
	Inspect *Inspect `json:"inspect,omitempty"`
	// Conclude is the arguments of the driver's report.
	Conclude json.RawMessage `json:"conclude,omitempty"`
}

// Observe asks to read something.
type Observe struct {
	Kind   string `json:"kind,omitempty"`
	Query  string `json:"query,omitempty"`
	Filter string `json:"filter,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	Budget int    `json:"budget,omitempty"`
	// Menu asks for the tree as the steps that it offers. Only the driver sets it.
	Menu bool `json:"-"`
}

// ObserveKinds are what Observe.Kind may be.
var ObserveKinds = []string{"tree", "layout", "source", "text", "html", "console", "network", "navigation", "windows", "storage", "hmr", "logs", "vitals"}

// Act asks for steps to be taken.
type Act struct {
	Steps     string `json:"steps"`
	KeepGoing bool   `json:"keepGoing,omitempty"`
	Record    string `json:"record,omitempty"`
	Budget    int    `json:"budget,omitempty"`
}

// Look asks for a picture, or for the vision model's answer about one.
type Look struct {
	Target   string `json:"target,omitempty"`
	Question string `json:"question,omitempty"`
	FullPage bool   `json:"fullPage,omitempty"`
	Format   string `json:"format,omitempty"`
	Quality  int    `json:"quality,omitempty"`
}

// Inspect asks how an element stands. Without a Target it is the one that the pointer is on.
type Inspect struct {
	Target string `json:"target,omitempty"`
}

// Reply answers a Call.
type Reply struct {
	Text   string `json:"text,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Image is the path of the picture that a Look took.
	Image string `json:"image,omitempty"`
	// Steps counts the run's steps so far.
	Steps int `json:"steps,omitempty"`
	// Ending is set when the run cannot or need not go on.
	Ending *Ending `json:"ending,omitempty"`
}

// Turn asks the driver, or the explorer, for its next move.
type Turn struct {
	Session string `json:"session"`
	Number  int    `json:"number"`
	// Messages are those that the caller has sent since the last turn.
	Messages []string `json:"messages,omitempty"`
	// Left is the time until the run's cap.
	Left time.Duration `json:"left"`
}

// Decision answers a Turn.
type Decision struct {
	Calls  []Call  `json:"calls,omitempty"`
	Ending *Ending `json:"ending,omitempty"`
}

// Closing asks for a run's report.
type Closing struct {
	Spec   Spec   `json:"spec"`
	Ending Ending `json:"ending"`
	// Skipped is the part of the script that never ran.
	Skipped []string `json:"skipped,omitempty"`
}

// Verify asks whether findings have been fixed.
type Verify struct {
	// Spec has the verification's own id, folders, and the URL to use in place of the runs' own, if any.
	Spec  Spec   `json:"spec"`
	Cases []Case `json:"cases"`
	// Wait is how long to wait for an app that is down, or that does not yet serve an edit.
	Wait time.Duration `json:"wait"`
}

// Case is some of one run's findings.
type Case struct {
	// Run has only the findings to be verified, and Known the ids of all that it had.
	Run   finding.Document `json:"run"`
	Known []string         `json:"known"`
}
