// Package skills holds the instructions for coding agents, in the Agent Skills format.
package skills

import _ "embed"

// Uidebug says when to audit, act and verify.
//
//go:embed uidebug/SKILL.md
var Uidebug string
