// Package bench measures the installed binaries with hyperfine. See bench/run.
package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

func TestMain(m *testing.M) {
	if !slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.bench=") }) {
		return
	}
	testbed.Build(m).Run()
}

const rounds = 10

// contender is one way to do a job. Its cost is the sum of its commands',
// which spares it the shell that running them in sequence would need.
type contender struct {
	name     string
	repo     *testbed.Repo
	commands []string
	stdin    string
	// prepare runs, untimed, before each run.
	prepare string
	// code is the exit code that shows the job was done.
	code int
}

// measure returns each contender's median in milliseconds. They take turns, so
// that a change in the machine's load falls on all of them.
func measure(b *testing.B, runs int, contenders ...contender) []float64 {
	testbed.Need(b, "hyperfine")
	samples := map[[2]int][]float64{}
	for _, c := range contenders {
		for _, command := range c.commands {
			c.time(b, command, 1) // fills the caches
		}
	}
	for range rounds {
		for i, c := range contenders {
			for j, command := range c.commands {
				samples[[2]int{i, j}] = append(samples[[2]int{i, j}], c.time(b, command, runs)...)
			}
		}
	}
	medians := make([]float64, len(contenders))
	for key, times := range samples {
		slices.Sort(times)
		medians[key[0]] += 1000 * times[len(times)/2]
	}
	return medians
}

func (c contender) time(b *testing.B, command string, runs int) []float64 {
	input, output := c.repo.Home+"/stdin", c.repo.Home+"/times.json"
	c.repo.Write(input, c.stdin)
	args := []string{"hyperfine", "-N", "-i", "--warmup", strconv.Itoa(min(runs/4, 3)), "--runs", strconv.Itoa(runs), "--input", input, "--export-json", output}
	if c.prepare != "" {
		args = append(args, "--prepare", c.prepare)
	}
	c.repo.Must(append(args, command)...)
	var report struct {
		Results []struct {
			Times []float64
			Codes []int `json:"exit_codes"`
		}
	}
	if err := json.Unmarshal([]byte(c.repo.Read(output)), &report); err != nil {
		b.Fatal(err)
	}
	if code := slices.Max(report.Results[0].Codes); code > c.code || len(c.commands) == 1 && code != c.code {
		b.Fatalf("%s: %s exited %d: %+v", c.name, command, code, c.repo.Feed(c.stdin, "sh", "-c", command))
	}
	return report.Results[0].Times
}

// compare prints a table row, with every contender as a multiple of the first.
func compare(b *testing.B, job string, runs int, contenders ...contender) {
	medians := measure(b, runs, contenders...)
	row := fmt.Sprintf("| %s | %s: %s |", job, contenders[0].name, milliseconds(medians[0]))
	for _, median := range medians[1:] {
		row += fmt.Sprintf(" %s (%.2f×) |", milliseconds(median), median/medians[0])
	}
	fmt.Println(row)
}

func milliseconds(ms float64) string {
	if ms < 100 {
		return fmt.Sprintf("%.1f", ms)
	}
	return fmt.Sprintf("%.0f", ms)
}

func header(columns ...string) {
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}
