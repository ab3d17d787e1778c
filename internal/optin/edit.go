package optin

import (
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/text"
)

// edit is text to add at the end of a file, which may not exist yet.
type edit struct{ Path, Addition string }

// edits lists the ways to opt in, best first. Our settings hold for the whole repository,
// so they are a way only at its top, and if they would claim no file that did not ask.
func (t target) edits(top string, settingsFit func() bool) (edits []edit) {
	job, init := t.Job, t.Job.Tool.Init
	if init != nil && job.Config != nil {
		edits = append(edits, table(job.Config.Path, job.Config.Candidate.Section, job.Config.Candidate.OptIn))
	} else if init != nil {
		for _, shared := range job.Tool.Configs {
			if path := filepath.Join(t.Dir, shared.Name); filepath.Ext(path) == ".toml" && job.Search.Has(path) {
				edits = append(edits, table(path, shared.Section, shared.OptIn))
			}
		}
	}
	onlyANewConfig := init != nil && edits == nil
	if !onlyANewConfig && t.Dir == top && settingsFit() {
		edits = append(edits, edit{filepath.Join(top, settings.FileName), "[tools." + job.Tool.Name + "]\nenabled = true\n"})
	}
	if init == nil || job.Search.Has(filepath.Join(t.Dir, init.Config)) {
		return edits
	}
	created := edit{filepath.Join(t.Dir, init.Config), init.Content}
	if config := job.Config; config != nil {
		// The new config would hide the one beside it.
		created.Addition = config.Candidate.Extends + " = " + strconv.Quote(filepath.Base(config.Path)) + "\n\n" + init.Content
	}
	return append(edits, created)
}

func table(path, section, key string) edit {
	return edit{path, "[" + strings.Trim(section+"."+key, ".*") + "]\n"}
}

// apply returns old with the addition after it. It does not fit if the result
// would not parse, as when the table's parent is written inline.
func (e edit) apply(old []byte) (next []byte, fits bool) {
	if len(old) == 0 {
		return []byte(e.Addition), true
	}
	addition := "\n" + e.Addition
	if old[len(old)-1] != '\n' {
		addition = "\n" + addition
	}
	if strings.Contains(string(old), "\r\n") {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	next = []byte(string(old) + addition)
	return next, utf8.Valid(next) && input.CheckTOML(next) == nil && toml.Unmarshal(text.Decode(next), new(map[string]any)) == nil
}
