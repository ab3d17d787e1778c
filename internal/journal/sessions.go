package journal

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/state"
)

// member is a session that has worked here. Its Seen is the time of its file.
type member struct {
	session.Session
	Started int64 `json:"started"`
	MidTurn bool  `json:"mid_turn,omitempty"`
	Ended   bool  `json:"ended,omitempty"`
	// Branch is "@" and the branch that it last saw.
	Branch string `json:"branch,omitempty"`
	// Heir is the key of the session that has taken its place.
	Heir string `json:"heir,omitempty"`
}

func (j *Journal) sessions() state.Dir { return j.dir.Sub("sessions") }

// member is nil for a session that is not known.
func (j *Journal) member(key string) *member {
	if _, asked := j.members[key]; !asked {
		if j.members[key] = j.readMember(state.Key(key)); j.members[key] == nil {
			j.members[key] = j.old().member(key)
		}
	}
	return j.members[key]
}

func (j *Journal) readMember(entry string) *member {
	m, found := load[member](j, j.sessions(), entry)
	info, err := os.Stat(j.sessions().File(entry))
	if !found || err != nil || state.Key(m.Key()) != entry {
		return nil
	}
	m.Seen = info.ModTime()
	return &m
}

// inMyProcess lists the other agents that the caller's process holds or has held, the latest to speak first.
func (j *Journal) inMyProcess(hostName string) (found []*member) {
	for _, entry := range j.sessions().Names() {
		if m := j.readMember(entry); m != nil && m.Subagent == "" && m.ID != j.Me.ID && m.Host == hostName && m.Process == j.Me.Process {
			found = append(found, m)
		}
	}
	slices.SortFunc(found, func(a, b *member) int { return b.Seen.Compare(a.Seen) })
	return found
}

// Hear records that the caller lives, and what its host's event says about its turn.
func (j *Journal) Hear(kind host.Kind, replaces bool) error {
	if j.Me.Subagent != "" {
		if err := j.enter(j.Me.Parent(), true, func(*member) {}); err != nil {
			return err
		}
	}
	if known := j.member(j.Me.Key()); j.Me.Subagent == "" && j.Me.Host != "" && (known == nil || replaces) {
		j.inherit(replaces)
	}
	ends := kind == host.SessionEnd || kind == host.SubagentEnd && j.Me.Subagent != ""
	err := j.enter(j.Me, true, func(m *member) {
		m.Ended = ends
		m.MidTurn = kind == host.Prompt || kind == host.BeforeTool || m.MidTurn && !ends && kind != host.TurnEnd
	})
	if ends || kind == host.Prompt || kind == host.TurnEnd {
		err = cmp.Or(err, j.abandonCalls(), j.prune())
	}
	return err
}

// inherit takes over from the sessions in the caller's process that have ended, else from the one that it replaces.
func (j *Journal) inherit(replaces bool) {
	earlier := slices.DeleteFunc(j.inMyProcess(j.Me.Host), func(m *member) bool { return m.Heir != "" })
	replaces = replaces && !slices.ContainsFunc(earlier, func(m *member) bool { return m.Ended })
	for i, m := range earlier {
		if m.Ended || replaces && i == 0 {
			m.Ended, m.MidTurn, m.Heir = true, false, j.Me.Key()
			j.fault(j.saveMember(m))
		}
	}
}

// enter records that a session lives. Only its host's event may move it to
// another process, or bring it back: its shell may be in a sandbox, or outlast it.
func (j *Journal) enter(s session.Session, byEvent bool, change func(*member)) error {
	now, known := time.Now(), j.member(s.Key())
	m := member{Session: s, Started: now.UnixNano()}
	if known != nil {
		if m = *known; byEvent || !known.Live() {
			m.Process, m.Host, m.Ended, m.Heir = s.Process, cmp.Or(s.Host, m.Host), false, ""
		}
	}
	if change(&m); known != nil && m == *known && os.Chtimes(j.sessions().File(state.Key(s.Key())), now, now) == nil {
		known.Seen = now
		return nil
	}
	if m.Seen = now; known == nil && byEvent {
		debug.Dropped("noting a session's work tree", treesOf(s).Save(state.Key(j.repo.Top), name{j.repo.Top}))
	}
	return j.saveMember(&m)
}

func (j *Journal) saveMember(m *member) error {
	j.members[m.Key()] = m
	return cmp.Or(j.Start(), j.sessions().Save(state.Key(m.Key()), m))
}

func treesOf(s session.Session) state.Dir { return state.OfSession(s.ID).Sub("trees") }

// Visited lists the tops of the work trees whose journals know a session.
func Visited(s session.Session) (tops []string) {
	for _, entry := range treesOf(s).Names() {
		var top name
		if found, _ := treesOf(s).Load(entry, &top); found { // a journal that misses an event goes by the process
			tops = append(tops, top.path)
		}
	}
	return tops
}

// Owner is a session as the caller stands to it.
type Owner struct {
	session.Session
	Live bool
	// Me is set if its lines are the caller's, and Foreign if the caller must keep away from them.
	Me, Foreign bool
}

// Owner describes whoever now has the lines that the session with this key wrote.
func (j *Journal) Owner(key string) Owner {
	m := j.holder(key)
	if m == nil {
		if key == j.Me.Key() {
			return Owner{Session: j.Me, Live: true, Me: true}
		}
		return Owner{Session: session.Session{ID: strings.TrimPrefix(key, "agent ")}, Me: !j.Me.Agent()}
	}
	o := Owner{Session: m.Session, Live: m.Key() == j.Me.Key() || j.live(m)}
	o.Seen = time.Time{}
	switch mine := j.member(j.Me.Parent().Key()); {
	case !j.Me.Agent():
		o.Me = !o.Live || !m.Agent()
		o.Foreign = !o.Me
	case m.ID == j.Me.ID:
		o.Me = m.Subagent == j.Me.Subagent || j.Me.Subagent == "" && !m.MidTurn
		o.Foreign = o.Live && !o.Me && m.Subagent != "" && j.Me.Subagent != ""
	default:
		// A host that gives its process a new id may not say that the old one has ended.
		resting := j.Me.Succeeds(m.Session) && !m.MidTurn && (mine == nil || m.Started < mine.Started)
		o.Foreign = o.Live && !resting
	}
	return o
}

// holder follows a session's lines to its heirs: a subagent's go to its parent when it ends.
func (j *Journal) holder(key string) *member {
	m := j.member(key)
	for seen := map[*member]bool{}; m != nil && !seen[m] && m.Key() != j.Me.Key(); {
		seen[m] = true
		heir := m.Heir
		if parent := j.member(m.Parent().Key()); m.Subagent != "" && (m.Ended || parent != nil && parent.Ended) {
			heir = m.Parent().Key()
		}
		if heir == "" || j.member(heir) == nil {
			break
		}
		m = j.member(heir)
	}
	return m
}

func (j *Journal) live(m *member) bool {
	if j.idle == nil {
		config, _, _ := settings.Load(j.repo.Top) // whoever acts on the settings says what is wrong with them
		j.idle = &config.Guard.Idle.Duration
	}
	return !m.Ended && m.Live() && (time.Since(m.Seen) < *j.idle ||
		slices.ContainsFunc(j.readCalls(), func(c *call) bool { return c.Session == m.Key() || strings.HasPrefix(c.Session, m.Key()+"/") }))
}

// Become has a person act as the session with this id, or "ID/SUBAGENT". It reports whether that is known.
func (j *Journal) Become(id string) bool {
	m := j.member("agent " + id)
	if m != nil {
		j.Me = m.Session
	}
	return m != nil
}
