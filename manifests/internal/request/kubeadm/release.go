package kubeadm

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// version is an exact Kubernetes version.
type version struct {
	numbers [3]int
	suffix  string // -rc.0, +vendor.1
	ci      bool
}

var versionPattern = regexp.MustCompile(`^(release/|ci/|ci-cross/)?v?(\d{1,4})\.(\d{1,4})\.(\d{1,4})([-+][-+\w.]*)?$`)

func parseVersion(s string) (version, bool) {
	m := versionPattern.FindStringSubmatch(s)
	if m == nil {
		return version{}, false
	}
	v := version{suffix: m[5], ci: strings.HasPrefix(m[1], "ci")}
	for i := range v.numbers {
		v.numbers[i], _ = strconv.Atoi(m[i+2])
	}
	return v, true
}

// CheckVersion returns an error unless s is an exact Kubernetes version.
func CheckVersion(s string) error {
	if _, ok := parseVersion(s); !ok {
		return fmt.Errorf("--kubernetes %q is not an exact version\n  hint: give all three numbers, as in 1.34.3, since the image tags depend on them", s)
	}
	return nil
}

func (v version) String() string {
	return fmt.Sprintf("%d.%d.%d%s", v.numbers[0], v.numbers[1], v.numbers[2], v.suffix)
}

func (v version) tag() string { return "v" + strings.ReplaceAll(v.String(), "+", "_") }

func (v version) before(numbers ...int) bool { return slices.Compare(v.numbers[:], numbers) < 0 }

// release is what is built into a kubeadm binary.
type release struct {
	registry, pause, etcd, coreDNS string
	// CoreDNS has one path in the default registry and, since 1.21.2, another in any other.
	dnsPath, dnsPathElsewhere string
}

//go:embed releases.tsv
var releases string

// lookUp returns the release of kubeadm v. If the table cannot vouch for it, doubt says why.
func lookUp(v version) (r release, doubt string, err error) {
	var newest, oldest version
	for line := range strings.Lines(releases) {
		f := strings.Fields(line)
		if f[0] == "#" {
			continue
		}
		first, _ := parseVersion(f[0])
		newest, _ = parseVersion(f[1])
		if oldest == (version{}) {
			oldest = first
		}
		if [2]int(first.numbers[:2]) != [2]int(v.numbers[:2]) || v.before(first.numbers[:]...) {
			continue
		}
		r, doubt = release{f[2], f[3], f[4], f[5], f[6], f[7]}, ""
		switch {
		case newest.before(v.numbers[:]...) || newest.suffix != "" && newest.suffix != v.suffix:
			doubt = fmt.Sprintf("Kubernetes %s is newer than this airgap knows, so the pause, etcd and CoreDNS tags of %s are assumed", v, newest)
		case newest.suffix == "" && prerelease.MatchString(v.suffix):
			doubt = fmt.Sprintf("Kubernetes %s is a pre-release, so the pause, etcd and CoreDNS tags of %s are assumed", v, first)
		case f[8] == "unverified":
			doubt = fmt.Sprintf("the pause, etcd and CoreDNS tags of Kubernetes %s have not been checked against a kubeadm binary", v)
		}
	}
	if r == (release{}) {
		return r, "", fmt.Errorf("this airgap knows kubeadm's images for Kubernetes %s to %s, and will not guess those of %s", oldest, newest, v)
	}
	return r, doubt, nil
}

var prerelease = regexp.MustCompile(`^-(?:alpha|beta|rc)\.`)

// binary is the user's own kubeadm, which is the authority on its tags.
type binary struct {
	ctx  context.Context
	path string
}

const binaryTimeout = time.Minute

func (b binary) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(b.ctx, binaryTimeout)
	defer cancel()
	out, err := exec.CommandContext(ctx, b.path, args...).Output()
	if exit := new(*exec.ExitError); errors.As(err, exit) && len((*exit).Stderr) > 0 {
		line, _, _ := strings.Cut(strings.TrimSpace(string((*exit).Stderr)), "\n")
		err = errors.New(line)
	}
	if err != nil {
		return "", fmt.Errorf("%s %s failed: %w", b.path, strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(out)), nil
}

func (b binary) version() (version, error) {
	out, err := b.run("version", "-o", "short")
	v, ok := parseVersion(out)
	if err == nil && !ok {
		err = fmt.Errorf("%s gives %.40q as its version", b.path, out)
	}
	return v, err
}

// release asks the binary. With an exact version it has no reason to go to the network.
func (b binary) release(v version) (release, error) {
	own, err := b.version()
	if err != nil {
		return release{}, err
	}
	out, err := b.run("config", "images", "list", "--kubernetes-version", "v"+v.String())
	if err != nil {
		return release{}, err
	}
	r := release{dnsPath: "coredns", dnsPathElsewhere: "coredns"}
	for name := range strings.FieldsSeq(out) {
		image, _ := ref.Parse(name) // a line of anything else matches no case
		switch path.Base(image.Path) {
		case "pause":
			r.registry, r.pause = path.Dir(image.Repository()), image.Tag
		case "etcd":
			r.etcd = image.Tag
		case "coredns":
			if r.coreDNS = image.Tag; strings.HasSuffix(image.Path, nestedDNS) {
				r.dnsPath = nestedDNS
			}
		}
	}
	if r.pause == "" || r.etcd == "" || r.coreDNS == "" {
		return r, fmt.Errorf("%s does not list pause, etcd and CoreDNS images", b.path)
	}
	if own.before(1, 21, 2) {
		r.dnsPathElsewhere = r.dnsPath
	}
	return r, nil
}
