package mine

import (
	"context"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
)

// Range is the lines from First to Last, counted from 1.
type Range struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// withLine adds a line that is at or after the last. 0 is none.
func withLine(ranges []Range, line int) []Range {
	if last := len(ranges) - 1; last >= 0 && line <= ranges[last].Last+1 {
		ranges[last].Last = max(ranges[last].Last, line)
	} else if line > 0 {
		ranges = append(ranges, Range{line, line})
	}
	return ranges
}

// File is a changed path, and whose its changes are.
type File struct {
	Path   string
	Shares []Share
}

// Share is one owner's part of a file's change.
type Share struct {
	// Owner is nil if none is known.
	Owner *journal.Owner
	// Likely is set if it merely happened during the owner's call, and Staged if the owner only staged it.
	Likely, Staged bool
	// Lines has what it added or changed, and Removed the lines after which it took some out.
	Lines, Removed []Range
}

// Status lists the uncommitted changes with their owners.
func Status(ctx context.Context, req Request) (files []File, err error) {
	views, err := req.views(ctx)
	for _, v := range views {
		files = append(files, File{v.Path, req.shares(v)})
	}
	return files, err
}

func (r Request) shares(v journal.View) (shares []Share) {
	type who struct {
		owner  journal.Owner
		likely bool
	}
	at, owners := map[who]int{}, map[string]journal.Owner{"": {}}
	var lines []weave.Owned
	if v.Comparison != nil {
		lines = v.Lines()
	}
	for i, line := range lines {
		if _, known := owners[line.Session]; !known {
			owners[line.Session] = r.Journal.Owner(line.Session)
		}
		by := who{owners[line.Session], line.Likely}
		if !line.Telling && !weave.IsText(line.Text) && (line.Session == "" || len(lines) > 1) {
			continue // a checkout's own line ends
		} else if _, listed := at[by]; !listed {
			at[by], shares = len(shares), append(shares, Share{Likely: by.likely})
		}
		share := &shares[at[by]]
		if line.Session != "" {
			share.Owner = &by.owner
		}
		if line.Added {
			share.Lines = withLine(share.Lines, line.Number)
		} else if next := lines[min(i+1, len(lines)-1)]; i+1 == len(lines) || next.Session != line.Session || next.Number > line.Number+1 {
			share.Removed = withLine(share.Removed, line.Number)
		}
	}
	// Where no line has a sure writer, the whole file may have an owner.
	if len(v.Owners()) > 0 && !slices.ContainsFunc(lines, weave.Owned.Sure) {
		shares = nil
		for _, owner := range v.Owners() {
			shares = append(shares, Share{Owner: &owner, Staged: v.Writers == nil})
		}
	}
	if shares == nil {
		return []Share{{}}
	}
	return shares
}

// left lists what is uncommitted in the paths, or with none anywhere, and what is only likely the caller's.
func (r Request) left(ctx context.Context, paths []string) []File {
	changed, err := Status(ctx, Request{Repo: r.Repo, Journal: r.Journal})
	debug.Dropped("listing what is left", err)
	return slices.DeleteFunc(changed, func(f File) bool { return paths != nil && !slices.Contains(paths, f.Path) && !f.LikelyMine() })
}

// LikelyMine reports whether some of it changed during a call of the caller's that did not name it.
func (f File) LikelyMine() bool {
	return slices.ContainsFunc(f.Shares, func(s Share) bool { return s.Likely && s.Owner.Me })
}
