package bidi

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/adapters/web/page"
)

// This file runs a user's script as a console would.

// printing prints a value as JSON, and what is not plain data by its description.
const printing = `(value) => value instanceof Node ? value.nodeName.toLowerCase() : value instanceof Error || typeof value === 'function' ||
	typeof value === 'bigint' || typeof value === 'symbol' || value !== value ? String(value) : JSON.stringify(value) ?? 'undefined'`

func (r *realm) evaluating(script string) object {
	return object{
		"expression": script + "\n//# sourceURL=" + page.URL, "target": object{"context": r.frame}, "awaitPromise": true, "userActivation": true,
		"resultOwnership": "root", "serializationOptions": object{"maxObjectDepth": 0},
	}
}

func (r *realm) Evaluate(ctx context.Context, script string) (string, error) {
	var answer struct {
		Result           object
		ExceptionDetails *struct{ Text string }
	}
	if err := r.ask(ctx, "script.evaluate", r.evaluating(r.runnable(ctx, script)), &answer); err != nil {
		return "", err
	}
	if answer.ExceptionDetails != nil {
		return "", fmt.Errorf("the script threw %s", answer.ExceptionDetails.Text)
	}
	value, text := answer.Result, fmt.Sprint(answer.Result["type"])
	if handle := value["handle"]; handle != nil {
		value = object{"handle": handle}
		defer r.wire.post("script.disown", object{"handles": []any{handle}, "target": object{"context": r.frame}})
	}
	// The script may have left the page, and its value may hold itself. Its type must then do.
	printed, _ := r.run(ctx, "script.callFunction", calling(r.frame, printing, value))
	_ = json.Unmarshal(printed.Result.Value, &text)
	return text, nil
}

var awaits = regexp.MustCompile(`\bawait\b|^\s*\{`)

// runnable returns the first way of reading a script that parses. In a block it may declare the same name as an earlier
// one. Only in a function may it await, or be an object.
func (r *realm) runnable(ctx context.Context, script string) string {
	if awaits.MatchString(script) {
		script := strings.TrimRight(script, "; \n")
		last := strings.LastIndexAny(script, ";\n") + 1
		for _, body := range []string{"return (" + script + "\n)", script[:last] + ";return (" + script[last:] + "\n)", script} {
			function := "(async () => {" + body + "\n})"
			if parsed, err := r.run(ctx, "script.evaluate", r.evaluating("void "+function)); err == nil && parsed.ExceptionDetails == nil {
				return function + "()"
			}
		}
	}
	return "{" + script + "\n}"
}
