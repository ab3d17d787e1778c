package journal

import (
	"cmp"
	"context"
	"time"

	"github.com/handrail/handrail/internal/git"
)

// update is the journal while we hold its lock. What it changes is stored at the end.
type update struct {
	*Journal
	ctx   context.Context
	now   int64
	blobs *git.Reader
	// calls are the open calls of the sessions that still run.
	calls []*call
	// opened is the call that this update opens, if any.
	opened    *call
	histories map[string]*history
	scanned   *scan
	// saves has the versions to save.
	saves []version
	// size is the bytes in use, once that is needed.
	size *int64
	// wipes has those found in this update, by id.
	wipes map[string]*wipe
}

// update runs change with no other writer at work.
func (j *Journal) update(ctx context.Context, change func(*update) error) error {
	unlock, err := j.Lock("lock", lockWait)
	if err != nil {
		return err
	}
	defer unlock()
	return j.run(ctx, false, change)
}

// consult is update for a question, which must be answered even if nothing can be stored.
func (j *Journal) consult(ctx context.Context, ask func(*update) error) (err error) {
	asked := false
	trouble := j.update(ctx, func(u *update) error {
		asked, err = true, ask(u)
		return nil
	})
	if !Unwritable(trouble) {
		j.fault(trouble)
	}
	if !asked {
		return j.run(ctx, true, ask)
	}
	return err
}

func (j *Journal) run(ctx context.Context, readOnly bool, change func(*update) error) error {
	u := &update{Journal: j, ctx: ctx, now: time.Now().UnixNano(), blobs: j.repo.NewReader(), histories: map[string]*history{}, wipes: map[string]*wipe{}, calls: j.readCalls()}
	defer u.blobs.Close()
	u.disown(func(c *call) bool {
		if c.Session == j.Me.Key() {
			return false
		}
		delete(j.members, c.Session) // it may have spoken since we last looked
		m := j.member(c.Session)
		return m == nil || m.Ended || !m.Live()
	})
	if err := change(u); err != nil || readOnly {
		return err
	}
	return u.store()
}

// store writes in an order that a kill cannot harm: a call knows its files before they name it,
// a scan stands only for what is recorded, and a call opens only on a record that is up to date.
func (u *update) store() (err error) {
	for _, c := range u.calls {
		if c.changed {
			err = cmp.Or(err, u.Journal.calls().Save(c.ID, c))
		}
	}
	err = cmp.Or(err, u.saveWipes(), u.saveVersions())
	for _, h := range u.histories {
		if h != nil {
			err = cmp.Or(err, u.saveHistory(h))
		}
	}
	if err == nil && u.scanned != nil && u.scanned.changed {
		err = u.dir.Save("scan", u.scanned)
	}
	if err == nil && u.opened != nil {
		err = u.Journal.calls().Save(u.opened.ID, u.opened)
	}
	return err
}
