package agents

import (
	"cmp"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/testbed"
)

// Host is how to run one agent program, and how its model asks for the basic tools.
type Host struct {
	Name string
	argv []string
	// env and files (by path from the home) may use {url} and {repo}.
	env   []string
	files map[string]string
	// Trust takes the step that the host needs before it runs a project's hooks, if any.
	Trust func(*testbed.Repo)
	// Write and Shell are the calls that create a file and run a command. Read is nil if there is no such tool.
	Write func(path, content string) Call
	Read  func(path string) Call
	Shell func(command string) Call
	// Launch starts a subagent with a task. It is nil if the host's events do not tell subagents apart.
	Launch func(task string) Call
	// Subagents holds the calls that each subagent makes, by its task.
	Subagents map[string][]Call
	// Bin, if set, holds the programs that stand in for ours.
	Bin string
	// WithoutHandrail runs it as a teammate who lacks our binaries would.
	WithoutHandrail bool
}

func writer(tool, pathKey, contentKey string) func(string, string) Call {
	return func(path, content string) Call { return Call{tool, object{pathKey: path, contentKey: content}} }
}

func caller(tool, key string, more object) func(string) Call {
	return func(value string) Call {
		args := object{key: value}
		maps.Copy(args, more)
		return Call{tool, args}
	}
}

var described = object{"description": "Run"}

