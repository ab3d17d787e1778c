package git

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Config returns a setting, or "".
func (r *Repo) Config(ctx context.Context, args ...string) (string, error) {
	return r.optional(ctx, append([]string{"config"}, args...)...)
}

// SetConfig sets a key in the repository's own config; "" unsets it.
func (r *Repo) SetConfig(ctx context.Context, key, value string) error {
	args := []string{"config", "--local", key, value}
	if value == "" {
		args = []string{"config", "--local", "--unset", key}
	}
	const wasNotSet = 5
	if _, err := r.run(ctx, args...); !exitedWith(err, wasNotSet) {
		return err
	}
	return nil
}

// Identity returns r's own settings for who commits, signs and connects, as
// variables that give them to another repository.
func (r *Repo) Identity(ctx context.Context) (env []string, err error) {
	out, err := r.Config(ctx, "--local", "--includes", "-z", "--get-regexp", `^(user|author|committer|gpg|credential|http|url)\.|^commit\.gpgsign$|^core\.sshcommand$`)
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // unset is 0, and git has just refused anything else
	for _, entry := range fields(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count)), err
}
