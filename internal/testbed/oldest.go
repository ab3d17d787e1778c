package testbed

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Oldest is the path of a tool's program in the sets of oldest versions, or "" unless they pin it at this version.
func Oldest(name, npmPackage, version string) string {
	pins := func(file, line string) bool {
		content, err := os.ReadFile(filepath.Join(Root(), "scripts", "tools", file))
		if err != nil {
			panic(err)
		}
		return strings.Contains("\n"+string(content), line)
	}
	switch {
	case pins("conda-slow-oldest.txt", "\n"+name+"="+version+"\n"):
		return filepath.Join(Tools(), "slow-oldest", "bin", name)
	case pins("slow-oldest-npm/package.json", `"`+cmp.Or(npmPackage, name)+`": "`+version+`"`):
		return filepath.Join(Tools(), "slow-oldest-npm", "node_modules", ".bin", name)
	}
	return ""
}
