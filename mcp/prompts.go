package mcp

import (
	"context"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// prompts are for the failures in which the order of the calls matters.
var prompts = []struct {
	name, about string
	// argument, if set, is what the prompt takes besides its target.
	argument *sdk.PromptArgument
	steps    string
}{
	{
		"debug_blank_window", "Find out why a window or a page is blank", nil,
		`2. Do not reload yet: that loses the evidence. Call observe with kind "windows", as the blank one may not be the current one, and then observe the tree.
3. Call look. Content that is in the tree but not in the picture is hidden or covered: inspect it. An empty tree means that nothing was rendered.
4. Call observe with kind "console", then "network", each with filter "errors", and then "logs". Skip a kind that the target lacks.
5. Call get_findings. Name the first error as the cause, with its source line.
6. After the edit, call verify_fix. Say that it is fixed only on VERIFIED_PASS.`,
	},
	{
		"find_renderer_exception", "Find an error that the UI throws, and its source line",
		&sdk.PromptArgument{Name: "action", Description: "What brings it on"},
		`2. Call get_findings, and observe with kind "console" and filter "errors", for what was thrown before you acted.
3. Take the action with act. Its reply lists new findings; an error may come late, so end with the step "wait 1s".
4. Report each uncaught-error with its source and repro. If there is none, say what you did and that none was seen, not that there is none.
5. After the edit, call verify_fix. Say that it is fixed only on VERIFIED_PASS.`,
	},
	{
		"ui_smoke_check", "Give one interaction a verdict of passed or failed",
		&sdk.PromptArgument{Name: "action", Description: "What to do, and what should follow"},
		`2. Call observe, and choose a check that does not hold yet and will once the action has worked.
3. In one act, take the action, then that check as an expect step, then "expect no errors".
4. Say "passed" only if every step was ok and get_findings has no new bug. Otherwise say "failed", with the step and the finding.
5. Call end_session.`,
	},
}

func addPrompts(server *sdk.Server) {
	for _, p := range prompts {
		arguments := []*sdk.PromptArgument{{Name: "target", Description: "A name from describe, or a URL"}}
		if p.argument != nil {
			arguments = append(arguments, p.argument)
		}
		server.AddPrompt(&sdk.Prompt{Name: p.name, Description: p.about, Arguments: arguments}, func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			text := p.about + ", with uidebug's tools.\n"
			for _, a := range arguments {
				if given := r.Params.Arguments[a.Name]; given != "" {
					text += fmt.Sprintf("The %s: %s\n", a.Name, textfmt.Quote(textfmt.Clip(given, 2000)))
				}
			}
			text += "1. Call describe to find the target, and start_debug on it with mode \"manual\".\n" + p.steps
			return &sdk.GetPromptResult{Description: p.about, Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}}}, nil
		})
	}
}
