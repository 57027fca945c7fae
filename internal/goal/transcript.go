package goal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
)

// turn is one exchange with the model.
type turn struct {
	// Input is what was added to the conversation for this turn. With Fresh, it replaces all that came before.
	Input []model.Message `json:"input"`
	Fresh bool            `json:"fresh,omitempty"`
	// Task is the goal and what shows it. It goes with the instructions, which an endpoint that runs out of room keeps.
	Task string `json:"task,omitempty"`
	// Unstated is set while there are no criteria and the driver has yet to state the outcomes.
	Unstated bool `json:"unstated,omitempty"`
	// Plain is set if the model was given examples in place of tools.
	Plain bool `json:"plain,omitempty"`
	// Messages are those of the caller's that Input carries.
	Messages []string `json:"messages,omitempty"`
	// Last is set on the turn that is kept for the report, to how the run ends without one.
	Last *run.Ending `json:"last,omitempty"`

	Answer   model.Message `json:"answer"`
	Model    string        `json:"model"`
	Tokens   int           `json:"tokens"`
	Calls    []call        `json:"calls,omitempty"`
	Decision run.Decision  `json:"decision"`
}

// call is a tool call and its result. It has an Op unless it was refused outright.
type call struct {
	model.Call
	Op     string `json:"op,omitempty"`
	Result string `json:"result,omitempty"`
	// Outcomes are those that it stated.
	Outcomes []string `json:"outcomes,omitempty"`
}

// Why a call was not run.
const (
	afterFailure = "not run: an earlier call of this turn failed"
	afterMessage = "not run: a message from the developer arrived first"
)

func turnKey(number int) string  { return fmt.Sprintf("transcript/%03d.json", number) }
func resultKey(op string) string { return "transcript/" + op + ".txt" }

// readTranscript returns the stored turns, up to and including the given one, with their results.
func readTranscript(folder evidence.Folder, upTo int) ([]turn, error) {
	var turns []turn
	for number := 1; number <= upTo; number++ {
		data, err := folder.Get(turnKey(number))
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		var t turn
		if err == nil {
			err = json.Unmarshal(data, &t)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the driver's transcript: %w", err)
		}
		for i, c := range t.Calls {
			if c.Op == "" {
				continue
			}
			result, err := folder.Get(resultKey(c.Op))
			switch {
			case err == nil:
				t.Calls[i].Result = string(result)
			case slices.ContainsFunc(t.Calls[:i], func(c call) bool { return hasFailure.MatchString(c.Result) }):
				t.Calls[i].Result = afterFailure
			default:
				t.Calls[i].Result = afterMessage
			}
		}
		turns = append(turns, t)
	}
	return turns, nil
}

// conversation returns the messages since the last fresh start.
func conversation(turns []turn) []model.Message {
	var messages []model.Message
	for _, t := range turns {
		if t.Fresh && t.Plain {
			messages = plainOpening()
		} else if t.Fresh {
			messages = []model.Message{model.Text("system", prompt+"\n\n"+t.Task)}
		}
		if messages = append(messages, t.Input...); t.Answer != nil {
			messages = append(messages, t.Answer)
		}
	}
	return messages
}

// How often the driver may get nowhere before it is told so, and before it is stopped.
const (
	stuck    = 3
	hopeless = 6
)

var incidental = regexp.MustCompile(`(?m)^\d+ |\be\d+\b|×\d+|\d+ ms|cursor=\d+`)

// stuckness counts the recent turns that did the same as the last and got the same, or that failed, whichever is more.
func stuckness(past []turn) int {
	const window = 14
	signature := func(t turn) string {
		var b strings.Builder
		for _, c := range t.Calls {
			b.WriteString(c.Name + c.Arguments + incidental.ReplaceAllString(c.Result, ""))
		}
		return b.String()
	}
	same, failures, unbroken := 0, 0, true
	for i := len(past) - 1; i >= max(0, len(past)-window); i-- {
		if signature(past[i]) == signature(past[len(past)-1]) {
			same++
		}
		if unbroken = unbroken && failed(past[i]); unbroken {
			failures++
		}
		if len(past[i].Messages) > 0 {
			break
		}
	}
	return max(same, failures-2)
}

var (
	failedResult = regexp.MustCompile(`^(error: |no step was taken|\d+ FAILED)`)
	hasFailure   = regexp.MustCompile(`(?m)` + failedResult.String())
)

func failed(t turn) bool { return len(t.Calls) == 0 || failedResult.MatchString(t.Calls[0].Result) }
