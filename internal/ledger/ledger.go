// Package ledger stores who wrote and who staged the changed paths of a work tree.
package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/state"
)

// shards spreads the paths over files, so that one edit costs the same in a large ledger.
const shards = 128

type shard map[string][]Claim

// Ledger is one work tree's record, as one session sees it.
type Ledger struct {
	// Me is the caller.
	Me session.Session
	// Warn hears of entries that had to be passed over.
	Warn func(error)

	dir      state.Dir
	sessions map[string]session.Session
	shards   map[string]shard
}

// Open returns the ledger in a work tree's git directory.
func Open(gitDir string, me session.Session, warn func(error)) *Ledger {
	return &Ledger{Me: me, Warn: warn, dir: state.InGit(gitDir).Sub("ledger"), shards: map[string]shard{}}
}

// Exists reports whether any hook feeds the ledger.
func (l *Ledger) Exists() bool { return files.Exists(l.dir.Path) }

// Start makes it exist.
func (l *Ledger) Start() error { return l.dir.Make() }

// load reads an entry. A corrupt one is named once and then gone.
func load[T any](l *Ledger, name string) (value T) {
	if _, err := l.dir.Load(name, &value); err != nil {
		l.Warn(err)
		if errors.Is(err, state.ErrCorrupt) {
			l.dir.Remove(name)
		}
		return *new(T)
	}
	return value
}

// Owner describes the session with this key, if it is live.
func (l *Ledger) Owner(key string) (Owner, bool) {
	s, live := l.live()[key]
	if key == l.Me.Key() {
		s, live = l.Me, true
	}
	// People are one "a person" to each other.
	return Owner{Name: s.String(), Agent: s.Agent(), Me: key == l.Me.Key() || !s.Agent() && !l.Me.Agent()}, live
}

func (l *Ledger) live() map[string]session.Session {
	if l.sessions == nil {
		l.sessions = map[string]session.Session{}
		for key, s := range load[map[string]session.Session](l, "sessions") {
			if s.Live() && !l.Me.Succeeds(s) {
				l.sessions[key] = s
			}
		}
	}
	return l.sessions
}

// Recognize makes the caller the session that the host last reported from the caller's own process.
func (l *Ledger) Recognize(host string) {
	for _, s := range l.live() {
		if s.Host == host && s.Process == l.Me.Process {
			l.Me.ID, l.Me.Host = s.ID, s.Host
		}
	}
}

func shardOf(path string) string {
	hash := fnv.New32a()
	hash.Write([]byte(path))
	return fmt.Sprintf("claims-%02x", hash.Sum32()%shards)
}

func (l *Ledger) shard(name string) shard {
	if l.shards[name] == nil {
		if l.shards[name] = load[shard](l, name); l.shards[name] == nil {
			l.shards[name] = shard{}
		}
	}
	return l.shards[name]
}

// stored spells a path so that JSON keeps every byte of it.
func stored(path string) string {
	quoted := strconv.Quote(path)
	return quoted[1 : len(quoted)-1]
}

// Claims returns the claims on a path, those that no longer hold among them.
func (l *Ledger) Claims(path string) []Claim { return l.shard(shardOf(path))[stored(path)] }

// Paths lists every path that has a claim.
func (l *Ledger) Paths() (paths []string) {
	for _, name := range l.dir.Names() {
		if strings.HasPrefix(name, "claims-") {
			for spelled := range l.shard(name) {
				path, _ := strconv.Unquote(`"` + spelled + `"`)
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// locked runs change on a fresh view, with no other writer at work.
func (l *Ledger) locked(change func() error) error {
	unlock, err := l.dir.Lock(".lock", 5*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	l.sessions, l.shards = nil, map[string]shard{}
	return change()
}

// Update replaces the claims on each path by what change makes of them, and
// drops the claims of ended sessions that it comes across.
func (l *Ledger) Update(paths []string, change func(path string, held []Claim) []Claim) error {
	ended := func(c Claim) bool { _, live := l.Owner(c.Session); return !live }
	return l.locked(func() error {
		touched := map[string]bool{}
		for _, path := range paths {
			before := l.Claims(path)
			if after := change(path, slices.DeleteFunc(slices.Clone(before), ended)); !slices.Equal(before, after) {
				l.shard(shardOf(path))[stored(path)], touched[shardOf(path)] = after, true
			}
		}
		for name := range touched {
			for path, held := range l.shards[name] {
				l.shards[name][path] = slices.DeleteFunc(held, ended)
			}
			maps.DeleteFunc(l.shards[name], func(_ string, held []Claim) bool { return len(held) == 0 })
			if err := l.dir.Save(name, l.shards[name]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Enter records that the caller lives. Only a host's event may move a live
// session to another process: its shell may be in a sandbox that soon ends.
func (l *Ledger) Enter(fromEvent bool) error {
	return l.locked(func() error {
		me := l.Me
		known, live := l.live()[me.Key()]
		if live && !fromEvent {
			me.Process = known.Process
		}
		if live && me.Process == known.Process && time.Since(known.Seen) < time.Minute {
			return nil
		}
		me.Host = cmp.Or(me.Host, known.Host)
		l.sessions[me.Key()] = me
		return l.dir.Save("sessions", l.sessions)
	})
}

// Leave ends the caller's session, and so its claims.
func (l *Ledger) Leave() error {
	return l.locked(func() error {
		delete(l.live(), l.Me.Key())
		return l.dir.Save("sessions", l.sessions)
	})
}

type rebase struct {
	Session string `json:"Session"`
	From    string `json:"From"`
}

// RecordRebase records the caller as rebasing the commit from.
func (l *Ledger) RecordRebase(from string) error {
	if err := l.Enter(false); err != nil {
		return err
	}
	return l.dir.Save("rebase", rebase{l.Me.Key(), from})
}

// Rebaser is who started the rebase of the commit from, if known and live.
func (l *Ledger) Rebaser(from string) (Owner, bool) {
	started := load[rebase](l, "rebase")
	owner, live := l.Owner(started.Session)
	return owner, live && started.From == from
}
