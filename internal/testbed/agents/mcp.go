package agents

import (
	_ "embed"
	"fmt"
	"path/filepath"

	"github.com/handrail/handrail/internal/testbed"
)

//go:embed mcp.cjs
var mcpServer string

// WithMCP gives the host an MCP server whose one tool writes a file, and returns that tool's call.
func (h Host) WithMCP(repo *testbed.Repo) (Host, func(path, content string) Call) {
	script, tool := filepath.Join(repo.Home, "mcp.cjs"), "mcp__fs__put"
	repo.Write(script, mcpServer)
	servers := fmt.Sprintf(`"mcpServers": {"fs": {"command": "node", "args": [%q]}}`, script)
	switch h.Name {
	case "claude":
		h.argv = append(h.argv[:len(h.argv):len(h.argv)], "--mcp-config", "{"+servers+"}")
	case "codex":
		tool = "mcp__fs.put"
		h.argv = append(h.argv[:len(h.argv):len(h.argv)], "-c", fmt.Sprintf(`mcp_servers.fs={command="node",args=[%q],required=true,default_tools_approval_mode="approve"}`, script))
	case "gemini":
		tool, h.files = "mcp_fs_put", map[string]string{".gemini/settings.json": "{" + servers + "," + h.files[".gemini/settings.json"][1:]}
	case "copilot":
		tool = "fs-put"
		repo.Write(filepath.Join(repo.Home, ".copilot/mcp-config.json"), "{"+servers+"}")
	case "opencode":
		tool = "fs_put"
		h.env = append(h.env[:len(h.env):len(h.env)], fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={"mcp": {"fs": {"type": "local", "command": ["node", %q]}}}`, script))
	case "omp":
		repo.Write(".omp/mcp.json", "{"+servers+"}")
		// It does not wait for a server to start, but remembers its tools from an earlier run.
		h.Run(repo, h.Shell("until test -e ~/mcp-listed; do sleep 0.2; done"))
		return h, func(path, content string) Call {
			return h.Write("xd://mcp__fs_put", encode(object{"to": path, "text": content}))
		}
	}
	return h, writer(tool, "to", "text")
}
