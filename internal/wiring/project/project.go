// Package project is the wiring that the programs share: the settings of a work
// tree, and the event of an agent at work in it.
package project

import (
	"path/filepath"

	"github.com/handrail/handrail/internal/decision/settings"
	"github.com/handrail/handrail/internal/edge/files"
)

// Settings reads the settings at top. With an error come the defaults.
func Settings(top string) (s settings.Settings, warnings []string, err error) {
	content, err := files.ReadOptional(filepath.Join(top, settings.FileName))
	if err != nil || content == nil {
		return settings.Default(), nil, err
	}
	return settings.Parse(content)
}
