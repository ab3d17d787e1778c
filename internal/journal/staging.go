package journal

import (
	"cmp"
	"context"
	"maps"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
)

// mostClaims is how many may pile up before git is asked which still hold.
const mostClaims = 200

// claim is who staged a path, and who adopted it.
type claim struct {
	// Base is HEAD's blob at the time, and Blob the staged one; "" is none.
	Base string `json:"base,omitempty"`
	Blob string `json:"blob,omitempty"`
	// Named is set if Stager named the path, which outranks a wider pathspec.
	Stager  string `json:"stager,omitempty"`
	Named   bool   `json:"named,omitempty"`
	Adopter string `json:"adopter,omitempty"`
}

// claimOn is what still holds of the claim on a change.
func (j *Journal) claimOn(change git.Change) claim {
	if j.staging == nil {
		if j.staging, _ = load[map[name]claim](j, j.dir, "staged"); j.staging == nil {
			j.staging = map[name]claim{}
		}
	}
	c, found := j.staging[name{change.Path}]
	if !found {
		c = j.old().claim(change.Path)
	}
	if c.Base != change.OldBlob {
		return claim{}
	} else if c.Blob != change.Blob {
		c.Stager, c.Named = "", false
	}
	return c
}

func (j *Journal) changeClaims(change func()) error {
	unlock, err := j.Lock("staged", lockWait)
	if err != nil {
		return err
	}
	defer unlock()
	j.staging = nil
	j.claimOn(git.Change{})
	before := maps.Clone(j.staging)
	if change(); maps.Equal(before, j.staging) {
		return nil
	}
	return j.dir.Save("staged", j.staging)
}

// Stage records the caller as having staged the changes, but for those that are on record as they are.
func (j *Journal) Stage(ctx context.Context, changes []git.Change, named map[string]bool) error {
	if err := j.enter(j.Me, false, func(*member) {}); err != nil {
		return err
	}
	if j.claimOn(git.Change{}); len(j.staging) > mostClaims {
		debug.Dropped("dropping old claims", j.DropUnstaged(ctx))
	}
	return j.changeClaims(func() {
		for _, change := range changes {
			// Naming a path still takes it from a sweep, whose hook may just have run first.
			if c := j.claimOn(change); c.Stager == "" || !c.Named && named[change.Path] || !j.Owner(c.Stager).Live {
				j.staging[name{change.Path}] = claim{change.OldBlob, change.Blob, j.Me.Key(), named[change.Path], c.Adopter}
			}
		}
	})
}

// DropUnstaged forgets who staged what is staged no longer.
func (j *Journal) DropUnstaged(ctx context.Context) (err error) {
	if j.claimOn(git.Change{}); len(j.staging) == 0 {
		return nil
	}
	claimsErr := j.changeClaims(func() {
		var staged []git.Change
		if staged, err = j.repo.WithIndex("").Only("", nil).Staged(ctx); err != nil {
			return
		}
		held := map[name]claim{}
		for n, c := range j.staging {
			if c.Adopter != "" && j.Owner(c.Adopter).Live {
				held[n] = claim{Base: c.Base, Adopter: c.Adopter}
			}
		}
		for _, change := range staged {
			if c := j.claimOn(change); c != (claim{}) {
				held[name{change.Path}] = c
			}
		}
		j.staging = held
	})
	return cmp.Or(err, claimsErr)
}

// Restage keeps the entries that were formatted in the index their stagers'.
func (j *Journal) Restage(swaps []git.Change) error {
	if !j.dir.Has("staged") {
		return nil
	}
	return j.changeClaims(func() {
		for _, swap := range swaps {
			if c := j.staging[name{swap.Path}]; c.Blob == swap.OldBlob {
				c.Blob = swap.Blob
				j.staging[name{swap.Path}] = c
			}
		}
	})
}

// rebase is stored where, and as, the ledger stored it.
type rebase struct {
	Session string `json:"Session"`
	From    string `json:"From"`
}

// RecordRebase records the caller as rebasing the commit from.
func (j *Journal) RecordRebase(from string) error {
	return cmp.Or(j.enter(j.Me, false, func(*member) {}), j.ledger().Save("rebase", rebase{j.Me.Key(), from}))
}

// Rebaser is who started the rebase of the commit from, if that is known.
func (j *Journal) Rebaser(from string) (Owner, bool) {
	started, _ := load[rebase](j, j.ledger(), "rebase")
	return j.Owner(started.Session), started.From == from
}
