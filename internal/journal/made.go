package journal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/state"
)

// made has who made each commit and stash entry.
func (j *Journal) made() state.Dir { return j.dir.Sub("made") }

// CommitKey names a commit by what it changes, which is known before it is made and survives a new message.
func CommitKey(parent string, changes []git.Change) string {
	parts := []string{parent}
	if len(changes) > 0 {
		parts = nil
	}
	for _, c := range changes {
		parts = append(parts, fmt.Sprint(c.Path, c.Old(), c.New()))
	}
	slices.Sort(parts)
	return state.Key(parts...)
}

// Make records the caller as making the commit with this CommitKey, or the stash entry with this id.
func (j *Journal) Make(key string) error {
	if !j.Me.Agent() {
		j.made().Remove(key)
		return nil
	}
	return cmp.Or(j.enter(j.Me, false, func(*member) {}), j.made().Save(key, j.Me.Key()))
}

// ForgetStashes drops the makers of the entries that are gone: within a second, an equal stash gets the same id.
func (j *Journal) ForgetStashes(present []git.Commit) {
	for _, key := range j.made().Names() {
		if len(key) != len(state.Key()) && !slices.ContainsFunc(present, func(entry git.Commit) bool { return entry.ID == key }) {
			j.made().Remove(key)
		}
	}
}

// Siblings are the journals of all the repository's work trees, this one first.
func (j *Journal) Siblings() []*Journal {
	all := []*Journal{j}
	for _, repo := range j.repo.WorkTrees()[1:] {
		all = append(all, Open(repo, j.Me, j.warn))
	}
	return all
}

// Maker is who made a commit or a stash entry, in any of the work trees, or nil.
func (j *Journal) Maker(key string) *Owner {
	for _, sibling := range j.Siblings() {
		if session, found := load[string](sibling, sibling.made(), key); found {
			return sibling.owner(session)
		}
	}
	return nil
}

// Stashed gives the changes in a stash entry, with the writers of those lines that the work tree lacks.
func (j *Journal) Stashed(ctx context.Context, changes []git.Change) (views []View, err error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !j.Knows(c.Path) })
	if len(changes) == 0 {
		return nil, nil
	}
	err = j.consult(ctx, func(u *update) (err error) {
		views, err = u.views(changes, stash, false)
		return err
	})
	return views, err
}

// NewBranch reports, once, that the branch is not the one that the caller last saw. "" is none.
func (j *Journal) NewBranch(ctx context.Context) (from, to string, changed bool) {
	me := j.member(j.Me.Key())
	if to = j.repo.BranchName(ctx); me == nil || me.Branch == "@"+to {
		return "", "", false
	}
	from, changed = strings.CutPrefix(me.Branch, "@")
	me.Branch = "@" + to
	j.fault(j.saveMember(me))
	return from, to, changed
}
