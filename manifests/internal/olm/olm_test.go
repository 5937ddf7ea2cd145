package olm

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/oci/ocitest"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/mirror/record"
)

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatal(args ...any)
}

type memorySpool struct{ bytes.Buffer }

func (s *memorySpool) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(s.Bytes()).ReadAt(p, offset)
}

// imageOf returns a catalog's image with some layers.
func imageOf(t failer, layers ...[]byte) (*ocitest.Repository, *oci.Manifest) {
	t.Helper()
	repository := ocitest.New("index")
	config, _ := json.Marshal(v1.Image{Config: v1.ImageConfig{
		Labels:     map[string]string{record.CatalogLabel: "/configs"},
		Entrypoint: []string{"/bin/opm"},
		Cmd:        []string{"serve", "/configs", "--cache-dir", "/var/cache/opm", "--cache-enforce-integrity=true"},
	}})
	var blobs []v1.Descriptor
	for _, blob := range layers {
		blobs = append(blobs, repository.Add(v1.MediaTypeImageLayer, blob))
	}
	root, err := oci.NewArtifact(repository.Add(v1.MediaTypeImageConfig, config), blobs...)
	check(t, err)
	return repository, root
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(hint.Text(err))
	}
}

func readLayers(t failer, layers ...[]byte) (*Catalog, error) {
	t.Helper()
	repository, root := imageOf(t, layers...)
	return Read(context.Background(), repository, root, &memorySpool{})
}

func readFiles(t failer, files map[string]string) (*Catalog, error) {
	t.Helper()
	return readLayers(t, registrytest.Layer{Files: files}.Bytes())
}

// choiceFrom takes the description of a registrytest.Catalog.
func choiceFrom(t failer, description string) *Choice {
	t.Helper()
	catalog, err := readFiles(t, registrytest.CatalogFiles(description))
	check(t, err)
	return NewChoice(catalog)
}

func span(t failer, lowest, highest string) version.Span {
	t.Helper()
	s, err := version.NewSpan(lowest, highest)
	check(t, err)
	return s
}

// rebuilt returns the catalog that a choice leads to.
func rebuilt(t failer, choice *Choice) *Catalog {
	t.Helper()
	choice.Join()
	recipe, err := choice.Recipe()
	check(t, err)
	catalog, err := readLayers(t, recipe.Layers...)
	check(t, err)
	for _, p := range catalog.Packages {
		check(t, p.Fault())
	}
	return catalog
}

// wantOffered checks the new catalog. A channel is written PACKAGE/CHANNEL:VERSION,… and the default has a star.
func wantOffered(t *testing.T, choice *Choice, want string) {
	t.Helper()
	var channels []string
	for _, p := range rebuilt(t, choice).SortedPackages() {
		for _, channel := range p.SortedChannels() {
			var versions []string
			for _, bundle := range channel.Bundles() {
				versions = append(versions, bundle.Version.String())
			}
			name := channel.Name
			if name == p.DefaultChannel {
				name += "*"
			}
			channels = append(channels, fmt.Sprintf("%s/%s:%s", p.Name, name, strings.Join(versions, ",")))
		}
	}
	if got := strings.Join(channels, " "); got != want {
		t.Errorf("the catalog has\n%s, want\n%s", got, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if !strings.Contains(hint.Text(err), text) {
		t.Errorf("got the error %q, want %q in it", hint.Text(err), text)
	}
}
