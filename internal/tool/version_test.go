package tool

import "testing"

func TestVersionIsTheToolsOwn(t *testing.T) {
	for printed, want := range map[string]string{
		"ruff 0.16.9":        "0.16.9",
		"v0.12.0 (go1.26.8)": "0.12.0",
		"(devel) (go1.26.8)": "",
		"golangci-lint has version (devel) built with go1.23.6 from (8b37f14) on 2025-03-17T20:41:53Z": "",
		"ShellCheck - shell script analysis tool\nversion: 0.11.0":                                     "0.11.0",
		"rustfmt 1.9.0-stable (ac68faa20c 2026-05-25)":                                                 "1.9.0",
	} {
		if got := Version(printed); got != want {
			t.Errorf("Version(%q) = %q, want %q", printed, got, want)
		}
	}
}

func TestOlder(t *testing.T) {
	for _, pair := range [][2]string{{"1.9.0", "1.10"}, {"1.64.8", "2"}, {"0.15", "0.15.1"}} {
		if !older(pair[0], pair[1]) || older(pair[1], pair[0]) {
			t.Errorf("%s comes before %s", pair[0], pair[1])
		}
	}
	if older("2.0", "2.0.0") || older("2.0.0", "2.0") {
		t.Error("2.0 is 2.0.0")
	}
}
