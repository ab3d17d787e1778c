package builtin

import "github.com/handrail/handrail/internal/tool"

var terraform = tool.Tool{
	Name:     "terraform",
	Oldest:   "0.12.0",
	Programs: []string{"terraform", "tofu"},
	Files:    []string{"*.{tf,tfvars,tofu}", "*.{tftest,tofutest,tfmock}.hcl"},
	Format: &tool.Command{
		Args:  []string{"fmt", "-no-color"},
		Stdin: []string{"-"},
		Batch: []string{"-check"},
		Codes: []int{3},
		Hooks: []string{"terraform_fmt", "terraform-fmt", "tofu_fmt"},
		Verbs: []string{"fmt"},
		Drop:  []string{"-check", "-diff", "-list", "-write", "-recursive", "--args=", "--hook-config=", "--env-vars="},
		// Otherwise terraform asks its maker for a newer version.
		Tune: func(s *tool.Setup) { s.Env = []string{"CHECKPOINT_DISABLE=1"} },
	},
}
