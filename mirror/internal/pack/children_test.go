package pack_test

import (
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci/ocitest"
	"github.com/airgap-tools/airgap/mirror/internal/pack"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestAWindowsNodeGetsTheNewestBuildThatItRuns(t *testing.T) {
	const (
		server2019 = "10.0.17763.1"
		server2022 = "10.0.20348.1"
		server2025 = "10.0.26100.1"
	)
	node := record.Platform{OS: "windows", Architecture: "amd64", OSVersion: "10.0.26100"}
	for want, builds := range map[string][]string{
		server2022: {server2019, server2022},
		server2025: {server2022, server2025},
	} {
		repo := ocitest.New("app")
		var children []v1.Descriptor
		for _, build := range builds {
			child := repo.AddImage("amd64", build)
			child.Platform = &v1.Platform{OS: "windows", Architecture: "amd64", OSVersion: build}
			children = append(children, child)
		}
		repo.Tagged["v1"] = repo.AddIndex(children...).Digest

		result, err := write(t, repo, pack.Options{Selection: pack.Selection{Platforms: []record.Platform{node}}}, "v1")
		if err != nil {
			t.Fatal(err)
		}
		if got := record.JoinPlatforms(result.Record.Images[0].Platforms); got != "windows/amd64:"+want {
			t.Errorf("of %v: got %s, want %s", builds, got, want)
		}
	}
}

func TestAChainOfAttestationsFollowsItsImage(t *testing.T) {
	repo := ocitest.New("app")
	attest := func(subject v1.Descriptor, architecture string) v1.Descriptor {
		attestation := repo.AddImage(architecture, "about "+subject.Digest.String())
		attestation.Annotations = map[string]string{"vnd.docker.reference.digest": subject.Digest.String()}
		return attestation
	}
	image := repo.AddImage("amd64", "layer")
	first := attest(image, "unknown")
	second := attest(first, "unknown")
	index := repo.AddIndex(second, first, image)
	repo.Tagged["v1"] = index.Digest

	result, err := write(t, repo, pack.Options{Selection: pack.Selection{Platforms: onlyAMD64}}, "v1")
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Record.Images[0].Digest; got != index.Digest.String() {
		t.Errorf("got %s, want the whole index", got)
	}
}
