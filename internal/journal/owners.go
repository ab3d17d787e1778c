package journal

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/state"
)

// Side says which two versions of a path are compared.
type Side int

// The sides.
const (
	// WorkTree and Index are compared with HEAD.
	WorkTree Side = iota
	Index
	// Unstaged is the work tree against the index.
	Unstaged
	stash
)

// View is one path's change from HEAD, with its owners.
type View struct {
	git.Change
	// Comparison is nil if no line of the path is on record, and then Base and Target are not read.
	*weave.Comparison
	// Base is HEAD's file, under its old name after a rename.
	Base, Target weave.File
	Evidence
}

// Evidence says whose a change is.
type Evidence struct {
	// Writers surely wrote some of it, and Undone made committed changes that it would take back unasked.
	Writers, Undone []Owner
	Stager          *Owner
	// Named is set if the stager named the path, and Adopted if the caller took it over.
	Named, Adopted bool
}

// Owners are the writers or, with none known, whoever staged it.
func (e Evidence) Owners() []Owner {
	if e.Writers == nil && e.Stager != nil {
		return []Owner{*e.Stager}
	}
	return e.Writers
}

// Mine reports whether the caller is among the owners.
func (e Evidence) Mine() bool {
	return slices.ContainsFunc(e.Owners(), func(o Owner) bool { return o.Me })
}

// Views says who made each change, as one side has it now. The changes come from git's status, or from what is staged.
func (j *Journal) Views(ctx context.Context, changes []git.Change, side Side) (views []View, err error) {
	if len(changes) == 0 || !j.dir.Has("files") && !j.dir.Has("calls") {
		for _, change := range changes {
			views = append(views, j.weigh(View{Change: change}))
		}
		return views, nil
	}
	err = j.consult(ctx, func(u *update) (err error) {
		views, err = u.views(changes, side, false)
		return err
	})
	return views, err
}

func (u *update) views(changes []git.Change, side Side, all bool) (views []View, err error) {
	var paths, origins []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	if err := u.observe(paths, all); err != nil {
		return nil, err
	}
	for _, change := range changes {
		if h := u.history(change.Path); h != nil && change.OldBlob == "" {
			for _, from := range h.From {
				origins = append(origins, from.path)
			}
		}
	}
	renamed, err := u.repo.Entries(u.ctx, "HEAD", origins)
	for _, change := range changes {
		v := View{Change: change}
		if h := u.history(change.Path); h != nil && err == nil && change.Mode != git.Submodule && change.OldMode != git.Submodule {
			err = u.compare(&v, h, side, renamed)
		}
		views = append(views, u.weigh(v))
	}
	return views, err
}

