package tool

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/handrail/handrail/internal/proc"
)

// Version is the copy's, or "" if it cannot be told.
func (c *Copy) Version() string {
	result, _ := proc.Run(context.Background(), proc.Command{Path: c.Program, Args: append(slices.Clone(c.Lead), "--version")})
	return Version(result.Stdout)
}

// Before reports whether the copy is known to be older than version.
func (c *Copy) Before(version string) bool {
	numbers := func(version string) (parts []int) {
		for part := range strings.SplitSeq(version, ".") {
			number, _ := strconv.Atoi(part)
			parts = append(parts, number)
		}
		return parts
	}
	own := c.Version()
	return own != "" && slices.Compare(numbers(own), numbers(version)) < 0
}
