package model

import "slices"

// provider is a service whose key alone is enough for a run.
type provider struct {
	url, keyVariable string
	// keyPrefix tells its key when that is in OPENAI_API_KEY.
	keyPrefix string
	// drivers and eyes are its default models, in the order in which they are tried.
	drivers, eyes []string
}

var (
	gpt    = []string{"gpt-6-luna", "gpt-5.6-luna", "gpt-5.4-mini"}
	claude = []string{"claude-haiku-5-5", "claude-sonnet-5-5", "claude-haiku-4-5-20251001"}
	gemini = []string{"gemini-3.8-flash", "gemini-3.7-flash", "gemini-flash-latest"}

	openRouter = &provider{
		url: "https://openrouter.ai/api/v1", keyVariable: "OPENROUTER_API_KEY", keyPrefix: "sk-or-",
		drivers: []string{"deepseek/deepseek-v4-flash", "deepseek/deepseek-v4.1-flash", "google/gemini-3.8-flash"},
		eyes:    []string{"google/gemini-3.8-flash", "anthropic/claude-haiku-5.5"},
	}
	openAI    = &provider{url: "https://api.openai.com/v1", keyVariable: "OPENAI_API_KEY", drivers: gpt, eyes: gpt}
	anthropic = &provider{url: "https://api.anthropic.com/v1", keyVariable: "ANTHROPIC_API_KEY", keyPrefix: "sk-ant-", drivers: claude, eyes: claude}
	google    = &provider{url: "https://generativelanguage.googleapis.com/v1beta/openai", keyVariable: "GEMINI_API_KEY", keyPrefix: "AIza", drivers: gemini, eyes: gemini}

	// providers are in the order in which their keys are preferred.
	providers = []*provider{openRouter, openAI, anthropic, google}
)

// pinned are the models that `uidebug init` used to write into a config. Its user never chose them, so a default takes
// the place of one that the endpoint does not have.
var pinned = []string{"deepseek/deepseek-v4-flash", "qwen/qwen3-vl-32b-instruct"}

func (p *provider) defaults(role string) []string {
	if role == "vision" {
		return slices.Clone(p.eyes)
	}
	return slices.Clone(p.drivers)
}

// KeyVariables names the variables that may hold a key.
func KeyVariables() (names []string) {
	for _, p := range providers {
		names = append(names, p.keyVariable)
	}
	return names
}

// Keys returns the keys in the environment, so that they can be kept out of what a run records.
func Keys() (keys []string) {
	for _, name := range KeyVariables() {
		keys = append(keys, env(name))
	}
	return keys
}
