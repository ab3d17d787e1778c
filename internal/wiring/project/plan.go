package project

import (
	"io"
	"os"
	"path/filepath"

	"github.com/handrail/handrail/internal/decision/choice"
	"github.com/handrail/handrail/internal/decision/text"
)

// Plan chooses the tools for a file, reading its "#!" line if it has no extension.
func Plan(chooser *choice.Chooser, path, rel string) (choice.Plan, error) {
	return chooser.Plan(path, rel, interpreterOf(path))
}

func interpreterOf(path string) string {
	if filepath.Ext(path) != "" {
		return ""
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	script, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer script.Close()
	start, _ := io.ReadAll(io.LimitReader(script, 256))
	return text.Interpreter(string(start))
}
