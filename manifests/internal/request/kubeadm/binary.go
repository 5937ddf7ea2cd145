package kubeadm

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"strings"
	"time"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// binary is the path of the user's own kubeadm, which is the authority on its tags.
type binary string

// binaryTimeout is far above the moment that kubeadm needs when it stays off the network.
const binaryTimeout = time.Minute

func (b binary) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, binaryTimeout)
	defer cancel()
	out, err := exec.CommandContext(ctx, string(b), args...).Output()
	if err != nil {
		return "", fmt.Errorf("%s %s failed: %w", b, strings.Join(args, " "), ownWords(err))
	}
	return strings.TrimSpace(string(out)), nil
}

// ownWords returns the first line that a failed program wrote, if there is one.
func ownWords(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || len(exit.Stderr) == 0 {
		return err
	}
	line, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
	return errors.New(line)
}

func (b binary) version(ctx context.Context) (kubeVersion, error) {
	out, err := b.run(ctx, "version", "-o", "short")
	if err != nil {
		return kubeVersion{}, err
	}
	v, ok := parseVersion(out)
	if !ok {
		return kubeVersion{}, fmt.Errorf("%s gives %.40q as its version", b, out)
	}
	return v, nil
}

// release asks the binary. With an exact version it has no reason to go to the network.
func (b binary) release(ctx context.Context, v kubeVersion) (release, error) {
	own, err := b.version(ctx)
	if err != nil {
		return release{}, err
	}
	out, err := b.run(ctx, "config", "images", "list", "--kubernetes-version", "v"+v.String())
	if err != nil {
		return release{}, err
	}
	built := parseImageList(out)
	if built.pause == "" || built.etcd == "" || built.coreDNS == "" {
		return release{}, fmt.Errorf("%s does not list pause, etcd and CoreDNS images", b)
	}
	if own.before(1, 21, 2) {
		built.dnsPathElsewhere = built.dnsPath
	}
	return built, nil
}

func parseImageList(list string) release {
	built := release{dnsPath: "coredns", dnsPathElsewhere: "coredns"}
	for name := range strings.FieldsSeq(list) {
		image, _ := ref.Parse(name) // a word of anything else matches no case
		switch path.Base(image.Path) {
		case "pause":
			built.registry = path.Dir(image.Repository())
			built.pause = image.Tag
		case "etcd":
			built.etcd = image.Tag
		case "coredns":
			built.coreDNS = image.Tag
			if strings.HasSuffix(image.Path, nestedDNS) {
				built.dnsPath = nestedDNS
			}
		}
	}
	return built
}
