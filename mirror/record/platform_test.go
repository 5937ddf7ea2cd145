package record

import "testing"

func TestParsePlatform(t *testing.T) {
	for spec, want := range map[string]string{
		"linux/amd64":                "linux/amd64",
		"arm64":                      "linux/arm64",
		"linux/arm64/v8":             "linux/arm64",
		"Linux/aarch64":              "linux/arm64",
		"arm64/v8":                   "linux/arm64",
		"linux/arm":                  "linux/arm/v7",
		"armel":                      "linux/arm/v6",
		"linux/amd64/v3":             "linux/amd64/v3",
		"x86_64":                     "linux/amd64",
		"windows/amd64:ltsc2019":     "windows/amd64:10.0.17763",
		"windows/amd64:10.0.20348.1": "windows/amd64:10.0.20348.1",
	} {
		if got, err := ParsePlatform(spec); err != nil || got.String() != want {
			t.Errorf("ParsePlatform(%q) = %v, %v; want %q", spec, got, err, want)
		}
	}
	for _, spec := range []string{"", "linux", "linux/amd46", "linux/arm/v7/x", "windows/amd64:new", "linux-amd64"} {
		if got, err := ParsePlatform(spec); err == nil {
			t.Errorf("ParsePlatform(%q) = %v; want an error", spec, got)
		}
	}
}

func TestMatches(t *testing.T) {
	linux := func(architecture, variant string) Platform {
		return Platform{OS: "linux", Architecture: architecture, Variant: variant}
	}
	windows := func(version string) Platform {
		return Platform{OS: "windows", Architecture: "amd64", OSVersion: version}
	}
	for _, c := range []struct {
		node  string
		image Platform
		want  bool
	}{
		{node: "linux/arm64", image: linux("arm64", "v8"), want: true},
		{node: "linux/arm64/v8", image: linux("arm64", ""), want: true},
		{node: "linux/arm64", image: linux("amd64", ""), want: false},
		{node: "linux/amd64", image: linux("amd64", "v3"), want: false},
		{node: "linux/amd64/v3", image: linux("amd64", ""), want: true},
		{node: "linux/arm/v7", image: linux("arm", "v6"), want: true},
		{node: "linux/arm/v6", image: linux("arm", ""), want: false},
		{node: "linux/amd64", image: windows(""), want: false},
		{node: "windows/amd64", image: windows("10.0.17763.1"), want: true},
		{node: "windows/amd64:10.0.17763.9", image: windows("10.0.17763.1"), want: true},
		{node: "windows/amd64:10.0.20348", image: windows("10.0.17763.1"), want: false},
	} {
		node, err := ParsePlatform(c.node)
		if err != nil || node.Matches(c.image) != c.want {
			t.Errorf("%s matches %s: want %v (%v)", c.node, c.image, c.want, err)
		}
	}
}

func TestKernelArchitecture(t *testing.T) {
	for name, want := range map[string]string{
		"amd64": "x86_64",
		"arm64": "aarch64",
		"s390x": "s390x",
		"multi": "multi",
	} {
		if got := KernelArchitecture(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
