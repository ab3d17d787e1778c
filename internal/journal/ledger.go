package journal

import (
	"fmt"
	"hash/fnv"

	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/state"
)

// legacy reads the ledger of state v1, whose claims are on whole files.
type legacy struct {
	j        *Journal
	sessions map[string]session.Session
	shards   map[string]map[name][]legacyClaim
}

type legacyClaim struct {
	By   string `json:"by"`
	Act  string `json:"act"`
	Base string `json:"base"`
	Blob string `json:"blob"`
}

func (j *Journal) ledger() state.Dir { return state.InGit(j.repo.Dir).Sub("ledger") }

func (j *Journal) old() *legacy {
	if j.legacy == nil {
		j.legacy = &legacy{j: j, shards: map[string]map[name][]legacyClaim{}}
		j.legacy.sessions, _ = load[map[string]session.Session](j, j.ledger(), "sessions")
	}
	return j.legacy
}

func (l *legacy) member(key string) *member {
	if s, known := l.sessions[key]; known {
		return &member{Session: s}
	}
	return nil
}

func (l *legacy) claims(path string) []legacyClaim {
	if len(l.sessions) == 0 {
		return nil
	}
	hash := fnv.New32a()
	hash.Write([]byte(path))
	shard := fmt.Sprintf("claims-%02x", hash.Sum32()%128)
	if _, read := l.shards[shard]; !read {
		l.shards[shard], _ = load[map[name][]legacyClaim](l.j, l.j.ledger(), shard)
	}
	return l.shards[shard][name{path}]
}

func (l *legacy) claim(path string) (c claim) {
	for _, old := range l.claims(path) {
		switch old.Act {
		case "staged", "swept":
			c.Base, c.Blob, c.Stager, c.Named = old.Base, old.Blob, old.By, old.Act == "staged"
		case "adopted":
			c.Base, c.Adopter = old.Base, old.By
		}
	}
	return c
}

// writers lists the sessions that wrote to a path since HEAD had this blob.
func (l *legacy) writers(path, head string) (keys []string) {
	for _, old := range l.claims(path) {
		if (old.Act == "wrote" || old.Act == "adopted") && old.Base == head {
			keys = append(keys, old.By)
		}
	}
	return keys
}
