package goal

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// This file reads calls that a model has written as text, as small ones do, and as all do on a server that drops tools.

var (
	thought     = regexp.MustCompile(`(?s)<think>.*?(</think>|$)`)
	decoration  = regexp.MustCompile("^[\\s>*`-]*(\\d+[.)]\\s*)?((?i:act)\\b:?\\s*)?`*|[\\s`]+$")
	english     = regexp.MustCompile(`(?i)^(click|check|uncheck|hover)(?: on| over)?(?: the)? ("[^"]+")(?: button| link| checkbox| tab)?(?: to [^"]*|\.)?$`)
	stateless   = regexp.MustCompile(`^expect (\w+ )?"[^"]+"$`)
	meantAsStep = regexp.MustCompile(`^(click|fill|select|check|uncheck|press|expect) `)
	verdict     = regexp.MustCompile(`(?i)^\W*report\W+(?:status\W+)?(passed|failed|stuck)\b\W*(.*)`)
)

// written returns the calls in an answer's text. They have no ids, and so get their results as a user's text.
func written(text string) (calls []model.Call) {
	text = thought.ReplaceAllString(text, "")
	for rest := text; strings.Contains(rest, "{"); {
		rest = rest[strings.Index(rest, "{"):]
		var c struct {
			Name                  string
			Arguments, Parameters json.RawMessage
		}
		decoder := json.NewDecoder(strings.NewReader(rest))
		if decoder.Decode(&c) != nil || c.Name == "" || len(calls) > maxCalls {
			rest = rest[1:]
			continue
		}
		calls, rest = append(calls, model.Call{Name: c.Name, Arguments: cmp.Or(string(c.Arguments), string(c.Parameters))}), rest[decoder.InputOffset():]
	}
	if calls != nil {
		return calls
	}
	var lines []string
	var report []byte
	for _, line := range steps.Lines(text) {
		line = decoration.ReplaceAllString(line, "")
		if m := verdict.FindStringSubmatch(line); m != nil {
			report, _ = json.Marshal(map[string]string{"status": m[1], "summary": m[2]})
			break
		}
		if _, err := steps.Parse(line, 1); err != nil {
			line = stateless.ReplaceAllString(english.ReplaceAllString(line, "$1 $2"), "$0 visible")
		}
		// A bad step stays in, so that the others do not go on without it and the model gets the parser's advice.
		if _, err := steps.Parse(line, 1); err == nil || meantAsStep.MatchString(line) {
			lines = append(lines, line)
		}
	}
	if arguments, _ := json.Marshal(map[string]string{"steps": strings.Join(lines, "\n")}); lines != nil {
		return []model.Call{{Name: "act", Arguments: string(arguments)}}
	}
	// A report that follows steps in one answer was written before their outcome was known.
	if report != nil {
		return []model.Call{{Name: "report", Arguments: string(report)}}
	}
	return nil
}
