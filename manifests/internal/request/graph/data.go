package graph

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/layer"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	ocpData = "https://api.openshift.com/api/upgrades_info/graph-data"
	// maxData is a hundred times the files of OpenShift's own.
	maxData = 256 << 20

	// The update service runs the image before it starts, and expects it to fill a volume.
	dataFolder   = "/var/lib/cincinnati-graph-data"
	volumeFolder = "/var/lib/cincinnati/graph-data"
)

var (
	dataImage = ref.Ref{Host: record.BuiltHost, Path: "openshift/graph-image", Tag: "latest"}
	// dataBase is the one that OpenShift's manual builds on.
	dataBase = ref.Ref{Host: "registry.access.redhat.com", Path: "ubi9/ubi", Tag: "latest"}
)

// Data is the request for the image from which a site's own update service takes its data.
type Data struct {
	Service Service
	Origin  record.Origin
}

// Key implements source.Request.
func (d Data) Key() string { return "graph data" }

// Stage implements source.Request.
func (d Data) Stage() source.Stage { return source.Payloads }

// Resolve implements source.Request.
func (d Data) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	finding := &source.Finding{Ref: dataImage, Origin: d.Origin, Roles: []record.Role{{Kind: record.RoleGraphData}}}
	if env.Fetcher.InSite() || env.Rereading {
		out.Add(finding)
		return nil
	}
	var err error
	finding.Recipe, err = recipe(ctx, env, cmp.Or(d.Service.Data, ocpData))
	switch {
	case err == nil:
		out.Add(finding)
	case d.Service.Data != "":
		return hint.Errorf("--graph-data: %w", err).WithFix("name a copy of %s", ocpData)
	default:
		out.Gapf(record.GapSourceMissing, d.Origin, "the image of the update graph's data is not built: %s", err).
			WithFix("download %s elsewhere, and give it with --graph-data", ocpData)
	}
	return nil
}

func recipe(ctx context.Context, env *source.Env, address string) (*record.Recipe, error) {
	archive, err := open(ctx, env, address)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	files, err := unpack(archive)
	if err != nil {
		return nil, fmt.Errorf("%s is not a tar of graph data: %w", redact.Address(address), err)
	}
	added, err := layer.Adding(files, nil)
	copyToVolume := []string{"/bin/bash", "-c", fmt.Sprintf("exec cp -r %s/* %s", dataFolder, volumeFolder)}
	return &record.Recipe{Base: dataBase, Layers: [][]byte{added}, Command: copyToVolume}, err
}

func open(ctx context.Context, env *source.Env, address string) (io.ReadCloser, error) {
	if !strings.Contains(address, "://") {
		return os.Open(address)
	}
	file, err := env.Fetcher.File(ctx, address)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(file.Data)), nil
}

// unpack returns the files by their paths in the image.
func unpack(archive io.Reader) (map[string][]byte, error) {
	content, err := layer.Decompress(archive)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	files := map[string][]byte{}
	var size int64
	for entries := tar.NewReader(content); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if size += header.Size; size > maxData {
			return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxData>>20)
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if files[dataFolder+layer.Path(header.Name)], err = io.ReadAll(entries); err != nil {
			return nil, err
		}
	}
	if _, found := files[dataFolder+"/version"]; !found {
		return nil, errors.New("it has no file called version at its top")
	}
	return files, nil
}
