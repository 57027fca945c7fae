package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/skills"
)

// addSkill writes the skill where Claude Code looks for one, and where Codex, Gemini CLI, Cursor and Copilot do.
// A file that is there may have the user's edits, so it stays.
func addSkill(dir string, say func(string, ...any)) error {
	for _, folder := range []string{".claude", ".agents"} {
		path := filepath.Join(dir, folder, "skills", "uidebug", "SKILL.md")
		switch text, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			if err := atomicfile.Write(path, []byte(skills.Uidebug), 0o644); err != nil {
				return err
			}
			say("created  %s", path)
		case err != nil:
			return err
		case string(text) == skills.Uidebug:
			say("kept     %s", path)
		default:
			say("kept     %s, which differs from this version's; delete it to get that", path)
		}
	}
	return nil
}
