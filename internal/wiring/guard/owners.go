package guard

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/ledger"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// status lists the changed paths by owner.
func (g *guard) status(args []string) error {
	if extra, err := g.Parse(args, nil); err != nil {
		return err
	} else if len(extra) > 0 {
		return g.Usage("status takes no arguments")
	}
	if err := g.open(); err != nil {
		return err
	}
	changes, err := g.repo.Status(context.TODO())
	owners := map[string]string{}
	for _, c := range changes {
		var names []string
		for _, owner := range g.evidence(c.Path, c.OldBlob, c.Blob).Owners() {
			if owner.Me {
				owner.Name = "you, " + owner.Name
			}
			names = append(names, owner.Name)
		}
		if owners[c.Path] = strings.Join(names, " and "); names == nil {
			owners[c.Path] = "no known owner"
		}
	}
	for _, line := range g.grouped(owners) {
		fmt.Println(text.Escape(line))
	}
	return err
}

// adopt makes the changes under the given pathspecs the caller's alone.
func (g *guard) adopt(args []string) error {
	specs, err := g.Parse(args, nil)
	if err != nil {
		return err
	} else if len(specs) == 0 {
		return g.Usage("adopt needs a path")
	}
	if err := g.open(); err != nil {
		return err
	}
	prefix, _ := files.Below(g.repo.Top, g.dir)
	changes, err := g.repo.In(prefix).Status(context.TODO(), specs...)
	if err != nil {
		return err
	} else if len(changes) == 0 {
		return g.Usage("nothing to adopt: no uncommitted change matches %s", strings.Join(specs, " "))
	}
	adopted := map[string]ledger.Claim{}
	for _, c := range changes {
		adopted[c.Path] = ledger.Claim{Session: g.ledger.Me.Key(), Act: ledger.Adopted, Base: c.OldBlob, Time: g.modified(c.Path)}
	}
	if err := g.ledger.Enter(false); err != nil {
		return err
	}
	err = g.ledger.Update(slices.Collect(maps.Keys(adopted)), func(path string, _ []ledger.Claim) []ledger.Claim {
		return []ledger.Claim{adopted[path]}
	})
	if err == nil {
		g.Say(term.Good, "adopted %s", text.Count(len(adopted), "path"))
	}
	return err
}
