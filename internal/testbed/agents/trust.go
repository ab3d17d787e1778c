package agents

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/handrail/handrail/internal/testbed"
)

// remember writes what a host's trust dialog would.
func remember(file, content string) func(*testbed.Repo) {
	return func(repo *testbed.Repo) {
		repo.Write(filepath.Join(repo.Home, file), strings.ReplaceAll(content, "{repo}", repo.Dir))
	}
}

// trustCodexHooks does what /hooks does: it asks Codex for each hook's hash, and records that.
func trustCodexHooks(repo *testbed.Repo) {
	config := fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", repo.Dir)
	remember(".codex/config.toml", config)(repo)
	server := repo.Command(pinned("codex"), "-c", "analytics.enabled=false", "-c", "features.plugins=false", "app-server")
	requests, _ := server.StdinPipe()
	replies, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		repo.T.Fatal(err)
	}
	fmt.Fprintln(requests, encode(object{"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": "test", "version": "1"}}}))
	fmt.Fprintln(requests, encode(object{"method": "initialized"}))
	fmt.Fprintln(requests, encode(object{"id": 2, "method": "hooks/list", "params": object{"cwds": []string{repo.Dir}}}))
	var reply struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	for decoder := json.NewDecoder(replies); reply.ID != 2; {
		if err := decoder.Decode(&reply); err != nil {
			repo.T.Fatal(err)
		}
	}
	requests.Close()
	_ = server.Wait()
	for _, project := range reply.Result.Data {
		for _, hook := range project.Hooks {
			config += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
		}
	}
	remember(".codex/config.toml", config)(repo)
}