// The hosts.
var (
	Claude = Host{
		Name:  "claude",
		argv:  []string{"claude", "-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read,Edit,Write,Grep,Glob,Agent,mcp__fs__put"},
		env:   []string{"ANTHROPIC_BASE_URL={url}", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		Write: writer("Write", "file_path", "content"), Read: caller("Read", "file_path", nil), Shell: caller("Bash", "command", nil),
		Launch: caller("Agent", "prompt", object{"description": "Help", "subagent_type": "general-purpose", "run_in_background": true}),
	}
	Codex = Host{
		Name: "codex",
		argv: []string{"codex", "exec", "-s", "danger-full-access", "-m", "gpt-5.5", "-c", "model_provider=mock",
			"-c", `model_providers.mock={name="mock",base_url="{url}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
			"-c", "analytics.enabled=false", "-c", "features.plugins=false", prompt},
		env: []string{"MOCK_KEY=dummy"}, Trust: trustCodexHooks,
		Write: func(path, content string) Call {
			added := strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
			return Call{"apply_patch", "*** Begin Patch\n*** Add File: " + path + "\n+" + added + "\n*** End Patch\n"}
		},
		Shell:  caller("exec_command", "cmd", object{"login": false}),
		Launch: caller("multi_agent_v1.spawn_agent", "message", nil),
	}
	Gemini = Host{
		Name: "gemini", Trust: remember(".gemini/trustedFolders.json", `{"{repo}": "TRUST_FOLDER"}`),
		argv:  []string{"gemini", "-m", "gemini-2.5-flash", "--yolo", "-p", prompt},
		env:   []string{"GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_API_KEY=dummy"},
		files: map[string]string{".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`},
		Write: writer("write_file", "file_path", "content"), Read: caller("read_file", "file_path", nil), Shell: caller("run_shell_command", "command", nil),
	}
	Copilot = Host{
		Name: "copilot", Trust: remember(".copilot/config.json", `{"trustedFolders": ["{repo}"]}`),
		argv:  []string{"copilot", "--allow-all", "-p", prompt},
		env:   []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL={url}/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=mock"},
		Write: writer("create", "path", "file_text"), Read: caller("view", "path", nil), Shell: caller("bash", "command", described),
		Launch: caller("task", "prompt", object{"description": "Help", "agent_type": "general-purpose", "name": "helper", "mode": "sync"}),
	}
	OpenCode = Host{
		Name: "opencode",
		argv: []string{"opencode", "run", prompt},
		env: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true"},
		files: map[string]string{".config/opencode/opencode.json": `{"provider":{"mock":{"npm":"@ai-sdk/openai-compatible",` +
			`"options":{"baseURL":"{url}/v1","apiKey":"dummy"},"models":{"m":{}}}},"model":"mock/m","permission":"allow"}`},
		Write: writer("write", "filePath", "content"), Read: caller("read", "filePath", nil), Shell: caller("bash", "command", described),
		Launch: caller("task", "prompt", object{"description": "Help", "subagent_type": "general"}),
	}
	OMP = Host{
		Name: "omp",
		argv: []string{"omp", "--model", "mock/m", "-p", prompt},
		files: map[string]string{
			".omp/agent/models.yml": "providers:\n  mock:\n    baseUrl: {url}/v1\n    apiKey: dummy\n    api: openai-completions\n    models: [{id: m}]\n",
			// Otherwise it looks for model servers on this machine's well-known ports.
			".omp/agent/config.yml": "disabledProviders: [ollama, llama.cpp, lm-studio]\n",
		},
		Write: writer("write", "path", "content"), Read: caller("read", "path", nil), Shell: caller("bash", "command", nil),
		Launch: func(task string) Call {
			return Call{"task", object{"context": "Help", "tasks": []any{object{"name": "Helper", "agent": "task", "task": task}}}}
		},
	}

	All = []Host{Claude, Codex, Gemini, Copilot, OpenCode, OMP}
)

// Program is the pinned host's path. One on PATH is never used: it may be someone's own.
func (h Host) Program(repo *testbed.Repo) string {
	repo.T.Helper()
	if os.Getenv("HANDRAIL_HOSTS") == "" {
		repo.T.Skip("BLOCKED: the real hosts are not installed; scripts/test-hosts installs them")
	}
	path := pinned(h.argv[0])
	testbed.Need(repo.T, path)
	return path
}

func pinned(name string) string {
	return filepath.Join(testbed.Tools(), "hosts", "node_modules", ".bin", name)
}

// Run has the host's model make the calls in the repository. It returns the
// text of each request to the model: the nth holds the results of n calls.
func (h Host) Run(repo *testbed.Repo, calls ...Call) []string {
	repo.T.Helper()
	program, mock := h.Program(repo), &model{scripts: map[string][]Call{prompt: calls}, errands: make(chan func(), 1)}
	maps.Copy(mock.scripts, h.Subagents)
	server := httptest.NewServer(mock)
	defer server.Close()
	fill := strings.NewReplacer("{url}", server.URL, "{repo}", repo.Dir).Replace
	for name, content := range h.files {
		repo.Write(filepath.Join(repo.Home, name), fill(content))
	}
	cmd := repo.Command(program)
	// OMP runs on the pinned bun.
	path := filepath.Dir(program) + string(filepath.ListSeparator) + os.Getenv("PATH")
	if !h.WithoutHandrail {
		path = cmp.Or(h.Bin, testbed.Bin) + string(filepath.ListSeparator) + path
	}
	for _, arg := range h.argv[1:] {
		cmd.Args = append(cmd.Args, fill(arg))
	}
	for _, variable := range append(h.env, "PWD={repo}", "PATH="+path) {
		cmd.Env = append(slices.Clone(cmd.Env), fill(variable))
	}
	var output strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	if err := cmd.Start(); err != nil {
		repo.T.Fatal(err)
	}
	defer time.AfterFunc(5*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	defer func() { _ = cmd.Process.Kill() }() // an errand may end the test
	var err error
	go func() { err = cmd.Wait(); mock.errands <- nil }()
	for do := <-mock.errands; do != nil; do = <-mock.errands {
		do()
	}
	mock.mu.Lock()
	defer mock.mu.Unlock()
	if calls = slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return c.Name == "" }); len(mock.requests) <= len(calls) {
		repo.T.Fatalf("%s made %d requests for %d calls (%v):\n%s", h.Name, len(mock.requests), len(calls), err, &output)
	}
	return mock.requests
}