func (u *update) compare(v *View, h *history, side Side, renamed map[string]git.Entry) (err error) {
	onDisk := side == WorkTree || side == Unstaged
	if !onDisk {
		v.Target, err = u.inGit(v.Path, v.New())
	}
	// Content that is too large to compare is taken to be as on disk.
	if err == nil && (onDisk || v.Target.Digest != "") {
		v.Target, err = u.asRecorded(v.Path, true)
	}
	path, entry := v.Path, v.Old()
	if side == Unstaged {
		entry = v.New()
	}
	if at := slices.IndexFunc(h.From, func(from name) bool { return renamed[from.path].Blob != "" }); at >= 0 && side != Unstaged && entry.Blob == "" && v.Target.Mode != "" {
		path, entry = h.From[at].path, renamed[h.From[at].path]
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err == nil {
		v.Base, err = u.inGit(path, entry)
	}
	switch {
	case err != nil:
	case side == Unstaged || side == stash:
		v.Comparison = h.Between(v.Base.Version(), v.Target.Version())
	default:
		v.Comparison = h.Compare(v.Base.Version(), v.Target.Version())
	}
	return err
}

// weigh fills in the evidence.
func (j *Journal) weigh(v View) View {
	c, unowned := j.claimOn(v.Change), v.Comparison == nil
	add := func(owners *[]Owner, key string) {
		if owner := j.Owner(key); !slices.Contains(*owners, owner) {
			*owners = append(*owners, owner)
		}
	}
	if v.Comparison != nil {
		seen := map[[2]weave.Author]bool{}
		for _, line := range v.Lines() {
			if !line.Telling || seen[[2]weave.Author{line.Author, line.Undoes}] {
				continue
			}
			seen[[2]weave.Author{line.Author, line.Undoes}] = true
			if unowned = unowned || line.Session == ""; line.Sure() {
				add(&v.Writers, line.Session)
			} else if line.Undoes.Sure() && c.Stager == "" && c.Adopter == "" {
				add(&v.Undone, line.Undoes.Session)
			}
		}
	}
	for _, key := range j.old().writers(v.Path, v.OldBlob) {
		if unowned && (c.Adopter == "" || c.Adopter == key) {
			add(&v.Writers, key)
		}
	}
	if c.Adopter != "" && v.Writers == nil {
		add(&v.Writers, c.Adopter)
	}
	if stager := j.Owner(c.Stager); c.Stager != "" && stager.Live {
		v.Stager, v.Named = &stager, c.Named
	}
	v.Adopted = c.Adopter != "" && j.Owner(c.Adopter).Me
	return v
}

// Adopt makes the changes the caller's alone.
func (j *Journal) Adopt(ctx context.Context, changes []git.Change) error {
	if err := j.enter(j.Me, false, func(*member) {}); err != nil {
		return err
	}
	return cmp.Or(j.update(ctx, func(u *update) error {
		views, err := u.views(changes, WorkTree, true)
		for _, v := range views {
			if v.Comparison != nil {
				v.Adopt(weave.Author{Session: j.Me.Key()}, u.now)
			}
		}
		return err
	}), j.changeClaims(func() {
		for _, change := range changes {
			j.staging[name{change.Path}] = claim{Base: change.OldBlob, Adopter: j.Me.Key()}
		}
	}))
}

// foreign picks the changes, likely ones too, of the live agents that the caller must keep away from.
func (j *Journal) foreign() func(weave.Author) bool {
	known := map[string]bool{"": false}
	return func(by weave.Author) bool {
		if _, asked := known[by.Session]; !asked {
			owner := j.Owner(by.Session)
			known[by.Session] = owner.Foreign && owner.Agent()
		}
		return known[by.Session]
	}
}

// WithOthers is a file's baseline plus the changes that
// other live agents have in content. added has the lines that those bring.
func (j *Journal) WithOthers(ctx context.Context, path string, baseline, content string) (text string, added []string, changed bool) {
	if !j.Knows(path) {
		return "", nil, false
	}
	var h *history
	foreign := j.foreign()
	debug.Dropped("looking for others' lines", j.consult(ctx, func(u *update) error {
		err := u.observe([]string{path}, false)
		h = u.history(path)
		return err
	}))
	if h == nil || !slices.ContainsFunc(h.Hunks(), func(hunk *weave.Hunk) bool { return foreign(hunk.Author) }) {
		return "", nil, false
	}
	target := weave.File{Path: path, Mode: weave.Plain, Content: content}
	base := weave.File{Path: path, Mode: weave.Plain, Content: baseline}
	c := h.Between(base.Version(), target.Version())
	for _, line := range c.Lines() {
		if foreign(line.Author) && weave.IsText(line.Text) {
			if changed = true; line.Added {
				added = append(added, line.Text)
			}
		}
	}
	theirs, _ := c.Part(foreign, func(weave.Author) bool { return false })
	return theirs.File(path, base, target).Content, added, changed
}

// Sharers lists the other live agents that have uncommitted lines in a file.
func (j *Journal) Sharers(ctx context.Context, path string) ([]Owner, error) {
	h, foreign := j.readHistory(state.Key(path)), j.foreign()
	if h == nil || !slices.ContainsFunc(h.Hunks(), func(hunk *weave.Hunk) bool { return foreign(hunk.Author) }) {
		return nil, nil
	}
	head, err := j.repo.Entries(ctx, "HEAD", []string{path})
	if err != nil {
		return nil, err
	}
	views, err := j.Views(ctx, []git.Change{{Path: path, OldMode: head[path].Mode, OldBlob: head[path].Blob}}, WorkTree)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(views[0].Writers, func(o Owner) bool { return !o.Foreign }), nil
}

// Read returns a changed file as HEAD and the work tree have it.
func (j *Journal) Read(ctx context.Context, change git.Change) (head, onDisk weave.File, err error) {
	u := &update{Journal: j, ctx: ctx, blobs: j.repo.NewReader()}
	defer u.blobs.Close()
	head, headErr := u.inGit(change.Path, change.Old())
	onDisk, err = j.onDisk(change.Path, true)
	return head, onDisk, cmp.Or(headErr, err)
}

// Committing notes that the staged changes are about to be HEAD's, so that they are not missed when git later takes them away.
func (j *Journal) Committing(ctx context.Context, staged []git.Change) error {
	staged = slices.DeleteFunc(slices.Clone(staged), func(c git.Change) bool { return !j.Knows(c.Path) })
	if len(staged) == 0 {
		return nil
	}
	return j.consult(ctx, func(u *update) error {
		views, err := u.views(staged, Index, false)
		for _, v := range views {
			if v.Comparison != nil {
				v.Committing()
			}
		}
		return err
	})
}
