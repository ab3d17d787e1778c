package owners

import (
	"context"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/mine"
	"github.com/handrail/handrail/internal/term"
)

// Status is the verb.
func Status(ctx context.Context, p *cli.Program, args []string) error {
	var asJSON bool
	if extra, err := p.Parse(args, func(flags *flag.FlagSet) { flags.BoolVar(&asJSON, "json", false, "") }); err != nil {
		return err
	} else if len(extra) > 0 {
		return p.Usage("status takes no arguments")
	}
	c, req, err := Request(p, nil, "")
	if err != nil {
		return err
	}
	changed, err := mine.Status(ctx, req)
	if err != nil {
		return err
	} else if asJSON {
		return printJSON(changed)
	}
	for _, line := range c.List(changed, false) {
		term.Out("%s", line)
	}
	return nil
}

// List puts the files under their owners, with line ranges for those that are shared, or for all.
func (c Call) List(changed []mine.File, allRanges bool) (lines []string) {
	groups := map[string][]string{}
	for _, f := range changed {
		for _, share := range f.Shares {
			var places []string
			if share.Lines != nil {
				places = append(places, Lines(share.Lines))
			}
			if share.Removed != nil {
				places = append(places, "removed at "+Lines(share.Removed))
			}
			line := "  " + c.View.Path(f.Path)
			if places != nil && (allRanges || len(f.Shares) > 1) {
				line += ": " + strings.Join(places, "; ")
			}
			heading := Name(share.Owner)
			if share.Likely {
				heading = "likely " + heading
			}
			groups[heading] = append(groups[heading], line)
		}
	}
	for _, heading := range slices.Sorted(maps.Keys(groups)) {
		lines = append(append(lines, heading+":"), slices.Sorted(slices.Values(groups[heading]))...)
	}
	return lines
}

// Name is an owner in words. nil is no one known.
func Name(owner *journal.Owner) string {
	switch {
	case owner == nil:
		return "no known owner"
	case !owner.Live:
		return owner.String() + ", ended or idle"
	case owner.Me:
		return "you, " + owner.String()
	}
	return owner.String()
}

// Lines is "line 3" or "lines 3-5, 9".
func Lines(ranges []mine.Range) string {
	const most = 12
	var words []string
	for _, r := range ranges[:min(len(ranges), most)] {
		if words = append(words, strconv.Itoa(r.First)); r.Last > r.First {
			words[len(words)-1] += "-" + strconv.Itoa(r.Last)
		}
	}
	if len(ranges) > most {
		words = append(words, "…")
	} else if len(ranges) == 1 && ranges[0].First == ranges[0].Last {
		return "line " + words[0]
	}
	return "lines " + strings.Join(words, ", ")
}

func printJSON(changed []mine.File) error {
	type owner struct {
		Session  string       `json:"session,omitempty"`
		Subagent string       `json:"subagent,omitempty"`
		Host     string       `json:"host,omitempty"`
		Evidence string       `json:"evidence"`
		Live     bool         `json:"live"`
		Mine     bool         `json:"mine"`
		Lines    []mine.Range `json:"lines,omitempty"`
		Removed  []mine.Range `json:"removed_at,omitempty"`
	}
	type file struct {
		Path   string  `json:"path"`
		Owners []owner `json:"owners"`
	}
	all := []file{}
	for _, f := range changed {
		var owners []owner
		for _, share := range f.Shares {
			o := owner{Evidence: "none", Lines: share.Lines, Removed: share.Removed}
			if who := share.Owner; who != nil {
				o.Session, o.Subagent, o.Host, o.Live, o.Mine, o.Evidence = who.ID, who.Subagent, who.Host, who.Live, who.Me, "wrote"
			}
			if share.Likely {
				o.Evidence = "likely"
			} else if share.Staged {
				o.Evidence = "staged"
			}
			owners = append(owners, o)
		}
		all = append(all, file{f.Path, owners})
	}
	return json.NewEncoder(os.Stdout).Encode(map[string][]file{"files": all})
}
