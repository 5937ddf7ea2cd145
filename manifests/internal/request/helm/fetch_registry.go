package helm

import (
	"context"
	"errors"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// fromRegistry takes HOST/PATH[:VERSION]. With no version there or in version, it takes the newest.
func (f fetcher) fromRegistry(ctx context.Context, name, version string) ([]byte, error) {
	if redact.HasLogin("oci://" + name) {
		return nil, hint.Errorf("an oci:// address cannot hold a login").
			WithFix("log in with 'helm registry login', or give --authfile")
	}
	if version != "" && !source.HasVersion(name) {
		name += ":" + version
	}
	// A tag cannot hold the "+" of a chart's version, so Helm writes "_".
	artifact, err := ref.Parse(strings.ReplaceAll(name, "+", "_"))
	if err != nil {
		return nil, err
	}
	artifact = f.env.Source(artifact)
	repository, err := f.env.Remote.Repository(artifact)
	if err != nil {
		return nil, err
	}
	if !source.HasVersion(name) {
		if artifact.Tag, err = newestTag(ctx, repository); err != nil {
			return nil, err
		}
	}
	return readChartLayer(ctx, repository, artifact.Version())
}

func newestTag(ctx context.Context, repository oci.Repository) (string, error) {
	lister, ok := repository.(oci.TagLister)
	if !ok {
		return "", errors.New("its versions cannot be listed")
	}
	tags, err := lister.Tags(ctx)
	if err != nil {
		return "", err
	}
	i, err := chooseVersion(tags, "")
	if err != nil {
		return "", err
	}
	return tags[i], nil
}

func readChartLayer(ctx context.Context, repository oci.Repository, version string) ([]byte, error) {
	manifest, err := repository.Manifest(ctx, version)
	if err != nil {
		return nil, err
	}
	for _, layer := range manifest.Blobs {
		if layer.MediaType != chartLayer {
			continue
		}
		blob, err := oci.OpenBlob(ctx, repository, layer)
		if err != nil {
			return nil, err
		}
		defer blob.Close()
		return readLimited(blob)
	}
	return nil, hint.Errorf("it is not a Helm chart").WithFix("name an image or another artifact with --image")
}
